"""Bring real recordings to what a reservoir takes: one length, no gaps, moderate values."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from rescore.data.signals import Batch
from rescore.errors import InputError

Scaling = Literal["range", "standard", "none"]


def median_length(lengths: list[int] | np.ndarray) -> int:
    return round(float(np.median(lengths)))


@dataclass(frozen=True)
class Preparation:
    """Resample to ``steps``, interpolate gaps, then ``(x - offset) / spread`` per channel."""

    steps: int
    offset: np.ndarray
    spread: np.ndarray
    fill: np.ndarray  # stands in for a channel of a signal that has no value at all

    @classmethod
    def fit(cls, signals: Batch, scaling: Scaling) -> Self:
        """Take the median length and the statistics of the training signals.

        ``range`` maps each channel to [0, 1], ``standard`` to mean 0 and deviation 1.
        """
        samples = np.concatenate(list(signals))
        if (empty := np.flatnonzero(np.isnan(samples).all(axis=0))).size:
            raise InputError(f"Channel {empty[0] + 1} has no value in any training signal.")
        mean, low, high = np.nanmean(samples, 0), np.nanmin(samples, 0), np.nanmax(samples, 0)
        if scaling == "none":
            offset, spread = np.zeros_like(mean), np.ones_like(mean)
        elif scaling == "range":
            offset, spread = low, high - low
        else:
            offset, spread = mean, np.nanstd(samples, 0)
        steps = median_length([len(signal) for signal in signals])
        return cls(steps, offset, np.where(high > low, spread, 1.0), mean)

    def apply(self, signals: Batch) -> np.ndarray:
        """A (signals, steps, channels) array. Each signal is treated on its own."""
        if (channels := signals[0].shape[1]) != len(self.offset):
            raise InputError(
                f"The signals have {channels} channels, but training had {len(self.offset)}."
            )
        if isinstance(signals, np.ndarray) and signals.shape[1] == self.steps:
            prepared = signals.astype(np.float64, order="C")
            irregular = np.flatnonzero(np.isnan(prepared).any(axis=(1, 2)))
        else:
            prepared = np.empty((len(signals), self.steps, channels))
            irregular = np.arange(len(signals))
        for index in irregular:
            prepared[index] = self._resampled(signals[index])
        prepared -= self.offset
        prepared /= self.spread
        return prepared

    def _resampled(self, signal: np.ndarray) -> np.ndarray:
        grid = np.linspace(0, len(signal) - 1, self.steps)
        resampled = np.tile(self.fill, (self.steps, 1))
        for channel, values in enumerate(signal.T):
            if (known := np.flatnonzero(~np.isnan(values))).size:
                resampled[:, channel] = np.interp(grid, known, values[known])
        return resampled
