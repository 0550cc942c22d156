"""The features of Algorithm 1, which streams them, and of the raw baseline."""

from dataclasses import dataclass

import numpy as np

from rescore.features.base import Features, Norm, norm_profile
from rescore.reservoirs.base import Reservoir


@dataclass(frozen=True, kw_only=True)
class States(Features):
    """``X(t)`` for each time in Omega. As a vector they stand in a row, plain or squared."""

    norm: Norm = "plain"

    def of_pass(self, reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        return norm_profile(reservoir.states(signals, omega).reshape(len(signals), -1), self.norm)
