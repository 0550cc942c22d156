"""Tell whether signals are the same up to rounding or rescaling, and find those that are."""

import hashlib
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rescore.data.signals import Batch

_SKETCHED = 32  # A signal's sketch holds so many of its values.
_LEAST_LEVELS = 8  # With fewer distinct values, a signal is the rounded form of many others.
_SORTS, _QUESTIONS = 6, 48
_LAGS, _LEAST_SAMPLES = 4, 16  # for comparing rescaled stretches
_MOST_COPIES = 10  # A shape that more signals show is a pattern.


def agree(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return whether, in each row of two tables, each value is the other or a rounded form of it.

    >>> agree(np.array([[1.234], [1.234]]), np.array([[1.2], [1.24]])).tolist()
    [True, False]
    """
    with np.errstate(over="ignore"):
        distances = np.abs(first - second)
    differs = distances > 0  # A gap agrees with anything.
    if differs.any():
        places = np.maximum(_last_place(first[differs]), _last_place(second[differs]))
        is_sound = is_whole(first[differs] * 2**15) != is_whole(second[differs] * 2**15)
        places = np.maximum(places, is_sound / 2**15)  # One of the two was saved with 16 bits.
        differs[differs] = distances[differs] > 0.501 * places
    return ~differs.any(axis=1)


@np.errstate(all="ignore")
def agree_rescaled(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether two stretches differ only by each channel's gain and offset, and by rounding.

    Shapes such as sines and ramps do that without being copies. So the stretch must also defy a
    prediction from its own last values, by ten times as much as the rounding.
    """
    both = np.array([first, second], dtype=float)[:, np.isfinite(first + second).all(axis=1)]
    if both.shape[1] < _LEAST_SAMPLES:
        return False
    x, y = both - both.mean(axis=1, keepdims=True)
    sizes = np.abs(y).mean(axis=0)
    gains = sizes / np.maximum(np.abs(x).mean(axis=0), 1e-300)
    misfits = np.abs(y - gains * x)
    if not (misfits <= 0.1 * sizes + 1e-12 * np.abs(both[1])).all():  # a quick first look
        return False
    places = _last_place(both.ravel()).reshape(both.shape)
    roundings = np.hypot(gains * places[0], places[1]) / 12**0.5  # as standard deviations
    usual = np.quantile(roundings, 0.8, axis=0)
    if (np.square(misfits / np.maximum(roundings, usual)).mean(axis=0) > 2).any():
        return False
    rows = sliding_window_view(np.diff(y, axis=0), _LAGS + 1, axis=0).swapaxes(0, 1)
    past, present = rows[..., :-1], rows[..., -1:]
    surprises = np.abs(present - past @ (np.linalg.pinv(past) @ present))
    return bool((np.median(surprises, axis=(1, 2)) > 10 * usual).any())


@np.errstate(all="ignore")
def patterns(sketches: np.ndarray) -> set[int]:
    """Return the rows that show a shape, such as a chirp, that was played at many amplitudes."""
    shapes = (sketches - sketches[:, :1]) / np.ptp(sketches, axis=1, keepdims=True)
    _, which, counts = np.unique(shapes.round(2), axis=0, return_inverse=True, return_counts=True)
    return set(np.flatnonzero(counts[which] > _MOST_COPIES).tolist())


def is_whole(values: np.ndarray) -> np.ndarray:
    """Return whether each value is a whole number, but for the error of floating-point products."""
    return np.abs(values - np.rint(values)) < 1e-4


def _last_place(values: np.ndarray) -> np.ndarray:
    """Return the unit of each value's last digit, from 1 down to that of its seventh digit."""
    first_place = np.floor(np.log10(np.where(values == 0, 1, np.abs(values)))).clip(-300)
    units = 10 ** first_place[:, None] / 10.0 ** np.arange(7)
    places = np.where(is_whole(values[:, None] / units), units, units[:, -1:]).max(axis=1)
    return np.minimum(places, 1)


def digests(signals: Batch) -> np.ndarray:
    """Return a hash that exact copies share, or 0 for a flat signal.

    A sensor at rest gives the same flat signal again and again, without anybody copying it.
    """
    found = np.zeros(len(signals), np.uint64)
    for row, signal in enumerate(signals):
        values = signal + 0.0  # This turns -0.0 into 0.0, and makes a copy that may be changed.
        values[np.isnan(values)] = np.nan  # NaN has many bit patterns.
        if len(values) == 1 or (values[1:] > values[:-1]).any() or (values[1:] < values[:-1]).any():
            found[row] = int.from_bytes(hashlib.sha256(values.tobytes()).digest()[:8])
    return found


def sketches(signals: Batch) -> np.ndarray:
    """Return some values from all over each signal, as a (signals, values) array without gaps."""
    places = np.arange(_SKETCHED) * (5**0.5 - 1) / 2 % 1  # The golden ratio favours no channel.
    return np.nan_to_num([signal.flat[(places * signal.size).astype(int)] for signal in signals])


def agreeing_rows(table: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield pairs of rows of sketches that agree up to rounding, and have enough distinct values.

    The rows are sorted by their answers to random questions, such as whether the third value
    exceeds 0.7. Near copies answer alike, so they are neighbours in at least one of a few sorts.
    """
    rows = np.flatnonzero(np.count_nonzero(np.diff(np.sort(table)), axis=1) >= _LEAST_LEVELS - 1)
    rng = np.random.default_rng(0)
    for _ in range(_SORTS if len(rows) else 0):
        columns = rng.integers(table.shape[1], size=_QUESTIONS)
        limits = (table[rng.choice(rows, (2, _QUESTIONS)), columns] / 2).sum(axis=0)
        order = rows[np.argsort((table[:, columns] > limits)[rows] @ 2 ** np.arange(_QUESTIONS))]
        pairs = np.c_[order[:-1], order[1:]]
        for count in (2, _SKETCHED):  # A glance at two values rules out most pairs.
            pairs = pairs[agree(*table[pairs.T, :count])]
        yield from map(tuple, pairs.tolist())
