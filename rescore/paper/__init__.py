"""Prater's paper: its claims, its bounds, the separation ratio and the RBF systems beside it."""
