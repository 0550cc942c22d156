"""Statistics over time, which do not care when something happens."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from rescore.features.base import Features
from rescore.reservoirs.base import Reservoir

Statistic = Literal["mean", "deviation", "lowest", "highest", "change"]


@dataclass(frozen=True, kw_only=True)
class Pooled(Features):
    """Each node's statistics over Omega. Its ``change`` is the mean of ``|X(t) - X(t - 1)|``."""

    statistics: tuple[Statistic, ...] = get_args(Statistic)

    def of_pass(self, reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        states = reservoir.stream(signals, omega)
        # Sums are taken about the first state, lest a large offset round the deviation away.
        first = next(states).copy()
        previous, total, squares, lowest, highest, change = np.zeros((6, *first.shape))
        for state in states:
            offset = state - first
            total += offset
            squares += offset * offset
            np.minimum(lowest, offset, out=lowest)
            np.maximum(highest, offset, out=highest)
            change += np.abs(offset - previous)
            previous = offset
        mean = total / len(omega)
        found = {
            "mean": first + mean,
            "deviation": np.sqrt(np.maximum(squares / len(omega) - mean * mean, 0)),
            "lowest": first + lowest,
            "highest": first + highest,
            "change": change / max(len(omega) - 1, 1),
        }
        return np.hstack([found[name].T for name in self.statistics])
