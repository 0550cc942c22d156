"""The default recipe for signals: a bank of ring reservoirs and a ridge readout."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.data.preparation import Preparation
from rescore.data.signals import Batch
from rescore.kernels.threads import map_parts
from rescore.readouts.tuned_ridge import TunedRidge
from rescore.reservoirs.bank import RingBank

RINGS = 192


@dataclass(frozen=True)
class BankRecipe:
    preparation: Preparation
    bank: RingBank
    readout: TunedRidge

    @classmethod
    def fit(cls, signals: Batch, classes: np.ndarray, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        preparation = Preparation.fit(signals, "standard")
        prepared = preparation.apply(signals)
        bank = RingBank.random(prepared[rng.permutation(len(signals))[:64]], RINGS, rng)
        parts = map_parts(lambda part: bank.summaries(prepared[part]), len(signals), 32)
        return cls(preparation, bank, TunedRidge.fit(np.concatenate(parts), classes))

    def scores(self, signals: Batch) -> np.ndarray:
        def score(part: slice) -> np.ndarray:
            return self.readout.scores(self.bank.summaries(self.preparation.apply(signals[part])))

        return np.concatenate(map_parts(score, len(signals), 32))
