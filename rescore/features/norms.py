"""The features of Algorithm 2."""

from dataclasses import dataclass

import numpy as np

from rescore.features.base import Features, Norm, norm_profile
from rescore.reservoirs.base import Reservoir


@dataclass(frozen=True, kw_only=True)
class Norms(Features):
    """``|X(t)|`` or its square, for each time in Omega (Eq. 5)."""

    norm: Norm = "plain"

    def of_pass(self, reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        return norm_profile(reservoir.norms(signals, omega), self.norm)
