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
    return _ratio(*map(np.array, zip(*courses, strict=True)))


def norm_separation_ratio(norms: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Sep of Algorithm 2, whose points are the plain (signals, times) norms."""
    courses = [_centre_and_spread(norms[classes == k].T[:, None]) for k in np.unique(classes)]
    return _ratio(*map(np.array, zip(*courses, strict=True)))


def _centre_and_spread(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of ([times,] dimensions, signals) points."""
    shares = np.full(points.shape[-1], 1 / points.shape[-1])
    centre = points @ shares
    offsets = points - centre[..., None]
    return centre, np.sqrt(np.einsum("...ds,...ds->...s", offsets, offsets)) @ shares


def _ratio(centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """From (classes, times, dimensions) centres and (classes, times) spreads."""
    between = [np.linalg.norm(centres - own, axis=2).mean(axis=0) for own in centres]
    return np.mean(between, axis=0) / (1 + spreads.mean(axis=0))
