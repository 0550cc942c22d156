"""One trial of a study: the signals of a data set, split for training, validation and test."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rescore.analysis.facts import Design
from rescore.data.leaks import Related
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
    related: Related  # of the data set's first source, so that its recordings share the folds

    @classmethod
    def draw(cls, pool: Pool, number: int, split: dict[str, Any]) -> Self:
        """Split the signals for one trial. ``split`` holds the seed and the training set's size."""
        related = pool.related._asdict()
        rows = split_rows(pool.classes, pool.given, trial=number, **split, **related)
        units, _ = independent_units(len(pool.classes), **related)
        return cls(pool, number, *rows, units, pool.related)

    def save(self, path: str, survey: Survey) -> None:
        """Write the split and the data's sizes to a file. The signals are stored elsewhere."""
        rows = [self.number, self.train_rows, self.test_rows, self.units]
        archive.save(path, rows=rows, related=self.related, survey=asdict(survey))

    @classmethod
    def load(cls, pool: str, split: str) -> Self:
        """Read a trial from two files: ``pool`` with the signals, and ``split`` from ``save``."""
        stored = archive.load(split)
        number, train_rows, test_rows, units = stored["rows"]
        related = Related(*stored["related"])
        return cls(archive.load_one(pool, Pool), number, train_rows, test_rows, units, related)

    @cached_property
    def train(self) -> Batch:
        return self.pool.signals(self.train_rows)

    @cached_property
    def test(self) -> Batch:
        return self.pool.signals(self.test_rows)

    @property
    def classes(self) -> np.ndarray:
        """The class of each training signal."""
        return self.pool.classes[self.train_rows]

    @property
    def related_in_training(self) -> dict[str, Any]:
        """The groups, spans and copies of the training signals."""
        every = self.related._asdict().items()
        return {name: None if x is None else x[self.train_rows] for name, x in every}

    def labels(self, rows: np.ndarray) -> np.ndarray:
        """Return the labels of the signals at the indices ``rows``, as the data spelt them."""
        return np.array(self.pool.names)[self.pool.classes[rows]]

    def without_test_signals(self) -> Self:
        """Return this trial with only its training signals, for work that must not see the rest."""
        rows, related = self.train_rows, self.related_in_training
        samples, lengths = np.concatenate(self.train), self.pool.lengths[rows]
        pool = replace(self.pool, samples=samples, lengths=lengths, classes=self.classes, **related)
        every = np.arange(len(rows))
        return type(self)(pool, self.number, every, every[:0], self.units[rows], pool.related)

    def survey(self, preparation: dict[str, Any], split: dict[str, Any]) -> Survey:
        """Return the sizes of the trial's data, after the preprocessing in ``preparation``."""
        pool, sizes = self.pool, np.bincount(self.classes).tolist()
        if len(sizes) < 2 or not len(self.test_rows):
            raise InputError("A study needs two classes, and a signal left over to test.")
        prepared = self.preparation(preparation | {"reservoir": "none"})
        lengths = np.unique(pool.lengths).tolist()
        return Survey(
            class_sizes=np.bincount(pool.classes).tolist(),
            training_sizes=sizes,
            steps=prepared.steps,
            channels=len(prepared.offset),
            length=lengths[0] if len(lengths) == 1 else None,
            is_split_fixed=pool.keeps_split(split),
        )

    def folds(self, seed: int, folds: int, enough: float = np.inf) -> list[Fold]:
        """Return the fewest cross-validation folds that hold out ``enough`` signals, or all."""
        every = fold_rows(self.classes, folds, seed, **self.related_in_training)
        held_out = np.cumsum([len(held) for _, held in every])
        return every[: np.searchsorted(held_out, enough) + 1]

    def design(self, survey: Survey, seed: int, folds: int, enough: int) -> Design:
        """Return the data's sizes and how it was split and validated, for the study's summary."""
        related = self.related._asdict()
        return Design(
            training_signals=len(self.train_rows),
            test_signals=len(self.test_rows),
            classes=len(survey.training_sizes),
            channels=survey.channels,
            length=survey.steps,
            split="as the data came" if survey.is_split_fixed else how_split(**related),
            is_split_fixed=survey.is_split_fixed,
            units=independent_units(len(self.pool.classes), **related)[1],
            folds=len(self.folds(seed, folds, enough)),
            folds_made=len(self.folds(seed, folds)),
            seed=seed,
        )

    def settings(self, values: dict[str, Any], **further: Any) -> Settings:
        """Return a model's ``Settings`` for this trial: ``values``, overridden by ``further``."""
        settings = Settings(**values | further | {"trial": self.number})
        return for_data(settings, self.pool.description)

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
