"""What every job on one cell of a data set starts from."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rescore.features.encoded import Encoded
from rescore.io import archive
from rescore.io.tables import Row
from rescore.model.parts import parts_of
from rescore.model.settings import Settings
from rescore.reservoirs.base import Reservoir
from rescore.study.cell import Cell
from rescore.study.classification.trial import Trial
from rescore.study.config.values import Values

_MANY_VALUES = 500_000


@dataclass(frozen=True)
class CellJob:
    """One cell on one trial's split of the data."""

    trial: Trial
    values: Values  # the cell's settings, with whatever a search has chosen for this trial
    columns: Row  # the columns that identify the cell in the result tables
    searched: list[str]  # the names of the settings that a search chooses

    @classmethod
    def of(cls, snakemake: Any) -> Self:
        """Read a job's param ``cell``, and its input files ``pool``, ``split`` and ``tuned``."""
        files, cell = snakemake.input, Cell(**snakemake.params.cell)
        values = tuned_values(cell.settings, files.get("tuned", []))
        return cls(Trial.load(files.pool, files.split), values, cell.columns, cell.searched)

    def settings(self, **further: Any) -> Settings:
        return self.trial.settings(self.values, **further)

    def row(self, nodes: int | None) -> Row:
        """Return the columns that identify this reservoir and trial in a result table.

        ``nodes`` is the size of the reservoir as it was drawn. A size that a search chose is left
        blank, because the columns that identify a reservoir must be the same in every trial.
        """
        shown = None if "nodes" in self.searched else nodes
        return self.columns | {"nodes": shown, "trial": self.trial.number}

    def features(self, readouts: Sequence[str]) -> dict[str, Any]:
        """Run the reservoir on the training and test signals, and return the features to store.

        Readouts that stream the states run the reservoir themselves, and need none.
        """
        models = [self.settings(readout=readout) for readout in readouts]
        needy = [model for model in models if not parts_of(model).readout_class.streams_states]
        settings = (needy or models)[0]
        encoder = self.trial.encoder(settings)
        nodes = encoder.reservoir.nodes if isinstance(encoder.reservoir, Reservoir) else None
        stored: dict[str, Any] = {"nodes": nodes, "features": parts_of(settings).features}
        if needy:
            stored["train"] = np.asarray(encoder.encode(self.trial.train))
            test = encoder.encode(self.trial.test)
            started = time.process_time()
            stored |= {"test": np.asarray(test), "seconds": time.process_time() - started}
            if stored["features"] == "norms" and stored["train"].size > _MANY_VALUES:
                stored |= {part: _packed(stored[part]) for part in ("train", "test")}
        return stored


def _packed(norms: np.ndarray) -> list[np.ndarray]:
    """Return each column's lowest value, a step, and how many steps above it each value lies.

    The norms fill most of a study's disk space, and this halves it. They are rounded to 2e-10 of
    their range, which is hundreds of times finer than float32.
    """
    low = norms.min(axis=0)
    step = np.maximum((norms.max(axis=0) - low) / (2**32 - 2), 1e-300)
    norms -= low
    norms /= step
    return [low + step / 2, step, norms.astype(np.uint32)]


def stored_features(path: str) -> dict[str, Any]:
    """Load what ``CellJob.features`` returned, with the features as arrays."""
    stored = archive.load(path)
    for part in ("train", "test"):
        if isinstance(stored.get(part), list):
            low, step, counts = stored[part]
            stored[part] = counts * step
            stored[part] += low
    return stored


def tuned_values(planned: Values, tuned: Sequence[str]) -> Values:
    """Return the settings that a search saved in ``tuned[0]``, or else the ``planned`` ones."""
    return archive.load(tuned[0])["settings"] if tuned else planned


def training_norms(stored: str, encoded: Encoded) -> np.ndarray:
    """Return the training signals' norms from the file ``stored``, or compute them anew."""
    features = stored_features(stored) if archive.peek(stored, "features") == "norms" else {}
    return features["train"] if "train" in features else np.asarray(encoded)
