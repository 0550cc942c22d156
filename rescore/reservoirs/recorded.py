"""States that were recorded from a physical reservoir."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class RecordedStates:
    """Stands in for a reservoir whose "signals", (signals, time, nodes), are its states."""

    nodes: int

    def norms(self, signals: np.ndarray, omega: np.ndarray | None = None) -> np.ndarray:
        norms = np.sqrt(np.einsum("stn,stn->st", signals, signals))
        return norms if omega is None else norms[:, omega]

    def weighted_sum(
        self, weights: np.ndarray, signals: np.ndarray, omega: np.ndarray | None = None
    ) -> np.ndarray:
        return np.tensordot(
            signals if omega is None else signals[:, omega], weights, ([1, 2], [0, 2])
        )

    def stream(self, signals: np.ndarray, omega: np.ndarray | None = None) -> Iterator[np.ndarray]:
        for time in range(signals.shape[1]) if omega is None else omega:
            yield signals[:, time].T
