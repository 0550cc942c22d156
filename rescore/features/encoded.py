"""The features of a set of signals, computed only when a readout asks for them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rescore.data.preparation import Prepared, Selection
from rescore.features.base import Features
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import BaseReservoir
from rescore.support.memory import require_memory
from rescore.support.threads import map_parts

_MEMORY_ADVICE = "Raise `omega_step`, or choose smaller `features`, such as 'pooled'."


@dataclass(frozen=True)
class Encoded:
    """Signals together with the reservoir and the features that turn them into vectors.

    Indexing selects signals, and ``np.asarray`` computes their (signals, features) array. A readout
    can so work through more signals than would fit in memory at once.
    """

    signals: Prepared
    reservoir: BaseReservoir
    features: Features

    def __len__(self) -> int:
        return len(self.signals)

    def __getitem__(self, selection: Selection) -> Self:
        return replace(self, signals=self.signals[selection])

    def __array__(self, *_: object, **__: object) -> np.ndarray:
        size = self.signals.at_once(self.reservoir.signals_per_part)
        first = self._vectors(slice(size))
        if len(self) <= size:
            return first
        require_memory("Features", (len(self), first.shape[1]), _MEMORY_ADVICE)
        vectors = np.empty((len(self), first.shape[1]), first.dtype)
        vectors[:size] = first

        def fill(batch: slice) -> None:
            rows = slice(size + batch.start, size + batch.stop)
            vectors[rows] = self._vectors(rows)

        map_parts(fill, len(self) - size, size, self.reservoir.is_thread_safe)
        return vectors

    def stream(self) -> Iterator[np.ndarray]:
        """Yield the reservoir's (nodes, signals) state at each time step that the features use."""
        assert isinstance(self.reservoir, Reservoir)
        return self.features.stream(self.reservoir, np.asarray(self.signals))

    def weighted_sum(self, weights: np.ndarray) -> np.ndarray:
        """Return each signal's sum of ``weights[t] @ state(t)``, as (signals, outputs)."""
        assert isinstance(self.reservoir, Reservoir)
        return self.features.weighted_sum(self.reservoir, weights, np.asarray(self.signals))

    def _vectors(self, rows: slice) -> np.ndarray:
        return self.features.vectors(self.reservoir, np.asarray(self.signals[rows]))


# The feature vectors of some signals, whether they were computed already or not.
Vectors = np.ndarray | Encoded
