"""What the reservoir still remembers at the end."""

from dataclasses import dataclass, field

import numpy as np

from rescore.features.base import Features
from rescore.reservoirs.base import Reservoir


@dataclass(frozen=True, kw_only=True)
class Last(Features):
    """The state after the last sample."""

    omega_step: int = field(default=1, init=False)

    def of_pass(self, reservoir: Reservoir, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        return reservoir.states(signals, omega[-1:])[:, 0]
