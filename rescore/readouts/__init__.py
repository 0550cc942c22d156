"""Classifiers on states or on summaries of them."""
