"""The interface of every readout, the registry of them, and how scores become decisions."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from rescore.features.base import Norm
from rescore.features.encoded import Vectors
from rescore.readouts.weighting import CLASS_WEIGHTS, ClassWeight
from rescore.support.errors import InputError
from rescore.support.registry import Registry
from rescore.support.settings import PartSettings, setting


@dataclass(frozen=True, kw_only=True)
class ReadoutSettings(PartSettings):
    """The setting that every readout has. A readout with further settings subclasses this."""

    class_weight: ClassWeight = setting(
        None,
        CLASS_WEIGHTS,
        "With balanced, rare classes count as much as common ones; ridge also takes a weight for "
        "each label.",
    )

    def without_effect(self) -> set[str]:
        # The model balances any readout's scores, but weights by label are up to the readout.
        return {"class_weight"} if isinstance(self.class_weight, dict) else set()


@dataclass(frozen=True, kw_only=True)
class WeightedReadoutSettings(ReadoutSettings):
    """The settings of a readout that can give each class a weight of its own in training."""

    def without_effect(self) -> set[str]:
        return set()


@dataclass(frozen=True, kw_only=True)
class ReadoutGrid:
    """The values that a study tries for the readouts of the paper's two algorithms.

    Ridge on states tries ``lambdas``, and the class subspaces try ``ranks`` and ``norms``. All
    ranks share one computation, so only ``timed_rank`` is also scored alone and timed.
    """

    lambdas: Sequence[float] = ()
    ranks: Sequence[int] = ()
    norms: Sequence[Norm] = ()
    timed_rank: int | None = None


class Tried(NamedTuple):
    """A readout's test scores for one combination of hyperparameters from a ``ReadoutGrid``."""

    choice: dict[str, float | str]  # the values of the settings at that point
    scores: np.ndarray  # (test signals, classes)
    seconds: float | None  # the CPU time that scoring took, if it was timed


Own = TypeVar("Own", bound=ReadoutSettings)


class Readout(ABC, Generic[Own]):
    """Gives each feature vector one score per class. The class with the highest score wins.

    A subclass is a frozen dataclass that defines ``fit`` and ``scores``. Its fields are what a
    model file stores. Classes are numbered from 0.
    """

    # Whether the readout reads the reservoir's states one time step at a time, in place of one
    # vector per signal. It is then always given an ``Encoded``, and never an array.
    streams_states: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def fit(
        cls, vectors: Vectors, classes: np.ndarray, settings: Own, rng: np.random.Generator
    ) -> Self:
        """Learn from the training signals' vectors and the number of each signal's class.

        ``np.asarray(vectors)`` is the (signals, features) array. If that may be too large for
        memory, ``np.asarray(vectors[rows])`` gives some of its rows.
        """

    @abstractmethod
    def scores(self, vectors: Vectors) -> np.ndarray:
        """Return a (signals, classes) array, in which a higher score means a better match."""

    def with_class(self, vectors: Vectors, place: int) -> Self:
        """Return a readout that also knows the class of these vectors, as class ``place``."""
        raise InputError(
            "This model's readout learns all classes at once, as ridge does, so it cannot add one. "
            "Fit anew, or fit with the readout 'subspace'."
        )

    def left_out_scores(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Return some training rows and their leave-one-out scores, if these need no new fit."""
        return None

    @classmethod
    def try_grid(
        cls,
        train: Vectors,
        classes: np.ndarray,
        test: Vectors,
        settings: Own,
        grid: ReadoutGrid,
        rng: np.random.Generator,
    ) -> Iterator[Tried]:
        """Fit on ``train`` and score ``test`` at each point of a grid, or once if none applies."""
        readout = cls.fit(train, classes, settings, rng)
        yield Tried({}, *timed(readout.scores, test))


def timed(score: Callable[[Vectors], np.ndarray], vectors: Vectors) -> tuple[np.ndarray, float]:
    """Return the scores of the vectors, and the CPU seconds that they took."""
    started = time.process_time()
    return score(vectors), time.process_time() - started


READOUTS: Registry[Readout] = Registry("rescore.readouts")


def settle_ties(scores: np.ndarray) -> np.ndarray:
    """Return the scores, with any that is within rounding of a signal's best raised to that best.

    A matrix product rounds a signal differently in another batch, and that must not decide
    between tied classes.
    """
    best = scores.max(axis=1, keepdims=True)
    return np.where(best - scores <= 1e-13 * np.maximum(np.abs(best), 1), best, scores)


def decide(scores: np.ndarray) -> np.ndarray:
    """Return the number of each signal's best class. Of tied classes, the first wins."""
    return settle_ties(scores).argmax(axis=1)


def accuracy(scores: np.ndarray, classes: np.ndarray) -> float:
    """Return the share of the signals whose best class is their true class."""
    return float(np.mean(decide(scores) == classes))
