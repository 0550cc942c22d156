"""Moved."""

from rescore.readouts.weighting import largest_rank

__all__ = ["largest_rank"]
