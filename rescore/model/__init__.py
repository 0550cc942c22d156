"""Preparation, reservoir, features and readout as one classifier, and its file."""
