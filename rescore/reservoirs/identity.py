"""A stand-in for a reservoir, for raw input or for states that were recorded from a device."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import RESERVOIRS
from rescore.support.settings import PartSettings


@RESERVOIRS.add("none")
@RESERVOIRS.add("recorded")
@dataclass
class Identity(Reservoir):
    """A reservoir without memory, whose state is its current sample. Each channel is one node."""

    nodes: int
    is_thread_safe = True

    def __post_init__(self) -> None:
        self.channels = self.nodes

    @classmethod
    def from_settings(cls, settings: PartSettings, channels: int, rng: np.random.Generator) -> Self:
        return cls(channels)

    def step(self, state: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        return inputs

    def _run_sequence(
        self, inputs: np.ndarray, initial: ArrayLike | None, states: np.ndarray
    ) -> np.ndarray:
        start = self._checked_initial(initial)
        states[:] = inputs
        return inputs[-1].copy() if len(inputs) else start

    def _stream(self, signals: np.ndarray, times: np.ndarray) -> Iterator[np.ndarray]:
        return (signals[:, time].T for time in times)

    def _states(self, signals: np.ndarray, times: np.ndarray, out: np.ndarray) -> np.ndarray:
        # The times have been checked, and NumPy's default mode would fill a copy of `out` first.
        return signals.take(times, axis=1, out=out, mode="clip")

    def _norms(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        return np.sqrt(np.einsum("stn,stn->st", signals, signals)).take(times, axis=1)
