"""Separation, bounds and the verdicts on the paper's claims."""
