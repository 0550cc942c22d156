"""A collection of signals with their labels."""

from dataclasses import dataclass

import numpy as np

from rescore.support.errors import InputError

# Signals of equal length are one (signals, time, channels) array. Signals of unequal lengths are a
# list of (time, channels) arrays.
Batch = np.ndarray | list[np.ndarray]


def stacked(signals: list[np.ndarray]) -> Batch:
    """Return signals of equal length as one array, and other signals as the list that they are."""
    return np.stack(signals) if len({len(signal) for signal in signals}) == 1 else signals


def without_padding(signals: Batch) -> Batch:
    """Return the signals without the time steps of NaN that pad their ends."""
    if isinstance(signals, np.ndarray) and signals.size and not np.isnan(signals[:, -1]).any():
        return signals
    cut = []
    for number, signal in enumerate(signals, 1):
        if not (known := np.flatnonzero(~np.isnan(signal).all(axis=1))).size:
            raise InputError(f"Signal {number} has no value.")
        cut.append(signal[: known[-1] + 1])
    return stacked(cut)


@dataclass(frozen=True)
class Signals:
    """Signals, with what is known of each. ``rescore.data.splits`` explains groups and spans."""

    values: Batch  # float64, with NaN for gaps
    labels: np.ndarray | None = None  # as text
    groups: np.ndarray | None = None  # as text
    spans: np.ndarray | None = None
    names: list[str] | None = None  # each signal's file or ID

    def __len__(self) -> int:
        return len(self.values)

    def at(self, rows: np.ndarray) -> "Signals":
        """Return the signals with the indices ``rows``, without their names."""
        known = (x if x is None else x[rows] for x in (self.labels, self.groups, self.spans))
        return Signals(stacked([self.values[row] for row in rows]), *known)

    @property
    def channels(self) -> int:
        return self.values[0].shape[1]

    @property
    def steps(self) -> int | None:
        """The number of time steps in each signal, or None if their lengths differ."""
        return self.values.shape[1] if isinstance(self.values, np.ndarray) else None

    def describe(self) -> str:
        """Return one line with the numbers of signals, channels, time steps and classes."""
        lengths = sorted({len(signal) for signal in self.values})
        parts = [
            _count(len(self), "signal"),
            _count(self.channels, "channel"),
            f"length {lengths[0]}" if len(lengths) == 1 else f"lengths {lengths[0]}-{lengths[-1]}",
        ]
        if self.labels is None:
            parts.append("no labels")
        else:
            names = in_natural_order(self.labels)
            shown = ", ".join(names[:10]) + (", ..." if len(names) > 10 else "")
            parts.append(f"{_count(len(names), 'class', 'es')} ({shown})")
        if gaps := sum(int(np.isnan(signal).sum()) for signal in self.values):
            parts.append(_count(gaps, "missing value"))
        return ", ".join(parts)


def _count(number: int, noun: str, plural: str = "s") -> str:
    return f"{number} {noun}{'' if number == 1 else plural}"


def in_natural_order(labels: np.ndarray) -> list[str]:
    """Return the distinct labels in order, with 2 before 10 if all of them are numbers."""
    names = np.unique(labels).tolist()
    try:
        return sorted(names, key=float)
    except ValueError:
        return names
