"""Find channels whose values show that they are a clock, a counter or an identifier.

Such a channel tells when a signal was recorded, or by whom. If the classes were recorded one after
another, a model can score well by it and learn nothing. A measurement that merely rises within each
signal, or keeps one fractional value, is not suspect.
"""

import numpy as np

from rescore.data.signals import Batch

_MOST_SIGNALS, _MOST_SAMPLES = 200, 2000  # Looking at more would tell nothing new.
_LEAST_STEPS = 20  # Fewer steps may all go one way by chance.
_EDGE = 3  # A stray column lies among this many at either end of a row.


def suspect_channels(signals: Batch) -> dict[int, str]:
    """Return the index of each channel that looks like a clock, counter or ID, with the reason.

    If every channel is suspect, none is returned: such signals are meant to look as they do.

    >>> noise = np.random.default_rng(0).normal(size=60)
    >>> suspect_channels(np.c_[noise, np.arange(60)].reshape(3, 20, 2))
    {1: 'goes in equal steps, as a clock or a counter does'}
    """
    chosen = np.unique(np.linspace(0, len(signals) - 1, _MOST_SIGNALS).astype(int))
    sample = [signals[index][:_MOST_SAMPLES] for index in chosen]
    reasons = {}
    with np.errstate(all="ignore"):
        for channel in range(sample[0].shape[1]):
            series = [signal[~np.isnan(signal[:, channel]), channel] for signal in sample]
            if reason := _reason([values for values in series if len(values) > 1]):
                reasons[channel] = reason
    return reasons if len(reasons) < sample[0].shape[1] else {}


def _reason(series: list[np.ndarray]) -> str | None:
    """Say why a channel, given as its values in each signal, is suspect, or else return None."""
    firsts = np.array([values[0] for values in series])
    if sum(map(len, series)) - len(series) < _LEAST_STEPS or (
        len(series) > 1 and not np.ptp(firsts)
    ):
        return None  # What starts alike in every signal does not tell the signals apart.
    steps = np.concatenate([np.diff(values) for values in series])
    advances = np.array([values[-1] - values[0] for values in series])
    is_whole = not (firsts % 1).any() and not (steps % 1).any()
    if is_whole and np.mean([not np.ptp(values) for values in series]) >= 0.9:
        return "keeps one whole number within each signal, as a person's number does"
    usual = np.median(steps)
    if usual and np.isclose(steps, usual, rtol=0.01, atol=0).mean() > 0.7:
        return "goes in equal steps, as a clock or a counter does"
    if np.ptp(firsts) < 2 * np.abs(advances).mean():
        return None
    is_one_way = min((steps > 0).sum(), (steps < 0).sum()) * 100 < np.count_nonzero(steps)
    paces = advances / [len(values) - 1 for values in series]
    is_steady = np.mean(np.abs(paces / np.median(paces) - 1) < 0.1) >= 0.8
    if (is_one_way and is_whole) or (is_steady and (is_one_way or _are_straight(series))):
        return "runs on from signal to signal, as a clock or a counter does"
    return None


def _are_straight(series: list[np.ndarray]) -> bool:
    fits = [abs(np.corrcoef(values, np.arange(len(values)))[0, 1]) for values in series]
    return bool(np.mean(np.greater(fits, 0.98)) >= 0.9)


def suspect_steps(rows: np.ndarray) -> dict[int, str]:
    """Return the columns of a (signals, time) table that look like a clock or an ID, with reasons.

    In such a table a stray time stamp or identifier would pass for one time step of every signal.
    """
    rows = rows[:: 1 + len(rows) // _MOST_SAMPLES]
    if len(rows) < _LEAST_STEPS or rows.shape[1] < 5:
        return {}
    with np.errstate(all="ignore"):
        rises, falls = ((sign * np.diff(rows, axis=0) > 0).sum(axis=0) for sign in (1, -1))
        is_whole = (rows % 1 == 0).all(axis=0)
    # A pixel at the edge of an image may well be only 0 or 1.
    is_unlike = is_whole & (rises + falls > 0) & (np.abs(rows) > 1).any(axis=0)
    is_ordered = (20 * np.minimum(rises, falls) < rises + falls) & (rises + falls > 3)
    is_unlike &= is_whole.mean() < 0.25  # What many columns do is in the nature of the signals.
    is_ordered &= is_ordered.mean() < 0.25
    reasons = {
        "holds whole numbers among fractions, as an identifier does": is_unlike,
        "runs one way from row to row, as a clock or a counter does": is_ordered,
    }
    edges = [*range(_EDGE), *range(rows.shape[1])[-_EDGE:]]
    return {i: reason for reason, flags in reasons.items() for i in edges if flags[i]}
