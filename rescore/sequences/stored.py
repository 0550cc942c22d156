"""A fitted ``SequenceRegressor`` in a model file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import numpy as np

from rescore.io import archive
from rescore.model.storage.envelope import load_tree, save_tree
from rescore.model.storage.fields import build, plain
from rescore.model.storage.stored_parts import restore_reservoir, store_reservoir
from rescore.reservoirs.base import Reservoir
from rescore.sequences.regressor import RegressorSettings
from rescore.support.shapes import Shape

_KEY = "regressor"


@dataclass(frozen=True)
class StoredRegressor:
    """The contents of a ``SequenceRegressor``'s model file: settings, reservoir and weights."""

    settings: RegressorSettings
    reservoir: Reservoir
    weights: Annotated[np.ndarray, Shape("_ _")]  # (1 + nodes, outputs), the intercepts first
    penalty: float
    is_flat: bool  # whether the training targets were one-dimensional
    channel_names: tuple[str, ...] | None

    def save(self, path: str | Path) -> None:
        """Write the regressor to a model file at ``path``."""
        save_tree(path, plain(self) | {"reservoir": store_reservoir(self.reservoir)}, _KEY)

    @classmethod
    def load(cls, path: str | Path, own_class: type | str | None) -> Self:
        """Read a regressor's model file. ``own_class`` is the class of a user's own reservoir."""
        tree, _ = load_tree(path, _KEY)
        with archive.blaming(path):
            entry = tree["reservoir"]
        reservoir = restore_reservoir(entry, path, own_class, {})
        with archive.blaming(path):
            stored = build(cls, tree, {}, reservoir=reservoir)
            if len(stored.weights) != 1 + stored.reservoir.nodes:
                raise ValueError("its weights do not fit its reservoir")
        return stored
