"""The readout that is usual for a device: one ridge regression on all of a signal's features."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.features.encoded import Vectors
from rescore.readouts.base import READOUTS
from rescore.readouts.tuned_ridge import TunedRidge, TunedRidgeSettings

_SHRINKAGE = 0.1  # added to the variances within the classes, as a share of their mean


@dataclass(frozen=True, kw_only=True)
class OrdinaryRidgeSettings(TunedRidgeSettings):
    """A device's states are strongly correlated, so far smaller penalties are tried."""

    penalties: tuple[float, ...] = tuple(np.logspace(-7, 1, 17).tolist())


@READOUTS.add("ordinary_ridge", OrdinaryRidgeSettings)
class OrdinaryRidge(TunedRidge):
    """One ridge regression on the whole vector, where the paper has one for each time."""


@READOUTS.add("discriminant", OrdinaryRidgeSettings)
class Discriminant(TunedRidge):
    """Linear discriminant analysis of the ordinary ridge's leave-one-out scores.

    Where the classes are levels of one quantity, regression alone never picks the middle ones.
    """

    @classmethod
    def fit(
        cls,
        vectors: Vectors,
        classes: np.ndarray,
        settings: TunedRidgeSettings,
        rng: np.random.Generator,
    ) -> Self:
        ridge = super().fit(vectors, classes, settings, rng)
        assert ridge.held_out is not None
        rows, scores = ridge.held_out
        members = np.eye(scores.shape[1])[classes[rows]]
        centres = members.T @ scores / np.maximum(members.sum(axis=0), 1)[:, None]
        scatter = np.cov(scores - members @ centres, rowvar=False)
        scatter += (_SHRINKAGE * scatter.diagonal().mean() + 1e-12) * np.eye(len(scatter))
        mixing = np.linalg.solve(scatter, centres.T).T
        shifts = -(mixing * centres).sum(axis=1) / 2
        # The leave-one-out scores have now been trained on, so they are not passed on.
        return cls(mixing @ ridge.weights, mixing @ ridge.intercepts + shifts)
