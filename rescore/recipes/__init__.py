"""Whole classifiers: a reservoir, a summary of its states and a readout."""
