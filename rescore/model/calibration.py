"""Score training signals with readouts that were fitted without them.

A model learns how far to trust its own scores from these held-out scores.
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
    """How to hold out training signals to calibrate a classifier, without leaks from near copies.

    Attributes
    ----------
    classes : ndarray of shape (signals,)
        The number of each signal's class.
    copies : ndarray of shape (signals,)
        A number that the copies of one signal share.
    grouped_folds : list of folds, or None
        Folds that keep groups whole or overlapping windows apart, if the signals have either.
    """

    classes: np.ndarray
    copies: np.ndarray
    grouped_folds: list[Fold] | None

    @classmethod
    def of(cls, classes: np.ndarray, related: Related) -> Self:
        """Choose the folds in which training signals are held out for calibration.

        Each of the ``groups`` (such as people) is held out whole, if at least half the signals can
        then be held out. That fails when most classes have only one group. The folds then only keep
        apart the windows whose ``spans`` in a recording overlap, or are random if that fails too.
        """
        groups, spans, copies = related
        ways: list[tuple[np.ndarray | None, np.ndarray | None]] = []
        if groups is not None:
            ways.append((groups, spans))
        if spans is not None:
            ways.append((None, spans))
        for way in ways:
            with suppress(InputError):  # there are too few to split
                folds = _trainable(fold_rows(classes, _FOLDS, 0, *way, copies), classes)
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
        """Return signal indices and the readout's leave-one-out scores for them, or None.

        Signals that have a copy, or are alone in their class, are omitted. The result is
        None if the readout has no such scores, or if most signals have a copy.
        """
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
    """Adjust cross-validation folds so that every class occurs among each fold's training rows.

    A class that a fold does not train on is moved into its training rows. A fold that then holds
    nothing out is dropped.
    """
    changed = []
    for kept, held in folds:
        is_known = np.isin(classes[held], classes[kept])
        if is_known.any():
            lacking = np.flatnonzero(~np.isin(classes, classes[kept]))
            changed.append((np.union1d(kept, lacking), held[is_known]))
    return changed
