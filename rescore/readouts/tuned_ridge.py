"""A ridge classifier on standardised features that picks its own penalty."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh

# In units of a standardised feature vector's mean squared length.
PENALTIES = np.logspace(-2.5, 1, 8)
# Added to each deviation, lest a feature that barely moved in training swamp the rest later.
# It suits features that lie in [0, 1].
SPREAD_FLOOR = 0.01


@dataclass(frozen=True)
class TunedRidge:
    """Least squares onto class indicators."""

    weights: np.ndarray  # (classes, features)
    intercepts: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, classes: np.ndarray) -> Self:
        """For few signals: a signals-by-signals matrix, and exact leave-one-out errors.

        Overwrites ``features``, which may be too large to copy.
        """
        targets, shares = _centred_indicators(classes)
        mean = features.mean(axis=0)
        features -= mean
        spread = np.sqrt(np.einsum("sf,sf->f", features, features) / len(classes)) + SPREAD_FLOOR
        features /= spread
        energies, directions = _spectrum(features @ features.T)
        loadings = directions.T @ targets

        def left_out_error(kept: np.ndarray) -> float:
            leverage = 1 / len(classes) + np.einsum("sc,sc,c->s", directions, directions, kept)
            residuals = targets - directions @ (kept[:, None] * loadings)
            # A score that overshoots its target is no mistake.
            shortfalls = np.square(np.maximum(np.sign(targets) * residuals, 0)).sum(axis=1)
            return np.sum(shortfalls / np.maximum(1 - leverage, 1e-12) ** 2)

        penalty = _best_penalty(energies, len(classes), left_out_error)
        weights = (loadings.T / (energies + penalty)) @ directions.T @ features / spread
        return cls(weights, shares - weights @ mean)

    @classmethod
    def fit_streamed(cls, blocks: Iterable[np.ndarray], classes: np.ndarray, width: int) -> Self:
        """For many signals: a features-by-features matrix, and generalised cross-validation."""
        targets, shares = _centred_indicators(classes)
        gram, cross = np.zeros((width, width)), np.zeros((width, len(shares)))
        mean, seen = np.zeros(width), 0
        for block in blocks:
            gram += block.T @ block
            cross += block.T @ targets[seen : seen + len(block)]
            mean += block.sum(axis=0) / len(classes)
            seen += len(block)
        gram -= np.outer(seen * mean, mean)
        spread = np.sqrt(np.maximum(gram.diagonal(), 0) / seen) + SPREAD_FLOOR
        gram /= np.outer(spread, spread)
        energies, directions = _spectrum(gram)
        loadings = directions.T @ (cross / spread[:, None])
        explained = np.square(loadings).sum(axis=1) / energies

        def generalised_error(kept: np.ndarray) -> float:
            residual = np.square(targets).sum() - (kept * (2 - kept)) @ explained
            return residual / max(seen - 1 - kept.sum(), 1e-12) ** 2

        penalty = _best_penalty(energies, seen, generalised_error)
        weights = (loadings.T / (energies + penalty)) @ directions.T / spread
        return cls(weights, shares - weights @ mean)

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(signals, classes). One product per signal, so that its batch cannot change a bit."""
        return (self.weights @ features[..., None])[..., 0] + self.intercepts


def _centred_indicators(classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shares = np.bincount(classes) / len(classes)
    return (classes[:, None] == np.arange(len(shares))) - shares, shares


def _spectrum(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues and eigenvectors, in place, less those that only rounding spans."""
    energies, directions = eigh(gram.T, overwrite_a=True, driver="evd")
    first = np.searchsorted(energies, 1e-10 * max(energies[-1], len(gram) / SPREAD_FLOOR))
    return energies[first:], directions[:, first:]


def _best_penalty(energies: np.ndarray, count: int, error: Callable[[np.ndarray], float]) -> float:
    """``error`` is given the share that a penalty keeps of each principal component."""
    penalties = PENALTIES * energies.sum() / count
    return min(penalties, key=lambda penalty: error(energies / (energies + penalty)))
