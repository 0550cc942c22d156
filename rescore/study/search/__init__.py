"""Tune a reservoir's settings and its input mask."""
