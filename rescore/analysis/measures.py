"""How well predicted labels match the true ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.data.signals import in_natural_order
from rescore.data.splits import independent_units
from rescore.statistics.experiment import Experiment


@dataclass(frozen=True)
class Measures:
    """A confusion matrix, the rates that follow from it, and the interval of the accuracy.

    A rate is NaN where it is undefined, such as the precision of a class that was never predicted.
    """

    classes: list[str]  # the true classes, followed by any that were only predicted
    counts: np.ndarray  # the confusion matrix, of shape (true classes, predicted classes)
    interval: tuple[float, float] | None  # of the accuracy, at 95%; None for training signals
    units: str  # what the interval takes to be independent, such as "5 groups"

    @classmethod
    def of(
        cls,
        labels: np.ndarray,
        predicted: np.ndarray,
        groups: np.ndarray | None = None,
        spans: np.ndarray | None = None,
        copies: np.ndarray | None = None,
        is_cross_validated: bool = False,
    ) -> Self:
        """Compare each signal's predicted label with its true label.

        ``groups``, ``spans`` and ``copies`` say which signals are not independent: those of one
        group, those that overlap in time, and duplicates. Set ``is_cross_validated`` if the same
        signals also trained the models, so that the interval allows for chance in training too.
        """
        classes = in_natural_order(labels) + in_natural_order(np.setdiff1d(predicted, labels))
        index = {name: number for number, name in enumerate(classes)}
        counts = np.zeros((len(classes), len(classes)), dtype=int)
        np.add.at(counts, ([index[x] for x in labels], [index[x] for x in predicted]), 1)
        units, noun = independent_units(len(labels), groups, spans, copies)
        trials = Experiment([units], [units] if is_cross_validated else [])
        _, low, high = trials.accuracy(labels == predicted)
        return cls(classes, counts, (low / 100, high / 100), f"{units.max() + 1} {noun}")

    @property
    def accuracy(self) -> float:
        return self.counts.trace() / self.counts.sum()

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the classes' recalls, so that every class counts equally."""
        return float(np.nanmean(self.recall))

    @property
    def precision(self) -> np.ndarray:
        return self._hits_per(self.counts.sum(axis=0))

    @property
    def recall(self) -> np.ndarray:
        return self._hits_per(self.counts.sum(axis=1))

    @property
    def f1(self) -> np.ndarray:
        return self._hits_per((self.counts.sum(axis=0) + self.counts.sum(axis=1)) / 2)

    def _hits_per(self, totals: np.ndarray) -> np.ndarray:
        return self.counts.diagonal() / np.where(totals > 0, totals, np.nan)
