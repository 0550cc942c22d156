"""What all features share: Omega, and driving in both directions."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rescore.reservoirs.base import Reservoir

Norm = Literal["squared", "plain"]


def norm_profile(norms: np.ndarray, norm: Norm) -> np.ndarray:
    """The vectors b: Eq. 5 squares the norms, while the paper's abstract and Section 3 do not."""
    return np.square(norms) if norm == "squared" else norms


@dataclass(frozen=True, kw_only=True)
class Features(ABC):
    """Omega is every ``omega_step``-th sample, from the first.

    If ``bidirectional``, the reservoir is driven a second time with the signal reversed, and what
    that pass gives follows what the first gave.
    """

    omega_step: int = 1
    bidirectional: bool = False

    @abstractmethod
    def of_pass(self, reservoir: Any, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        """(signals, width), from prepared signals."""

    def vectors(self, reservoir: Any, signals: np.ndarray) -> np.ndarray:
        each = [self.of_pass(reservoir, *driving) for driving in self._passes(signals)]
        return np.hstack(each) if self.bidirectional else each[0]

    def stream(self, reservoir: Reservoir, signals: np.ndarray) -> Iterator[np.ndarray]:
        """The (nodes, signals) state at each time of each pass."""
        for driving in self._passes(signals):
            yield from reservoir.stream(*driving)

    def weighted_sum(
        self, reservoir: Reservoir, weights: np.ndarray, signals: np.ndarray
    ) -> np.ndarray:
        """Of the states of ``stream``, with (times, rows, nodes) weights."""
        pairs = zip(np.split(weights, 1 + self.bidirectional), self._passes(signals), strict=True)
        return np.sum([reservoir.weighted_sum(own, *driving) for own, driving in pairs], axis=0)

    def omega(self, steps: int) -> np.ndarray:
        return np.arange(0, steps, self.omega_step)

    def _passes(self, signals: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        passes = [signals, signals[:, ::-1]] if self.bidirectional else [signals]
        return [(driving, self.omega(signals.shape[1])) for driving in passes]
