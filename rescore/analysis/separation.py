"""The separation ratio, ``Sep(t) = d(t) / (1 + v(t))`` (Prater 2016, Eq. 6)."""

from itertools import pairwise, starmap

import numpy as np

from rescore.reservoirs.base import Reservoir

_CACHED_VALUES = 50_000


def separation_ratio(points: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Sep at each time, of (signals, times, dimensions) points.

    ``d`` is the mean distance over all ordered pairs of class centres, a centre and itself
    included. ``v`` is the mean over classes of the mean distance of a point from its centre.
    """
    courses = [_centre_and_spread(own.transpose(1, 2, 0)) for own in _by_class(points, classes)]
    return _ratio(*map(np.array, zip(*courses, strict=True)))


def state_separation_ratio(
    reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """The same of streamed states. As many classes are driven together as stay in the cache."""
    members = _by_class(signals, classes)
    together = max(_CACHED_VALUES // (reservoir.nodes * max(map(len, members))), 1)
    courses = []
    for first in range(0, len(members), together):
        batch = members[first : first + together]
        parts = list(starmap(slice, pairwise(np.cumsum([0, *map(len, batch)]))))
        states = reservoir.stream(np.concatenate(batch), omega)
        by_time = [[_centre_and_spread(state[:, part]) for part in parts] for state in states]
        courses += [zip(*own, strict=True) for own in zip(*by_time, strict=True)]
    return _ratio(*map(np.array, zip(*courses, strict=True)))


def _by_class(values: np.ndarray, classes: np.ndarray) -> list[np.ndarray]:
    return [values[classes == k] for k in np.flatnonzero(np.bincount(classes))]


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
