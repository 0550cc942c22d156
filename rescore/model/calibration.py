"""Learn how far to trust a readout, from its scores on training signals that were held out.

Probabilities are a softmax of the scores divided by a *temperature*, which makes them more even.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.data.leaks import Related
from rescore.data.splits import Fold, fold_rows
from rescore.features.encoded import Vectors
from rescore.readouts.base import Readout
from rescore.support.errors import InputError

_FOLDS = 5
_ENOUGH_SIGNALS = 200  # to hold out, since only the softmax temperature is fitted to them
_MOST_PER_FOLD = 1000


@dataclass(frozen=True)
class Holdout:
    """How to hold out training signals, so that none of them is familiar to the readout."""

    classes: np.ndarray
    copies: np.ndarray
    grouped_folds: list[Fold] | None  # They keep groups whole, or overlapping windows apart.

    @classmethod
    def of(cls, classes: np.ndarray, related: Related) -> Self:
        """Choose the folds in which training signals are held out for calibration.

        Each of the ``groups`` (such as people) is held out whole, if at least half the signals can
        then be held out. That fails when most classes have only one group. The folds then only keep
        apart the windows whose ``spans`` in a recording overlap, or are random if that fails too.
        """
        groups, spans, copies = related
        for whole in (groups, None):
            if whole is None and spans is None:
                continue
            with suppress(InputError):  # there are too few to split
                folds = _trainable(fold_rows(classes, _FOLDS, 0, whole, spans, copies), classes)
                if 2 * sum(len(held) for _, held in folds) >= len(classes):
                    return cls(classes, copies, folds)
        return cls(classes, copies, None)

    @property
    def units(self) -> np.ndarray:
        """An id for each training signal, shared by the signals that are held out together."""
        units = self.copies.copy()
        for number, (_, held) in enumerate(self.grouped_folds or []):
            units[held] = len(units) + number
        return units

    def scores(
        self,
        readout: Readout,
        fit: Callable[[Vectors, np.ndarray], Readout],
        vectors: Vectors,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices of some training signals, and their out-of-sample class scores.

        ``readout`` was fitted on all the signals, and may have leave-one-out scores already.
        Otherwise ``fit`` trains a new readout for each of as few folds as suffice. Groups (such as
        people) differ from each other, so more signals are held out if there are groups.
        """
        known = None if self.grouped_folds else self._known_scores(readout)
        if known:
            return known
        classes = self.classes
        enough = 2 * _MOST_PER_FOLD if self.grouped_folds else _ENOUGH_SIGNALS
        rows, scores = [np.zeros(0, dtype=int)], [np.zeros((0, classes.max() + 1))]
        for kept, held in self.grouped_folds or self._random_folds(int(rng.integers(2**31))):
            if sum(map(len, rows)) < enough:
                rows.append(rng.permutation(held)[:_MOST_PER_FOLD])
                scores.append(fit(vectors[kept], classes[kept]).scores(vectors[rows[-1]]))
        return np.concatenate(rows), np.concatenate(scores)

    def _known_scores(self, readout: Readout) -> tuple[np.ndarray, np.ndarray] | None:
        """Return the readout's leave-one-out scores, without those that copies make too good."""
        left_out = readout.left_out_scores()
        has_no_copy = np.bincount(self.copies)[self.copies] == 1
        if left_out is None or has_no_copy.mean() < 0.5:
            return None
        rows, scores = left_out
        has_classmates = np.bincount(self.classes)[self.classes] > 1
        is_fair = (has_no_copy & has_classmates)[rows]
        return rows[is_fair], scores[is_fair]

    def _random_folds(self, seed: int) -> list[Fold]:
        try:
            folds = fold_rows(self.classes, _FOLDS, seed, copies=self.copies)
        except InputError:  # all the signals are the same
            folds = fold_rows(self.classes, _FOLDS, seed)
        return _trainable(folds, self.classes)


def _trainable(folds: list[Fold], classes: np.ndarray) -> list[Fold]:
    """Move each class that a fold lacks into its training rows, and drop folds left empty."""
    changed = []
    for kept, held in folds:
        is_known = np.isin(classes[held], classes[kept])
        if is_known.any():
            lacking = np.flatnonzero(~np.isin(classes, classes[kept]))
            changed.append((np.union1d(kept, lacking), held[is_known]))
    return changed


def brier_score(found: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Return the weighted mean squared error of class probabilities, and its standard error."""
    losses = np.square(found - np.eye(found.shape[1])[classes]).sum(axis=1)
    weights = weights / (weights.sum() or 1)
    return weights @ losses, float(np.linalg.norm(weights * (losses - weights @ losses)))


def fit_temperature(scores: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> float:
    """Return the softmax temperature that gives the lowest log loss on held-out class scores.

    The targets are softened as if one more signal had been wrong, by Laplace's rule: a few signals
    that are all right do not prove certainty.
    """
    gaps = scores - scores.max(axis=1, keepdims=True)
    if not gaps.any():
        return 1.0
    count, doubt = len(scores), 1 / (len(scores) + 2)
    others = np.where(classes[:, None] == np.arange(scores.shape[1]), -np.inf, gaps)
    aimed = weights @ ((1 - doubt) * gaps[np.arange(count), classes] + doubt * others.max(axis=1))
    # The loss is convex in 1 / T, and least where the expected score equals the one aimed at.
    low, high = np.log(-gaps.mean()) + np.array([-12, 5])
    for _ in range(20):
        middle = (low + high) / 2
        expected = weights @ (probabilities(gaps, np.exp(middle)) * gaps).sum(axis=1)
        low, high = (middle, high) if expected > aimed else (low, middle)
    return float(np.exp(high))


def probabilities(scores: np.ndarray, temperature: float) -> np.ndarray:
    """Return the (signals, classes) probabilities, which keep the order of a signal's scores."""
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)


def balancing_offsets(scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return an offset for each class's score, so that rare classes win as readily as common ones.

    A readout generalises less from a rare class, and so scores it low whatever its weight. For each
    class, take the midpoint between the held-out scores that its own signals and the other signals
    get for it. The offsets make these midpoints equal.
    """
    offsets, seen = np.zeros(scores.shape[1]), np.unique(classes)
    if len(seen) > 1:
        means = np.array([scores[classes == index][:, seen].mean(axis=0) for index in seen])
        means -= means.mean(axis=1, keepdims=True)
        own = means.diagonal()
        midpoints = (own + (means.sum(axis=0) - own) / (len(seen) - 1)) / 2
        offsets[seen] = midpoints.mean() - midpoints
    return offsets
