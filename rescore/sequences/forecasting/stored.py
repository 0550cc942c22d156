"""A fitted ``SequenceRegressor`` in a model file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from rescore.data.preparation import LARGEST_VALUE
from rescore.model.settings import Settings
from rescore.model.storage.envelope import Tree
from rescore.model.storage.file import load_file, save_file
from rescore.sequences.forecasting.ensemble import Ensemble, RegressorSettings
from rescore.sequences.forecasting.feedback import Feedback

# What `partial_fit` needs grows with the square of the nodes, so a larger model is saved without.
MOST_NODES_TO_RESUME = 2000


@dataclass(frozen=True)
class StoredRegressor:
    """The contents of a ``SequenceRegressor``'s model file."""

    ensemble: Ensemble
    settings: RegressorSettings
    reservoir_settings: Settings
    is_flat: bool  # whether the training targets were one-dimensional
    channel_names: tuple[str, ...] | None

    def save(self, path: str | Path) -> None:
        """Write the regressor to a model file."""
        members = tuple(
            replace(each, problem=None) if each.reservoir.nodes > MOST_NODES_TO_RESUME else each
            for each in self.ensemble.members
        )
        stored = replace(self, ensemble=replace(self.ensemble, members=members))
        save_file(path, "regressor", stored)

    @classmethod
    def load(cls, path: str | Path, own_class: type | str | None) -> Self:
        """Read a regressor's model file. ``own_class`` is the class of a user's own reservoir."""
        stored = load_file(path, "regressor", cls, own_class, {3: _from_format_3})
        ensemble = stored.ensemble
        if len(ensemble.feedback.delays) != (channels := ensemble.members[0].reservoir.channels):
            # Format 3 fed nothing back unless it had an output for each channel.
            ensemble = replace(ensemble, feedback=Feedback((0,) * channels, (0,) * channels))
        return replace(stored, ensemble=ensemble)


def _from_format_3(tree: Tree) -> Tree:
    """Format 3 held one reservoir, which read unscaled inputs and fed output i back to input i."""
    reservoir, weights = tree.pop("reservoir"), tree.pop("weights")
    outputs = weights.shape[1]
    member = {
        "name": reservoir.get("class", reservoir["part"]),
        "reservoir": reservoir,
        "washout": tree["settings"]["washout"],
        "penalties": [tree.pop("penalty")],
        "weights": weights[None],
    }
    ensemble = {
        "members": [member],
        "feedback": {"sources": list(range(outputs)), "delays": [1] * outputs},
        "input_scale": np.array([[0.0], [1.0]]),
        "target_scale": np.repeat([[0.0], [1.0]], outputs, axis=1),
        "seen": np.repeat([[-LARGEST_VALUE], [LARGEST_VALUE]], outputs, axis=1),
        "walls": np.ones((2, outputs), bool),
    }
    return tree | {"ensemble": ensemble, "reservoir_settings": {"reservoir": "object"}}
