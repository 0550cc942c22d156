"""What readers return, and the last checks that all of them share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rescore.data.labels import canonical
from rescore.data.layout import Layout
from rescore.data.readers.limits import check_size
from rescore.data.signals import Signals, stacked
from rescore.errors import InputError

NO_LABEL = frozenset(["", "?", "nan", "NaN"])


@dataclass(frozen=True)
class Expected:
    """The training data, which settles what is ambiguous in a file read after it."""

    steps: int | None  # None if the lengths were unequal
    channels: int
    classes: tuple[str, ...]
    label: str | None  # the training file's resolved ``layout.label``
    description: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, description: dict[str, Any], steps: int | None, channels: int, classes: Iterable[Any]
    ) -> Self:
        """From a model. One made in Python has no description, and one of format 1 a label only."""
        return cls(
            steps, channels, tuple(canonical(classes)), description.get("label"), description
        )


@dataclass(frozen=True)
class Contents:
    """The signals of a file, and how it was understood."""

    signals: Signals
    layout: Layout
    notes: list[str] = field(default_factory=list)
    test: Signals | None = None  # only if the file holds a test part as well
    description: dict[str, Any] = field(default_factory=dict)

    @property
    def names(self) -> list[str] | None:
        """Each signal's file or id."""
        return self.signals.names

    @property
    def starts(self) -> np.ndarray | None:
        """Each window's first sample in its recording, counted from 0."""
        return None if self.signals.spans is None else self.signals.spans[:, 1]


def assemble(
    values: Iterable[np.ndarray], labels: Sequence[object] | None, places: Sequence[str]
) -> Signals:
    """Check (time, channels) arrays and cut their padding. ``places`` locate them in messages."""
    signals: list[np.ndarray] = []
    total = 0
    for place, signal in zip(places, values, strict=True):
        total += signal.size
        check_size(place, total, "values")
        check_size(place, len(signals) + 1, "signals")
        signals.append(_unpadded(signal, place))
        if (channels := signal.shape[1]) != (first := signals[0].shape[1]):
            raise InputError(f"{place}: {channels} channels, but the first signal has {first}.")
    return Signals(stacked(signals), None if labels is None else _classes(labels, places))


def _unpadded(signal: np.ndarray, place: str) -> np.ndarray:
    if signal.size and np.isfinite(signal).all():
        return signal
    if np.isinf(signal).any():
        raise InputError(f"{place}: a value is infinite. Write a missing value as NaN.")
    if not (known := np.flatnonzero(~np.isnan(signal).all(axis=1))).size:
        raise InputError(f"{place}: the signal has no values.")
    return signal[: known[-1] + 1]


def _classes(labels: Sequence[object], places: Sequence[str]) -> np.ndarray | None:
    texts = [str(label).strip() for label in labels]
    if NO_LABEL.issuperset(texts):
        return None
    for place, text in zip(places, texts, strict=True):
        check_size(place, len(text), "characters in a label")
        if text in NO_LABEL:
            raise InputError(f"{place}: the label is missing. Label every signal, or none.")
    return canonical(texts)
