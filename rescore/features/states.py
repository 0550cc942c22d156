"""The features of the paper's Algorithms 1 and 2: the reservoir's states, and their norms."""

from dataclasses import dataclass

import numpy as np

from rescore.features.base import FEATURES, SquarableFeatures, norm_profile
from rescore.reservoirs.base import Reservoir


@FEATURES.add("states")
@dataclass(frozen=True, kw_only=True)
class States(SquarableFeatures):
    """Uses the reservoir's whole state at each time it is read, concatenated, as the features."""

    def of_pass(self, reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        return norm_profile(reservoir.states(signals, omega).reshape(len(signals), -1), self.norm)


@FEATURES.add("norms")
@dataclass(frozen=True, kw_only=True)
class Norms(SquarableFeatures):
    """Uses the Euclidean norm of the reservoir's state, at each time that it is read."""

    def of_pass(self, reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        return norm_profile(reservoir.norms(signals, omega), self.norm)
