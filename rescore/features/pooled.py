"""Features that summarise each reservoir node over time, whenever in a signal an event occurs."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from rescore.features.base import FEATURES, Features
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import PoolingReservoir

Statistic = Literal["mean", "deviation", "lowest", "highest", "change"]


@FEATURES.add("pooled")
@dataclass(frozen=True, kw_only=True)
class Pooled(Features[Reservoir]):
    """Uses five statistics of each reservoir node over time as a signal's features.

    They are the node's mean, standard deviation, lowest value, highest value, and mean absolute
    change from one reading of the state to the next.
    """

    statistics: tuple[Statistic, ...] = get_args(Statistic)

    def of_pass(self, reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        states = reservoir.stream(signals, omega)
        # Sums are taken about the first state, or a large offset would round the deviation away.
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


@FEATURES.add("summaries")
@dataclass(frozen=True, kw_only=True)
class Summaries(Features[PoolingReservoir]):
    """What "pooled" means for a bank or the image sweep, which pool their states as they run."""

    omega_step: int = field(default=1, init=False)  # not a setting of these features

    def of_pass(
        self, reservoir: PoolingReservoir, signals: np.ndarray, omega: np.ndarray
    ) -> np.ndarray:
        return reservoir.summaries(signals)
