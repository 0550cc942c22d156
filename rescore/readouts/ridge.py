"""The readout of the paper's Algorithm 1, which trains output weights for each time step."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

import numpy as np

from rescore.features.encoded import Encoded, Vectors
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

_EPSILON = np.finfo(float).eps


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
    indicators = (classes[:, None] == np.arange(classes.max() + 1)).astype(float)
    starts = np.flatnonzero(np.diff(classes, prepend=-1))
    if class_weight:
        roots = np.sqrt(signal_weights(classes, class_weight))
        states, indicators = (state * roots for state in states), indicators * roots[:, None]

    def class_sums(state: np.ndarray) -> np.ndarray:
        if len(starts) > indicators.shape[1]:
            return state @ indicators
        # If the signals are sorted by class, adding up each class's stretch is four times as fast.
        return np.add.reduceat(state, starts, axis=1) @ indicators[starts]

    weights = np.stack([_solve(x, indicators, class_sums(x), lambdas) for x in states], axis=1)
    if time_weights is not None:
        weights *= np.resize(time_weights, (weights.shape[1], 1, 1))  # repeats for a 2nd pass
    return weights


def _solve(
    state: np.ndarray, indicators: np.ndarray, class_sums: np.ndarray, lambdas: Sequence[float]
) -> list[np.ndarray]:
    """Return the W that minimises ``|indicators - (W state)'|^2 + lambda |W|^2``, for each lambda.

    This is the paper's Eq. 3. ``indicators`` is 1 at each signal's class and 0 elsewhere, and
    ``class_sums`` is ``state @ indicators``.
    """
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
    """Solve the same regression as ``_solve``, more slowly but accurately for a tiny penalty."""
    left, values, right = np.linalg.svd(state, full_matrices=False)
    kept = values > values[0] * max(state.shape) * _EPSILON
    gains = values[kept] / (values[kept] ** 2 + ridge_lambda)
    return ((left[:, kept] * gains) @ (right[kept] @ indicators)).T
