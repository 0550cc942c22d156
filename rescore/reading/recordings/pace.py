"""Find a clock's pauses and its rate, and resample. Files and live streams both use this code."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rescore.reading.recordings.clock import NO_CLOCK
from rescore.reading.schema import Schema
from rescore.support.errors import InputError

_PAUSE_FACTOR = 5
_PIECE = 2**16  # Judging this many steps at a time keeps the memory small.
_RATE_TOLERANCE = 1.15  # This tells 50 Hz from 60 Hz, and allows for a clock that jitters.
_SECONDS = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}


class PauseFinder:
    """Finds the steps of a clock that are over five times as long as an ordinary one.

    That is the longest step in the steadiest recent run of samples, so the steps between packets
    of up to 25 samples are ordinary. The result is the same whether the steps come at once or in
    pieces, if the first piece is even or has ``look_ahead`` steps.
    """

    def __init__(self, window: int | None) -> None:
        self._run = int(np.clip((window or np.inf) - 1, 9, 25))
        self.look_ahead = 2 * self._run
        self._recent, self._finest, self._repeats = np.empty(0), np.inf, 0

    def find(self, steps: np.ndarray) -> np.ndarray:
        """Return which of the next steps, forwards or back, are pauses."""
        if len(steps) > _PIECE:
            pieces = np.split(steps, range(_PIECE, len(steps), _PIECE))
            return np.concatenate(list(map(self.find, pieces)))
        steps, run = np.abs(steps), self._run
        joined = np.concatenate([self._recent, steps])
        self._recent = joined[-4 * run :]
        if not len(steps) or 0 < joined.max() <= _PAUSE_FACTOR * joined.min():
            self._finest = steps.min(initial=self._finest)
            return np.zeros(len(steps), bool)
        if len(joined) < self.look_ahead:
            ordinary = np.full(len(steps), np.quantile(joined, 0.9, method="lower"))
        else:
            longest = sliding_window_view(joined, run).max(axis=1)
            earlier = np.r_[np.full(3 * run, np.inf), longest]
            steadiest = sliding_window_view(earlier, 3 * run + 1).min(axis=1)
            runs = np.arange(len(joined) - len(steps), len(joined)) - run + 1
            ordinary = steadiest[np.maximum(runs, run)]
        # A coarse clock gives several samples one stamp, and they share the step that follows.
        rows = np.arange(len(steps) + 1)
        moved = np.maximum.accumulate(np.r_[-self._repeats, np.where(steps, rows[1:], -np.inf)])
        finest = np.minimum.accumulate(np.r_[self._finest, np.where(steps, steps, np.inf)])
        self._finest, self._repeats = finest[-1], rows[-1] - moved[-1]
        return steps > _PAUSE_FACTOR * np.maximum((rows[1:] - moved[:-1]) * ordinary, finest[1:])


def usual_step(steps: np.ndarray) -> tuple[float, float]:
    """Return the mean of a clock's steps between its pauses, or NaN, and its relative error.

    It is taken from one long step to another, since a clock may be coarse or stamp whole packets.
    """
    is_long = steps >= max(0.9 * steps.sum() / max(len(steps), 1), 1e-300)
    if is_long.sum() < 3:
        return np.nan, np.inf
    between = steps[is_long.argmax() + 1 : len(steps) - is_long[::-1].argmax()]
    return float(between.mean()), float(np.ptp(between) / between.sum())


def rate_ratio(place: str, own: Schema, wanted: Schema, window: int | None, doubt: float) -> float:
    """Return how many samples of some data span one sample at the ``wanted`` rate.

    It is 1 if the rates agree, if either is unknown, or if the ``window`` makes up for them. Clocks
    without a unit are taken to share one if they have one name and a plausible ratio. ``doubt`` is
    the relative error of the data's own rate.
    """
    if not (own.time_step and wanted.time_step):
        return 1
    ratio, most = wanted.time_step / own.time_step, _RATE_TOLERANCE
    if own.time_unit and wanted.time_unit:
        ratio, most = ratio * _SECONDS[wanted.time_unit] / _SECONDS[own.time_unit], 900
    elif own.time_unit == wanted.time_unit and own.layout.time_column == wanted.layout.time_column:
        most = 9
    if not 1 / most <= ratio <= most:
        raise InputError(
            f"{place}: is sampled at {sampling_rate(own)}, but the training data at "
            f"{sampling_rate(wanted)}. If the clocks differ in their unit, put it in their names, "
            f"as in 'time (ms)'. {NO_CLOCK}"
        )
    ratios = ratio, ratio * (wanted.length / window if window and wanted.length else 1)
    tolerance = min(1.02 + doubt, _RATE_TOLERANCE) if window else _RATE_TOLERANCE
    return float(f"{ratio:.4g}") if all(max(x, 1 / x) > tolerance for x in ratios) else 1


def sampling_rate(schema: Schema) -> str | None:
    """Return the data's sampling rate as a phrase such as "50 Hz", or None if it is unknown."""
    if schema.sample_rate:
        return f"{schema.sample_rate} Hz"
    if schema.time_step and schema.time_unit:
        return f"{1 / (schema.time_step * _SECONDS[schema.time_unit]):.4g} Hz"
    return f"{1 / schema.time_step:.4g} per unit of the clock" if schema.time_step else None


class Resampler:
    """Gives one sample for every ``ratio`` samples of a signal, which may arrive in pieces.

    Its Lanczos filter removes what the new rate cannot hold. A gap stays a gap.
    """

    def __init__(self, ratio: float, channels: int) -> None:
        self.ratio, self._width = ratio, max(ratio, 1)
        self._reach = int(np.ceil(3 * self._width))
        self._samples = np.empty((0, channels))
        self._dropped = self._given = 0

    def push(self, samples: np.ndarray, is_last: bool = False) -> np.ndarray:
        """Take the next (time, channels) samples, and return the new ones that they complete."""
        if self.ratio == 1:
            return samples
        kept = np.concatenate([self._samples, samples])
        end = self._dropped + len(kept) - (0 if is_last else self._reach + 1)
        places = np.arange(self._given, np.ceil(end / self.ratio)) * self.ratio
        nearest = np.floor(places + 0.5).astype(int)
        own = kept.take(nearest - self._dropped, axis=0, mode="clip")
        change, total = np.zeros_like(own), np.zeros((len(own), 1))
        for offset in range(-self._reach, self._reach + 1):
            distance = (nearest + offset - places)[:, None] / self._width
            weight = np.sinc(distance) * np.sinc(distance / 3) * (np.abs(distance) < 3)
            other = kept.take(nearest + offset - self._dropped, axis=0, mode="clip")
            change, total = change + weight * np.nan_to_num(other - own), total + weight
        self._given += len(places)
        unused = max(int(self._given * self.ratio) - self._reach - self._dropped, 0)
        self._samples, self._dropped = kept[unused:].copy(), self._dropped + unused
        return own + change / total
