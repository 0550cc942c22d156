"""Features that are the norm of the reservoir's state over time, as in the paper's Algorithm 2."""

from dataclasses import dataclass

import numpy as np

from rescore.features.base import FEATURES, SquarableFeatures, norm_profile
from rescore.reservoirs.base import Reservoir


@FEATURES.add("norms")
@dataclass(frozen=True, kw_only=True)
class Norms(SquarableFeatures):
    """Uses the Euclidean norm of the reservoir's state, at each time that it is read."""

    def of_pass(self, reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        return norm_profile(reservoir.norms(signals, omega), self.norm)
