"""The separation ratio, which says how far apart the classes lie compared with their spread.

It is ``d / (1 + v)`` (Prater 2016, Eq. 6). ``d`` is the mean distance over all ordered pairs of
class centres, counting each centre with itself. ``v`` is the mean, over the classes, of the mean
distance of a point from the centre of its class.
"""

from itertools import pairwise, starmap

import numpy as np

from rescore.reservoirs.base import Reservoir

_CACHED_VALUES = 50_000  # about how many numbers fit in the processor's cache
_BLOCKS = 10  # how many blocks of signals the jackknife leaves out in turn


def separation_ratio(points: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return the separation ratio at each time, for points of (signals, times, dimensions)."""
    courses = [_centre_and_spread(own.transpose(1, 2, 0)) for own in _by_class(points, classes)]
    return _ratio(*map(np.array, zip(*courses, strict=True)))


def state_separation_ratio(
    reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """Return the separation ratio of a reservoir's states at each of the times in ``omega``.

    The states are never stored. As many classes are driven together as fit in the cache.
    """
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


def separation_replicates(points: np.ndarray, classes: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Return jackknife replicates of the separation ratio, which says how far apart classes lie.

    ``points`` has the shape (signals, dimensions), and ``units`` gives the independent unit, such
    as the group, that each signal belongs to. Each replicate leaves out a tenth of the units. The
    result is empty if there is only one unit.
    """
    # Deal the units out class by class, so that every block has a like share of each class.
    _, first, members = np.unique(units, return_index=True, return_inverse=True)
    blocks = (np.argsort(np.argsort(classes[first], kind="stable")) % _BLOCKS)[members]
    parts = [blocks != block for block in range(blocks.max() + 1)] if blocks.any() else []
    return np.array([separation_ratio(points[kept, None], classes[kept])[0] for kept in parts])


def _by_class(values: np.ndarray, classes: np.ndarray) -> list[np.ndarray]:
    return [values[classes == k] for k in np.flatnonzero(np.bincount(classes))]


def _centre_and_spread(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the centre of (..., dimensions, signals) points, and their mean distance from it."""
    shares = np.full(points.shape[-1], 1 / points.shape[-1])
    centre = points @ shares
    # Expanding |point - centre|^2 saves a copy of the points, which would not fit in the cache.
    squares = np.einsum("...ds,...ds->...s", points, points) + np.vecdot(centre, centre)[..., None]
    squares -= 2 * (centre[..., None, :] @ points)[..., 0, :]
    return centre, np.sqrt(np.maximum(squares, 0)) @ shares


def _ratio(centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Combine centres of (classes, times, dimensions) and spreads of (classes, times)."""
    between = [np.linalg.norm(centres - own, axis=2).mean(axis=0) for own in centres]
    return np.mean(between, axis=0) / (1 + spreads.mean(axis=0))
