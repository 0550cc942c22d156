"""One trial of a study: the signals of a data set, split for training, validation and test."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rescore.analysis.facts import Design
from rescore.data.copies import find_copies
from rescore.data.pool import Pool
from rescore.data.preparation import Preparation
from rescore.data.signals import Batch
from rescore.data.splits import Fold, fold_rows, how_split, independent_units, split_rows
from rescore.io import archive
from rescore.io.tables import Row
from rescore.model.encoder import Encoder
from rescore.model.parts import for_data, parts_of
from rescore.model.settings import Settings
from rescore.study.classification.outcomes import Outcomes
from rescore.study.config.survey import Survey
from rescore.support.errors import InputError


@dataclass(frozen=True)
class Trial:
    """A data set with one split into training and test signals."""

    pool: Pool  # all of the data set's signals
    number: int
    train_rows: np.ndarray  # the indices of the training signals within the pool
    test_rows: np.ndarray
    units: np.ndarray  # for each signal, the independent unit (such as a group) it belongs to
    copies: np.ndarray  # for each signal, the index of the first signal that is identical to it

    @classmethod
    def draw(
        cls, pool: Pool, number: int, split: dict[str, Any], copies: np.ndarray | None = None
    ) -> Self:
        """Split the signals in ``pool`` into training and test signals for trial ``number``.

        ``split`` holds the seed and the size of the training set. ``copies`` marks the duplicate
        signals; pass it from another trial to save finding them again.
        """
        copies = find_copies(pool.signals()) if copies is None else copies
        related: dict[str, Any] = pool.groups_and_spans() | {"copies": copies}
        train_rows, test_rows = split_rows(
            pool.classes, pool.given, trial=number, **split, **related
        )
        units, _ = independent_units(len(pool.classes), **related)
        return cls(pool, number, train_rows, test_rows, units, copies)

    def save(self, path: str, survey: Survey) -> None:
        """Write the split and the data's sizes to a file. The signals are stored elsewhere."""
        rows = [self.number, self.train_rows, self.test_rows, self.units, self.copies]
        archive.save(path, rows=rows, survey=asdict(survey))

    @classmethod
    def load(cls, pool: str, split: str) -> Self:
        """Read a trial from two files: ``pool`` with the signals, and ``split`` from ``save``."""
        return cls(archive.load_one(pool, Pool), *archive.load(split)["rows"])

    @cached_property
    def train(self) -> Batch:
        """The training signals."""
        return self.pool.signals(self.train_rows)

    @cached_property
    def test(self) -> Batch:
        """The test signals."""
        return self.pool.signals(self.test_rows)

    @property
    def classes(self) -> np.ndarray:
        """The class of each training signal."""
        return self.pool.classes[self.train_rows]

    def labels(self, rows: np.ndarray) -> np.ndarray:
        """Return the labels of the signals at the indices ``rows``, as the data spelt them."""
        return np.array(self.pool.names)[self.pool.classes[rows]]

    def without_test_signals(self) -> Self:
        """Return this trial with only its training signals, for work that must not see the rest."""
        rows = self.train_rows
        pool = replace(
            self.pool,
            samples=np.concatenate(self.train),
            lengths=self.pool.lengths[rows],
            classes=self.classes,
            given=None,
            groups=None if self.pool.groups is None else self.pool.groups[rows],
            spans=None if self.pool.spans is None else self.pool.spans[rows],
        )
        every = np.arange(len(rows))
        return type(self)(pool, self.number, every, every[:0], self.units[rows], self.copies[rows])

    def survey(self, preparation: dict[str, Any], split: dict[str, Any]) -> Survey:
        """Return the sizes of the trial's data, after the preprocessing in ``preparation``."""
        pool, sizes = self.pool, np.bincount(self.classes).tolist()
        if len(sizes) < 2 or not len(self.test_rows):
            raise InputError("A study needs two classes, and a signal left over to test.")
        prepared = self.preparation(preparation | {"reservoir": "none"})
        lengths = np.unique(pool.lengths).tolist()
        related = pool.groups_and_spans() | {"copies": self.copies}
        return Survey(
            class_sizes=np.bincount(pool.classes).tolist(),
            training_sizes=sizes,
            tested=len(self.test_rows),
            steps=prepared.steps,
            channels=len(prepared.offset),
            length=lengths[0] if len(lengths) == 1 else None,
            how="as the data came" if pool.keeps_split(split) else how_split(**related),
            is_split_fixed=pool.keeps_split(split),
            units=independent_units(len(pool.classes), **related)[1],
        )

    def all_folds(self, seed: int, folds: int) -> list[Fold]:
        """Divide the training signals into cross-validation folds, as indices into ``train``."""
        related = self.pool.groups_and_spans(self.train_rows)
        return fold_rows(self.classes, folds, seed, copies=self.copies[self.train_rows], **related)

    def folds(self, seed: int, folds: int, enough: int) -> list[Fold]:
        """Return the fewest cross-validation folds that hold out ``enough`` signals, or all."""
        every = self.all_folds(seed, folds)
        held_out = np.cumsum([len(held) for _, held in every])
        return every[: np.searchsorted(held_out, enough) + 1]

    def design(self, survey: Survey, seed: int, folds: int, enough: int) -> Design:
        """Return the data's sizes and how it was split and validated, for the study's summary."""
        return Design(
            training_signals=len(self.train_rows),
            test_signals=survey.tested,
            classes=len(survey.training_sizes),
            channels=survey.channels,
            length=survey.steps,
            split=survey.how,
            is_split_fixed=survey.is_split_fixed,
            units=survey.units,
            folds=len(self.folds(seed, folds, enough)),
            folds_made=len(self.all_folds(seed, folds)),
            seed=seed,
        )

    def settings(self, values: dict[str, Any], **further: Any) -> Settings:
        """Return a model's ``Settings`` for this trial: ``values``, overridden by ``further``."""
        return for_data(
            Settings(**values | further | {"trial": self.number}), self.pool.description
        )

    def preparation(self, values: dict[str, Any]) -> Preparation:
        """Return the preparation of a model with these settings, fitted to the training signals."""
        return Preparation.fit(self.train, parts_of(self.settings(values)).preparation_settings())

    def encoder(self, settings: Settings) -> Encoder:
        """Return an encoder that is fitted to the training signals, with its reservoir drawn."""
        return Encoder.fit(settings, self.train)

    def outcomes(self, columns: Row) -> Outcomes:
        """Return empty result tables for the test signals. Each row will start with ``columns``."""
        truth, units = self.pool.classes[self.test_rows], self.units[self.test_rows]
        row, training_units = columns | {"trial": self.number}, self.units[self.train_rows]
        return Outcomes(row, truth, self.pool.names, units, training_units)
