"""Algorithm 1's readout: trained output weights, one matrix for each time in Omega."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lapack

from rescore.kernels.runtime import WIDTH
from rescore.kernels.threads import map_parts
from rescore.reservoirs.kinds import StateSource


@dataclass(frozen=True)
class RidgeReadout:
    """``D = sum_t omega_t W_out(t) X(t)`` (Eq. 4). ``weights`` is (times, classes, nodes).

    States arrive one time at a time, each (nodes, signals), so they are never all in memory.
    """

    weights: np.ndarray

    @classmethod
    def fit_each(
        cls,
        states: Iterable[np.ndarray],
        classes: np.ndarray,
        lambdas: Sequence[float],
        time_weights: Sequence[float] | None = None,
    ) -> list[Self]:
        """One readout per lambda, from one pass over the states. Classes are numbered from 0."""
        indicators = (classes[:, None] == np.arange(classes.max() + 1)).astype(float)
        weights = np.stack([output_weights(state, indicators, lambdas) for state in states], axis=1)
        if time_weights is not None:
            weights *= np.reshape(time_weights, (-1, 1, 1))
        return [cls(per_time) for per_time in weights]

    def scores(self, states: Iterable[np.ndarray]) -> np.ndarray:
        """The vectors D, (signals, classes)."""
        products = (weights @ state for weights, state in zip(self.weights, states, strict=True))
        return np.transpose(sum(products, np.zeros(())))

    def drive_and_score(
        self, reservoir: StateSource, signals: np.ndarray, omega: np.ndarray | None = None
    ) -> np.ndarray:
        """``scores`` of the signals' states, taken in parts whose state stays in the cache."""

        def score(part: slice) -> np.ndarray:
            return self.scores(reservoir.stream(signals[part], omega))

        size = WIDTH * max(1, 2048 // reservoir.nodes)
        return np.concatenate(map_parts(score, len(signals), size))


def output_weights(
    state: np.ndarray, indicators: np.ndarray, lambdas: Sequence[float]
) -> list[np.ndarray]:
    """Eq. 3, ``argmin |indicators - (W state)'|^2 + lambda |W|_F^2``, for each lambda."""
    is_dual = state.shape[1] < len(state)  # fewer signals than nodes: solve for the signals
    gram = state.T @ state if is_dual else state @ state.T
    target = indicators if is_dual else state @ indicators
    # A lambda that is lost in the rounding of the Gram matrix regularises nothing.
    noise = np.finfo(float).eps * gram.diagonal().max()
    solutions = []
    for ridge_lambda in lambdas:
        shifted = gram.copy()
        shifted.flat[:: len(gram) + 1] += ridge_lambda
        _, solution, failed = lapack.dposv(shifted.T, target, lower=True, overwrite_a=True)
        if failed or ridge_lambda <= noise:
            solutions.append(_weights_by_svd(state, indicators, ridge_lambda))
        else:
            solutions.append((state @ solution if is_dual else solution).T)
    return solutions


def _weights_by_svd(state: np.ndarray, indicators: np.ndarray, ridge_lambda: float) -> np.ndarray:
    left, values, right = np.linalg.svd(state, full_matrices=False)
    kept = values > values[0] * max(state.shape) * np.finfo(float).eps
    gains = values[kept] / (values[kept] ** 2 + ridge_lambda)
    return ((left[:, kept] * gains) @ (right[kept] @ indicators)).T
