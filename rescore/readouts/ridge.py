"""The readout of the paper's Algorithm 1, which trains output weights for each time step."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided

from rescore.features.encoded import Encoded, Vectors
from rescore.kernels.interface import WIDTH
from rescore.kernels.runtime import aligned_zeros, run_kernel
from rescore.readouts.base import (
    READOUTS,
    Readout,
    ReadoutGrid,
    Tried,
    WeightedReadoutSettings,
    timed,
)
from rescore.readouts.weighting import ClassWeight, signal_weights
from rescore.support.errors import InputError
from rescore.support.settings import Shape, list_of, number, setting
from rescore.support.threads import map_parts

_EPSILON = np.finfo(float).eps
_SIGNALS_AT_ONCE = 256  # few enough that their states stay in the CPU cache


@dataclass(frozen=True, kw_only=True)
class TimeRidgeSettings(WeightedReadoutSettings):
    """The settings of the ridge regressions on the states."""

    ridge_lambda: float = setting(
        1e-4,
        number(at_least=0),
        "The penalty on large output weights when ridge reads the states (the paper's lambda).",
    )
    time_weights: Sequence[float] | None = setting(
        None,
        list_of(number(), "a list of numbers"),
        "When ridge reads the states, how much each reading counts in the vote; by default all "
        "count alike.",
    )


@READOUTS.add("time_ridge", TimeRidgeSettings)
@dataclass(frozen=True)
class TimeRidge(Readout[TimeRidgeSettings]):
    """Fits a ridge regression from the state to the class at each time, and adds up their votes.

    The scores are ``y = sum_t omega_t W_out(t) X(t)`` (the paper's Eq. 4), where ``X(t)`` is the
    state and ``omega_t`` the weight of time t. ``weights[t]`` holds ``omega_t W_out(t)``.
    """

    weights: Annotated[np.ndarray, Shape("_ classes _")]
    streams_states: ClassVar[bool] = True

    @classmethod
    def fit(
        cls,
        vectors: Vectors,
        classes: np.ndarray,
        settings: TimeRidgeSettings,
        rng: np.random.Generator,
    ) -> Self:
        return cls._fit_each(vectors, classes, settings, [settings.ridge_lambda])[0]

    def scores(self, vectors: Vectors) -> np.ndarray:
        assert isinstance(vectors, Encoded)
        return vectors.weighted_sum(self.weights)

    @classmethod
    def try_grid(
        cls,
        train: Vectors,
        classes: np.ndarray,
        test: Vectors,
        settings: TimeRidgeSettings,
        grid: ReadoutGrid,
        rng: np.random.Generator,
    ) -> Iterator[Tried]:
        readouts = cls._fit_each(train, classes, settings, grid.lambdas)
        for ridge_lambda, readout in zip(grid.lambdas, readouts, strict=True):
            yield Tried({"ridge_lambda": ridge_lambda}, *timed(readout.scores, test))

    @classmethod
    def _fit_each(
        cls,
        vectors: Vectors,
        classes: np.ndarray,
        settings: TimeRidgeSettings,
        lambdas: Sequence[float],
    ) -> list[Self]:
        """Return one readout for each penalty, while driving the reservoir only once."""
        assert isinstance(vectors, Encoded)
        time_weights = settings.time_weights
        times = len(vectors.features.omega(vectors.signals.steps))
        if time_weights is not None and len(time_weights) != times:
            raise InputError(
                f"`time_weights` has {len(time_weights)} weights, but the state is read at {times} "
                "times. Give one weight for each."
            )
        states = vectors.stream()
        each = output_weights(states, classes, lambdas, time_weights, settings.class_weight)
        return [cls(weights) for weights in each]


def output_weights(
    states: Iterable[np.ndarray],
    classes: np.ndarray,
    lambdas: Sequence[float],
    time_weights: Sequence[float] | None = None,
    class_weight: ClassWeight = None,
) -> np.ndarray:
    """Return the output weights for each penalty, as a (lambdas, times, classes, nodes) array.

    Each time's weights are already multiplied by that time's entry of ``time_weights``. The states
    arrive one (nodes, signals) array at a time, so they are never all in memory.
    """
    indicators = (np.arange(classes.max() + 1)[:, None] == classes).astype(float)
    if class_weight:
        roots = np.sqrt(signal_weights(classes, class_weight))
        states, indicators = (state * roots for state in states), indicators * roots
    weights = np.stack([_solve(state, indicators, lambdas) for state in states], axis=1)
    if time_weights is not None:
        weights *= np.resize(time_weights, (weights.shape[1], 1, 1))  # repeats for a 2nd pass
    return weights


def _solve(state: np.ndarray, indicators: np.ndarray, lambdas: Sequence[float]) -> list[np.ndarray]:
    """Return the W that minimises ``|indicators - W state|^2 + lambda |W|^2``, for each lambda.

    This is the paper's Eq. 3. ``indicators`` is (classes, signals), with 1 at each signal's class.
    """
    is_dual = state.shape[1] < len(state)  # fewer signals than nodes: solve for the signals
    gram, target = (state.T @ state, indicators) if is_dual else _products(state, indicators)
    diagonal = gram.diagonal().copy()
    # A lambda that is lost in the rounding of the Gram matrix regularises nothing.
    noise = 2 * np.sqrt(len(gram)) * _EPSILON * diagonal.max()
    solutions = []
    for ridge_lambda in lambdas:
        if ridge_lambda <= noise:
            solutions.append(_solve_by_svd(state, indicators, ridge_lambda))
        else:
            np.fill_diagonal(gram, diagonal + ridge_lambda)
            solution = np.linalg.solve(gram.T, target.T)  # The transposes are in LAPACK's order.
            solutions.append((state @ solution if is_dual else solution).T)
    return solutions


def _products(state: np.ndarray, indicators: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return ``state @ state.T`` and ``indicators @ state.T``."""
    nodes, classes, (row, value) = len(state), len(indicators), state.strides
    if value == state.itemsize and row > state[0].nbytes and row % value == 0:
        state = as_strided(state, (nodes, row // value))  # Taking the padding along saves a copy.
    state = np.ascontiguousarray(state)
    gram, sums = (aligned_zeros(rows + 5, -(-nodes // WIDTH) * WIDTH) for rows in (nodes, classes))

    def add(columns: slice) -> None:
        part = columns.start, columns.stop, aligned_zeros(_SIGNALS_AT_ONCE * WIDTH)
        run_kernel("rescore.kernels.loops.gram", state, indicators, *part, gram, sums)

    map_parts(add, nodes, 4 * WIDTH)
    lower = gram[:nodes, :nodes]
    return np.where(np.tri(nodes, dtype=bool), lower, lower.T), sums[:classes, :nodes]


def _solve_by_svd(state: np.ndarray, indicators: np.ndarray, ridge_lambda: float) -> np.ndarray:
    """Solve the same regression as ``_solve``, more slowly but accurately for a tiny penalty."""
    left, values, right = np.linalg.svd(state, full_matrices=False)
    kept = values > values[0] * max(state.shape) * _EPSILON
    gains = values[kept] / (values[kept] ** 2 + ridge_lambda)
    return ((left[:, kept] * gains) @ (right[kept] @ indicators.T)).T
