"""The paper's two algorithms, each as a whole classifier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.data.preparation import Preparation
from rescore.data.signals import Batch
from rescore.readouts.ranks import largest_rank
from rescore.readouts.ridge import output_weights
from rescore.readouts.subspace import Norm, SubspaceReadout, norm_profile
from rescore.reservoirs.kinds import StateSource


@dataclass(frozen=True)
class RidgeRecipe:
    """Algorithm 1."""

    preparation: Preparation
    reservoir: StateSource
    weights: np.ndarray

    @classmethod
    def fit(
        cls,
        signals: Batch,
        classes: np.ndarray,
        preparation: Preparation,
        reservoir: StateSource,
        ridge_lambda: float,
    ) -> Self:
        states = reservoir.stream(preparation.apply(signals))
        return cls(preparation, reservoir, *output_weights(states, classes, [ridge_lambda]))

    def scores(self, signals: Batch) -> np.ndarray:
        return self.reservoir.weighted_sum(self.weights, self.preparation.apply(signals))


@dataclass(frozen=True)
class SubspaceRecipe:
    """Algorithm 2."""

    preparation: Preparation
    reservoir: StateSource
    norm: Norm
    readout: SubspaceReadout

    @classmethod
    def fit(
        cls,
        signals: Batch,
        classes: np.ndarray,
        preparation: Preparation,
        reservoir: StateSource,
        norm: Norm,
        rank: int,
    ) -> Self:
        vectors = norm_profile(reservoir.norms(preparation.apply(signals)), norm)
        rank = min(rank, largest_rank(np.bincount(classes).min(), preparation.steps))
        return cls(preparation, reservoir, norm, SubspaceReadout.fit(vectors, classes, rank))

    def scores(self, signals: Batch) -> np.ndarray:
        norms = self.reservoir.norms(self.preparation.apply(signals))
        return self.readout.scores(norm_profile(norms, self.norm))
