"""Work out from the values which inputs are earlier targets, and so can be fed back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.sequences.readout import Example
from rescore.support.errors import InputError

_ROWS_COMPARED = 2000
_FARTHEST = 1000  # steps between a target and the input that repeats it


@dataclass(frozen=True)
class Feedback:
    """Input channel ``c`` holds output ``sources[c]`` of ``delays[c]`` rows earlier.

    A delay of 0 marks an input from outside, and only a delay of 1 can be fed back.
    """

    sources: tuple[int, ...]
    delays: tuple[int, ...]

    @classmethod
    def found_in(cls, examples: list[Example]) -> Self:
        """Compare each input channel with each output, in the longest of the sequences."""
        inputs, targets = max(examples, key=lambda example: len(example[0]))
        found = [_source(channel, targets) for channel in inputs.T]
        return cls(*map(tuple, zip(*found, strict=True)))

    @property
    def fed(self) -> np.ndarray:
        """The channels that are fed back."""
        return np.flatnonzero(np.equal(self.delays, 1))

    @property
    def outside(self) -> np.ndarray:
        """The other channels."""
        return np.flatnonzero(np.not_equal(self.delays, 1))

    @property
    def feeders(self) -> np.ndarray:
        """The output that goes to each channel in ``fed``."""
        return np.array(self.sources, int)[self.fed]

    def require_next_step(self, names: tuple[str, ...] | None) -> None:
        """Raise an ``InputError`` that names the cause, unless the outputs can be fed back."""
        if (delay := max(self.delays)) > 1:
            column = self.delays.index(delay)
            raise InputError(
                f"The targets lay {delay} steps ahead of the column "
                f"{names[column] if names else column!r} of X, so they cannot be fed back to it. "
                "Use `predict`, or fit on the very next value and leave out lagged copies of it, "
                "since the default model adds its own."
            )
        if not self.fed.size:
            raise InputError(
                "No column of X holds the previous row of y, so there is nothing to feed back. Use "
                "`predict`, or fit on a series and its next values: `fit(series[:-1], series[1:])`."
            )


def _source(channel: np.ndarray, targets: np.ndarray) -> tuple[int, int]:
    def mismatches(delay: int) -> np.ndarray:
        rows = np.arange(0, len(channel) - delay, 1 + len(channel) // _ROWS_COMPARED)
        gaps = np.abs(targets[rows] - channel[rows + delay, None])
        counts = np.count_nonzero(~np.isnan(gaps), axis=0)
        return np.where(counts, np.nansum(gaps, axis=0) / np.maximum(counts, 1), np.inf)

    # Rounding, or noise that was added to the inputs, must stay well below a step's change.
    changes = np.abs(np.diff(channel))
    tolerance = 0.3 * np.nansum(changes) / max(len(changes), 1)
    if (misses := mismatches(1)).min() <= tolerance:
        return int(misses.argmin()), 1
    row = int(np.argmax(np.isfinite(targets).all(axis=1) & (targets != targets[0]).any(axis=1)))
    is_repeat = (channel[row + 2 : row + _FARTHEST, None] == targets[row]).any(axis=1)
    for delay in 2 + np.flatnonzero(is_repeat[: len(channel) // 2])[:20]:
        if (misses := mismatches(delay)).min() == 0:
            return int(misses.argmin()), int(delay)
    return 0, 0
