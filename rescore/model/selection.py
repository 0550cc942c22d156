"""Try a grid of a readout's hyperparameters, on test signals or by cross-validation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rescore.data.signals import Batch
from rescore.data.splits import Fold
from rescore.features.encoded import Vectors
from rescore.model.drawing import generator
from rescore.model.encoder import Encoder
from rescore.model.model import Model
from rescore.model.parts import parts_of
from rescore.model.settings import Settings
from rescore.readouts.base import ReadoutGrid, Tried, decide

Choice = dict[str, float | str]  # the values of the readout's settings that were tried together


@dataclass(frozen=True)
class ReadoutSearch(ReadoutGrid):
    """The readout that ``settings`` select, with the grid of its hyperparameters to be tried."""

    settings: Settings

    @property
    def streams_states(self) -> bool:
        """Whether the readout needs an ``Encoded``, whose states it reads step by step."""
        return parts_of(self.settings).readout_class.streams_states

    def tried(self, train: Vectors, classes: np.ndarray, test: Vectors) -> Iterator[Tried]:
        """Fit the readout on ``train`` at each grid point, and yield its scores on ``test``."""
        parts = parts_of(self.settings)
        return parts.readout_class.try_grid(
            train, classes, test, parts.readout_settings(), self, generator(self.settings)
        )

    def validated(
        self, train: Vectors, classes: np.ndarray, folds: Sequence[Fold]
    ) -> list[tuple[Choice, float]]:
        """Return each combination of hyperparameters with its cross-validated accuracy."""
        hits: dict[tuple, list[np.ndarray]] = defaultdict(list)
        untimed = replace(self, timed_rank=None)
        for fitted, held in folds:
            present, numbered = np.unique(classes[fitted], return_inverse=True)
            for choice, scores, _ in untimed.tried(train[fitted], numbered, train[held]):
                hits[tuple(choice.items())].append(present[decide(scores)] == classes[held])
        return [(dict(choice), float(np.concatenate(each).mean())) for choice, each in hits.items()]


def best_model(
    options: Iterable[ReadoutSearch], signals: Batch, classes: np.ndarray, folds: Sequence[Fold]
) -> tuple[Model, Choice]:
    """Choose the model settings with the best cross-validated accuracy, and fit on all signals.

    Return that model, and the values that were chosen for its readout. The first of equals wins.
    """
    found = []
    for search in options:
        encoded = Encoder.fit(search.settings, signals).encode(signals)
        train = encoded if search.streams_states else np.asarray(encoded)
        for choice, accuracy in search.validated(train, classes, folds):
            found.append((accuracy, search.settings, choice))
    _, settings, choice = max(found, key=lambda entry: entry[0])
    return Model.fit(replace(settings, **choice), signals, classes, calibrate=False), choice
