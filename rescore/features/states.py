"""Features that take the reservoir's states as they are: all of them, their norms, or the last."""

from dataclasses import dataclass, field

import numpy as np

from rescore.features.base import FEATURES, Features, SquarableFeatures, norm_profile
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


@FEATURES.add("last")
@dataclass(frozen=True, kw_only=True)
class Last(Features[Reservoir]):
    """Uses the reservoir's state after a signal's last sample as that signal's features."""

    omega_step: int = field(default=1, init=False)  # not a setting of these features

    def of_pass(self, reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        return reservoir.states(signals, omega[-1:])[:, 0]
