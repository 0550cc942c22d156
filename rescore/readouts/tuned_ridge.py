"""A ridge classifier that picks its own penalty."""

from dataclasses import dataclass
from typing import Self

import numpy as np

PENALTIES = np.logspace(-3, 1, 9)


@dataclass(frozen=True)
class TunedRidge:
    weights: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, classes: np.ndarray) -> Self:
        targets = np.eye(classes.max() + 1)[classes]
        mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
        scaled = (features - mean) / spread
        energies, vectors = np.linalg.eigh(scaled @ scaled.T + 100 * len(mean))
        inverses = 1 / (energies + PENALTIES[:, None] * len(mean))
        rotated = vectors.T @ (targets - targets.mean(axis=0))
        duals = vectors @ (inverses[..., None] * rotated)
        errors = np.square(duals / (inverses @ np.square(vectors).T)[..., None]).sum(axis=(1, 2))
        weights = scaled.T @ duals[errors.argmin()] / spread[:, None]
        return cls(weights, targets.mean(axis=0) - mean @ weights)

    def scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights + self.intercepts
