"""All the signals of a study's data set, from which each trial draws training and test sets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rescore.data.leaks import Related, find_related
from rescore.data.preparation import Preparation, PreparationSettings, Scaling
from rescore.data.signals import Batch, Signals, in_natural_order, stacked


@dataclass(frozen=True)
class Split:
    """Prepared (signals, time, channels) arrays, with their classes as indices into ``names``."""

    train: np.ndarray
    train_classes: np.ndarray
    test: np.ndarray
    test_classes: np.ndarray
    names: list[str]


@dataclass(frozen=True)
class Pool:
    """The labelled signals of a data set, stored end to end so that their lengths may differ."""

    samples: np.ndarray  # (the samples of all signals, channels)
    lengths: np.ndarray
    classes: np.ndarray  # each signal's class, as an index into ``names``
    names: list[str]
    given: int | None  # if the data came split, the number of training signals, which come first
    groups: np.ndarray | None = None  # ``rescore.data.splits`` explains groups, spans and copies.
    spans: np.ndarray | None = None
    description: dict[str, Any] = field(default_factory=dict)  # how the data was read
    copies: np.ndarray | None = None

    @classmethod
    def of(cls, *parts: Signals, description: dict[str, Any] | None = None) -> Self:
        """Gather one set of labelled signals, or a training set and a test set, into a ``Pool``."""
        names, classes = _numbered_classes(parts)
        signals = [signal for part in parts for signal in part.values]
        known = [part.groups for part in parts if part.groups is not None]
        groups = np.concatenate(known) if len(known) == len(parts) else None
        related = find_related(signals, classes, groups, _joined_spans(parts))
        return cls(
            samples=np.concatenate(signals),
            lengths=np.array([len(signal) for signal in signals]),
            classes=classes,
            names=names,
            given=len(parts[0]) if len(parts) > 1 else None,
            description=description or {},
            **related._asdict(),
        )

    @property
    def related(self) -> Related:
        copies = np.arange(len(self.classes)) if self.copies is None else self.copies
        return Related(self.groups, self.spans, copies)

    def signals(self, rows: np.ndarray | slice = slice(None)) -> Batch:
        """Return the signals with the indices ``rows``; by default, all of them."""
        if self.lengths.min() == self.lengths.max():
            return self.samples.reshape(len(self.lengths), self.lengths[0], -1)[rows]
        ends = np.cumsum(self.lengths)
        bounds = zip((ends - self.lengths)[rows], ends[rows], strict=True)
        return stacked([self.samples[start:end] for start, end in bounds])

    def padded(self, rows: np.ndarray) -> np.ndarray:
        """Return the signals at ``rows`` as one array, with NaN after the shorter ones end."""
        lengths = self.lengths[rows]
        padded = np.full((len(rows), lengths.max(), self.samples.shape[1]), np.nan)
        padded[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(self.signals(rows))
        return padded

    def keeps_split(self, split: Mapping[str, object]) -> bool:
        """Return whether the data came split, and the config's ``split`` asks for no other size."""
        asks_for_size = split.get("train_per_class") or split.get("train_fraction")
        return bool(self.given) and not asks_for_size

    def prepared(self, train_rows: np.ndarray, test_rows: np.ndarray, scale: Scaling) -> Split:
        """Return these signals at the length and scale that the training signals give."""
        train, test = self.signals(train_rows), self.signals(test_rows)
        prepare = Preparation.fit(train, PreparationSettings(scale=scale)).apply
        classes = self.classes
        return Split(
            prepare(train), classes[train_rows], prepare(test), classes[test_rows], self.names
        )


def _numbered_classes(parts: tuple[Signals, ...]) -> tuple[list[str], np.ndarray]:
    labels = [np.asarray(part.labels) for part in parts]
    # A class that only the test set has comes last, so that the training classes count from 0.
    names = list(dict.fromkeys(name for part in labels for name in in_natural_order(part)))
    number = {name: index for index, name in enumerate(names)}
    return names, np.array([number[label] for label in np.concatenate(labels)])


def _joined_spans(parts: tuple[Signals, ...]) -> np.ndarray | None:
    spans = [part.spans for part in parts if part.spans is not None]
    if len(spans) < len(parts):
        return None
    if len(spans) > 1:  # Both sets number their recordings from 0, but they share none.
        spans[1] = spans[1] + [spans[0][:, 0].max() + 1, 0, 0]
    return np.concatenate(spans)
