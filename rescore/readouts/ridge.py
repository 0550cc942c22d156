"""Algorithm 1's readout: trained output weights, one matrix for each time in Omega."""

from collections.abc import Iterable, Sequence

import numpy as np

_EPSILON = np.finfo(float).eps


def output_weights(
    states: Iterable[np.ndarray],
    classes: np.ndarray,
    lambdas: Sequence[float],
    time_weights: Sequence[float] | None = None,
) -> np.ndarray:
    """``omega_t W_out(t)`` for each lambda, as (lambdas, times, classes, nodes).

    States arrive one time at a time, each (nodes, signals), so they are never all in memory.
    Classes are numbered from 0. A reservoir's ``weighted_sum`` with these weights is Eq. 4.
    """
    indicators = (classes[:, None] == np.arange(classes.max() + 1)).astype(float)
    starts = np.flatnonzero(np.diff(classes, prepend=-1))

    def class_sums(state: np.ndarray) -> np.ndarray:
        if len(starts) > indicators.shape[1]:
            return state @ indicators
        # With each class in one run, adding up the runs is four times as fast.
        return np.add.reduceat(state, starts, axis=1) @ indicators[starts]

    weights = np.stack([_solve(x, indicators, class_sums(x), lambdas) for x in states], axis=1)
    if time_weights is not None:
        weights *= np.reshape(time_weights, (-1, 1, 1))
    return weights


def _solve(
    state: np.ndarray, indicators: np.ndarray, class_sums: np.ndarray, lambdas: Sequence[float]
) -> list[np.ndarray]:
    """Eq. 3, ``argmin |indicators - (W state)'|^2 + lambda |W|_F^2``, for each lambda."""
    is_dual = state.shape[1] < len(state)  # fewer signals than nodes: solve for the signals
    gram = state.T @ state if is_dual else state @ state.T
    target = indicators if is_dual else class_sums
    diagonal = gram.diagonal().copy()
    # A lambda that is lost in the rounding of the Gram matrix regularises nothing.
    noise = 2 * np.sqrt(len(gram)) * _EPSILON * diagonal.max()
    solutions = []
    for ridge_lambda in lambdas:
        if ridge_lambda <= noise:
            solutions.append(_solve_by_svd(state, indicators, ridge_lambda))
        else:
            np.fill_diagonal(gram, diagonal + ridge_lambda)
            solution = np.linalg.solve(gram.T, target)  # the transpose is in LAPACK's order
            solutions.append((state @ solution if is_dual else solution).T)
    return solutions


def _solve_by_svd(state: np.ndarray, indicators: np.ndarray, ridge_lambda: float) -> np.ndarray:
    left, values, right = np.linalg.svd(state, full_matrices=False)
    kept = values > values[0] * max(state.shape) * _EPSILON
    gains = values[kept] / (values[kept] ** 2 + ridge_lambda)
    return ((left[:, kept] * gains) @ (right[kept] @ indicators)).T
