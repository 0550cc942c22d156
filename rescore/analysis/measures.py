"""How well predictions match labels."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from rescore.data.signals import in_natural_order
from rescore.data.splits import independent_units

_UPPER = 0.975


@dataclass(frozen=True)
class Measures:
    """A rate is NaN where it is undefined, such as the precision of a class never predicted."""

    classes: list[str]  # those of the labels, then any that were only predicted
    counts: np.ndarray  # (true class, predicted class)
    interval: tuple[float, float]  # of the accuracy, at 95%
    units: str  # what the interval takes to be independent, such as "5 groups"

    @classmethod
    def of(
        cls,
        labels: np.ndarray,
        predicted: np.ndarray,
        groups: np.ndarray | None = None,
        spans: np.ndarray | None = None,
    ) -> Self:
        """``groups`` and ``spans`` are those of ``Signals``."""
        classes = in_natural_order(labels) + in_natural_order(np.setdiff1d(predicted, labels))
        index = {name: number for number, name in enumerate(classes)}
        counts = np.zeros((len(classes), len(classes)), dtype=int)
        np.add.at(counts, ([index[x] for x in labels], [index[x] for x in predicted]), 1)
        units, noun = independent_units(len(labels), groups, spans)
        interval = accuracy_interval(labels == predicted, units)
        return cls(classes, counts, interval, f"{units.max() + 1} {noun}")

    @property
    def accuracy(self) -> float:
        return self.counts.trace() / self.counts.sum()

    @property
    def balanced_accuracy(self) -> float:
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


def accuracy_interval(is_right: np.ndarray, units: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval. ``units`` numbers, from 0, the signals that err together.

    Where units hold several signals, it is taken for as many independent signals as would have the
    variance seen between the units, with Student's quantile for their number.
    """
    sizes, share = np.bincount(units), is_right.mean()
    count, quantile = float(len(is_right)), NormalDist().inv_cdf(_UPPER)
    if sizes.max() > 1:
        from scipy.special import stdtrit

        surplus = np.bincount(units, is_right) - share * sizes
        variance = len(sizes) / (len(sizes) - 1) * np.square(surplus).sum() / count**2
        count = min(count, share * (1 - share) / variance) if variance else count
        quantile = stdtrit(len(sizes) - 1, _UPPER)
    pull = quantile**2 / count
    centre, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0.0, (centre - reach) / (1 + pull)), min(1.0, (centre + reach) / (1 + pull))
