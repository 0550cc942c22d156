"""The default recipe for signals: a bank of ring reservoirs, and trained output weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.data.preparation import Preparation
from rescore.data.signals import Batch
from rescore.kernels.threads import map_parts
from rescore.readouts.tuned_ridge import TunedRidge
from rescore.reservoirs.bank import RingBank

RINGS = 192
# The summaries of this many signals take 400 MB. More are streamed, through a smaller bank.
MOST_IN_MEMORY = 4000
STREAMED_RINGS = 64
_STREAMED_BLOCK = 2048
_CALIBRATION_SIGNALS = 128
_SIGNALS_PER_PART = 32
_VALUES_AT_ONCE = 2**20


@dataclass(frozen=True)
class BankRecipe:
    """docs/signal-recipe.md gives the method and its accuracy."""

    preparation: Preparation
    bank: RingBank
    readout: TunedRidge

    @classmethod
    def fit(cls, signals: Batch, classes: np.ndarray, seed: int) -> Self:
        """From raw signals and their classes, numbered from 0."""
        rng, count = np.random.default_rng(seed), len(signals)
        preparation = Preparation.fit(signals, "standard")
        chosen = rng.permutation(count)[: _affordable(_CALIBRATION_SIGNALS, preparation)]
        examples = preparation.apply([signals[index] for index in chosen])
        rings = RINGS if count <= MOST_IN_MEMORY else STREAMED_RINGS
        _, steps, channels = examples.shape
        bank = RingBank.random(rings, steps, channels, rng).calibrated(examples, rng)

        def summarise(batch: Batch) -> np.ndarray:
            summaries = np.empty((len(batch), bank.width))

            def fill(part: slice) -> None:
                summaries[part] = bank.summaries(preparation.apply(batch[part]))

            map_parts(fill, len(batch), _affordable(_SIGNALS_PER_PART, preparation))
            return summaries

        if count <= MOST_IN_MEMORY:
            return cls(preparation, bank, TunedRidge.fit(summarise(signals), classes))
        starts = range(0, count, _STREAMED_BLOCK)
        blocks = (summarise(signals[start : start + _STREAMED_BLOCK]) for start in starts)
        return cls(preparation, bank, TunedRidge.fit_streamed(blocks, classes, bank.width))

    def scores(self, signals: Batch) -> np.ndarray:
        """(signals, classes); higher is better."""

        def score(part: slice) -> np.ndarray:
            return self.readout.scores(self.bank.summaries(self.preparation.apply(signals[part])))

        size = _affordable(_SIGNALS_PER_PART, self.preparation)
        return np.concatenate(map_parts(score, len(signals), size))


def _affordable(count: int, preparation: Preparation) -> int:
    """``count`` signals, or fewer if they are huge: the bank's views take many times their size."""
    return min(count, 1 + _VALUES_AT_ONCE // (preparation.steps * len(preparation.offset)))
