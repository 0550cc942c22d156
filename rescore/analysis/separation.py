"""The separation ratio, ``Sep(t) = d(t) / (1 + v(t))`` (Prater 2016, Eq. 6)."""

from collections.abc import Iterable

import numpy as np


def separation_ratio(classes: Iterable[Iterable[np.ndarray]]) -> np.ndarray:
    """Sep at each time. Each class gives its (dimensions, signals) points one time after another.

    ``d`` is the mean distance over all ordered pairs of class centres, a centre and itself
    included. ``v`` is the mean over classes of the mean distance of a point from its centre.
    """
    # One class after the other, so that its points stay in the cache.
    courses = [zip(*map(_centre_and_spread, points), strict=True) for points in classes]
    centres, spreads = map(np.array, zip(*courses, strict=True))
    between = [np.linalg.norm(centres - own, axis=2).mean(axis=0) for own in centres]
    return np.mean(between, axis=0) / (1 + spreads.mean(axis=0))


def norm_separation_ratio(norms: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Sep of Algorithm 2, whose points are the plain (signals, times) norms."""
    return separation_ratio([norms[classes == k].T[:, None] for k in np.unique(classes)])


def _centre_and_spread(points: np.ndarray) -> tuple[np.ndarray, float]:
    count = points.shape[1]
    centre = points.sum(axis=1) / count
    offsets = points - centre[:, None]
    return centre, np.sqrt(np.einsum("ds,ds->s", offsets, offsets)).sum() / count
