"""Lagged inputs, their products and a network that reads them, as one reservoir."""

import functools
import itertools
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.esn import EchoStateNetwork
from rescore.support.settings import Shape

_SETTLING_STEPS = 100


@dataclass(eq=False)
class Lagged(Reservoir):
    """A delay line, of which a readout sees the *window*: the inputs of ``lags`` steps ago.

    The readout may also see one of three things: the state of a ``network`` that the window drives,
    the products of up to ``degree`` of the window's projections on some ``axes``, or the sines of
    those projections plus ``phases``. The hidden state is the whole delay line, newest input first,
    followed by the network's state.
    """

    channels: int = 1
    lags: tuple[int, ...] = (0,)
    network: EchoStateNetwork | None = None
    axes: Annotated[np.ndarray, Shape("_ _")] | None = None
    degree: int = 1
    groups: int = 1  # Axis n is in group n % groups, and is multiplied only within that.
    phases: Annotated[np.ndarray, Shape("_")] | None = None

    def __post_init__(self) -> None:
        self._line = (max(self.lags) + 1) * self.channels
        self._window = (np.c_[list(self.lags)] * self.channels + np.arange(self.channels)).ravel()
        hidden = self.network.nodes if self.network else 0
        self.state_size = self._line + hidden
        self.nodes = self.observe(np.zeros((1, self.state_size))).shape[1]

    def step(self, state: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        following = np.empty_like(state)
        following[:, : self.channels] = inputs
        following[:, self.channels : self._line] = state[:, : self._line - self.channels]
        if self.network:
            window = following[:, self._window]
            following[:, self._line :] = self.network.step(state[:, self._line :], window)
        return following

    def observe(self, state: np.ndarray) -> np.ndarray:
        return self._features(state[:, self._window], state[:, self._line :])

    def _features(self, window: np.ndarray, network_states: np.ndarray) -> np.ndarray:
        if self.axes is None:
            return np.concatenate([window, network_states], axis=1)
        if self.phases is not None:  # NumPy's tangent is five times as fast as its sine.
            halves = np.tan((window @ self.axes + self.phases) / 2)
            return np.concatenate([window, 2 * halves / (1 + halves * halves)], axis=1)
        factors = (self.axes.T @ window.T).reshape(-1, self.groups * len(window))
        products = [factors]
        for earlier, last in _products(len(factors), self.degree):
            products.append(products[-1][earlier] * factors[last])
        return np.vstack([window.T, *(x.reshape(-1, len(window)) for x in products[1:])]).T

    def _run_sequence(
        self, inputs: np.ndarray, initial: ArrayLike | None, states: np.ndarray
    ) -> np.ndarray:
        span = max(self.lags) + 1
        if initial is None:  # as if the first input had always been there
            before = np.tile(inputs[0], (span, 1))
            steady = np.tile(inputs[0], (_SETTLING_STEPS, len(self.lags)))
            final = self.network.run(steady)[1] if self.network else None
        else:
            line, final = np.split(np.asarray(initial), [self._line])
            before = line.reshape(span, -1)[::-1]
        samples = np.vstack([before, inputs])
        rows = np.arange(span, len(samples))[:, None] - self.lags
        window = samples[rows].reshape(len(inputs), -1)
        empty = window[:, :0], np.empty(0)
        hidden, final = self.network.run(window, final) if self.network else empty
        states[:] = self._features(window, hidden)
        return np.concatenate([samples[: -span - 1 : -1].ravel(), final])


@functools.cache
def _products(factors: int, degree: int) -> list[np.ndarray]:
    """For each degree from 2, say which lower product times which factor gives each product."""
    steps = []
    lower: dict[tuple[int, ...], int] = {(factor,): factor for factor in range(factors)}
    for order in range(2, degree + 1):
        terms = list(itertools.combinations_with_replacement(range(factors), order))
        steps.append(np.array([(lower[term[:-1]], term[-1]) for term in terms]).T)
        lower = {term: position for position, term in enumerate(terms)}
    return steps
