"""The readout that is usual for a device: one ridge regression on all of a signal's features."""

from dataclasses import dataclass

import numpy as np

from rescore.readouts.base import READOUTS
from rescore.readouts.tuned_ridge import TunedRidge, TunedRidgeSettings


@dataclass(frozen=True, kw_only=True)
class OrdinaryRidgeSettings(TunedRidgeSettings):
    """A device's states are strongly correlated, so far smaller penalties are tried."""

    penalties: tuple[float, ...] = tuple(np.logspace(-7, 1, 17).tolist())


@READOUTS.add("ordinary_ridge", OrdinaryRidgeSettings)
class OrdinaryRidge(TunedRidge):
    """One ridge regression on the whole vector, where the paper has one for each time."""
