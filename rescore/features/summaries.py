"""The pooled features of a reservoir that pools as it runs, and never shows its states."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rescore.features.base import Features


@dataclass(frozen=True, kw_only=True)
class Summaries(Features):
    omega_step: int = field(default=1, init=False)

    def of_pass(self, reservoir: Any, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        return reservoir.summaries(signals)
