"""A study's signals, before and after a split."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rescore.data.preparation import Preparation, Scaling
from rescore.data.signals import Batch, Signals, in_natural_order, stacked


@dataclass(frozen=True)
class Split:
    """Prepared signals, (signals, steps, channels), and their classes."""

    train: np.ndarray
    train_classes: np.ndarray
    test: np.ndarray
    test_classes: np.ndarray
    names: list[str]


@dataclass(frozen=True)
class Pool:
    """All signals end to end. If they came split, the first ``given`` are the training set."""

    samples: np.ndarray
    lengths: np.ndarray
    classes: np.ndarray
    names: list[str]
    given: int | None
    groups: np.ndarray | None = None  # these two as in ``Signals``
    spans: np.ndarray | None = None
    description: dict[str, Any] = field(default_factory=dict)  # for a model to remember

    @classmethod
    def of(cls, *parts: Signals, description: dict[str, Any] | None = None) -> Self:
        """From labelled signals, or from a training part and a test part."""
        labels = [np.asarray(part.labels) for part in parts]
        # A class that only the test part has comes last, so that training counts from 0.
        names = list(dict.fromkeys(name for part in labels for name in in_natural_order(part)))
        number = {name: index for index, name in enumerate(names)}
        signals = [signal for part in parts for signal in part.values]
        groups = [part.groups for part in parts if part.groups is not None]
        spans = [part.spans for part in parts if part.spans is not None]
        if len(spans) > 1:  # the test part's recordings are other recordings
            spans[1] = spans[1] + [spans[0][:, 0].max() + 1, 0, 0]
        return cls(
            samples=np.concatenate(signals),
            lengths=np.array([len(signal) for signal in signals]),
            classes=np.array([number[label] for label in np.concatenate(labels)]),
            names=names,
            given=len(parts[0]) if len(parts) > 1 else None,
            groups=np.concatenate(groups) if len(groups) == len(parts) else None,
            spans=np.concatenate(spans) if len(spans) == len(parts) else None,
            description=description or {},
        )

    def ties(self, rows: np.ndarray | slice = slice(None)) -> dict[str, Any]:
        """``groups`` and ``spans`` of these rows, as keywords for the functions that split."""
        ties = {"groups": self.groups, "spans": self.spans}
        return {name: array[rows] for name, array in ties.items() if array is not None}

    def signals(self, rows: np.ndarray) -> Batch:
        if self.lengths.min() == self.lengths.max():
            return self.samples.reshape(len(self.lengths), self.lengths[0], -1)[rows]
        ends = np.cumsum(self.lengths)
        return stacked([self.samples[ends[row] - self.lengths[row] : ends[row]] for row in rows])

    def padded(self, rows: np.ndarray) -> np.ndarray:
        """One array, with NaN after the end of the shorter signals."""
        lengths = self.lengths[rows]
        padded = np.full((len(rows), lengths.max(), self.samples.shape[1]), np.nan)
        padded[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(self.signals(rows))
        return padded

    def keeps_split(self, split: dict[str, Any]) -> bool:
        """Whether it came in two parts, and ``split`` asks for no other size."""
        return bool(self.given) and not (
            split.get("train_per_class") or split.get("train_fraction")
        )

    def prepared(self, train_rows: np.ndarray, test_rows: np.ndarray, scale: Scaling) -> Split:
        train, test = self.signals(train_rows), self.signals(test_rows)
        prepare = Preparation.fit(train, scale).apply
        classes = self.classes
        return Split(
            prepare(train), classes[train_rows], prepare(test), classes[test_rows], self.names
        )
