"""Moved to rescore.analysis.measures."""

from rescore.analysis.measures import Measures  # noqa: F401
