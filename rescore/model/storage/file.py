"""Save a classifier to a file, and load it again. docs/model-format.md describes the format."""

import copy
from pathlib import Path

import numpy as np

from rescore.features.base import FEATURES
from rescore.io import archive
from rescore.model.encoder import Encoder
from rescore.model.model import Model
from rescore.model.parts import parts_of
from rescore.model.settings import SETTINGS, Settings
from rescore.model.storage.consistency import require_consistent
from rescore.model.storage.envelope import FORMAT, load_tree, save_tree
from rescore.model.storage.fields import Tree, build, plain
from rescore.model.storage.migrations import MIGRATIONS
from rescore.model.storage.stored_parts import (
    restore_part,
    restore_reservoir,
    store_part,
    store_reservoir,
)
from rescore.readouts.base import READOUTS
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import RESERVOIRS, BaseReservoir
from rescore.support.errors import InputError


def save_model(path: str | Path, model: Model) -> None:
    """Write the model to a file that holds numbers and text, but no code."""
    encoder, classes = model.encoder, model.classes
    tree = plain(model) | {
        "settings": _stored_settings(model.settings),
        "classes": np.array(classes.tolist()) if classes.dtype == object else classes,
        "encoder": {
            "preparation": plain(encoder.preparation),
            "reservoir": store_reservoir(encoder.reservoir),
            "features": store_part(FEATURES, encoder.features),
        },
        "readout": store_part(READOUTS, model.readout),
    }
    save_tree(path, tree)


def load_model(path: str | Path, reservoir: type | str | None = None) -> Model:
    """Read a model file of this or any older format, and check that the model works.

    If the model has a user's own reservoir, ``reservoir`` is its class or "module:Class".
    """
    tree, version = load_tree(path)
    with archive.blaming(path):
        for older in range(version, FORMAT):
            tree = MIGRATIONS[older](tree)
        entry = tree["encoder"]["reservoir"]
        unknown = sorted(tree["settings"].keys() - SETTINGS.keys())
    if unknown:
        raise InputError(
            f"{path} has the setting `{unknown[0]}`, which this release does not know. It probably "
            "comes from a newer release. Upgrade rescore."
        )
    sizes: dict[str, int] = {}
    restored = restore_reservoir(entry, path, reservoir, sizes)
    with archive.blaming(path):
        features = restore_part(FEATURES, tree["encoder"]["features"], sizes)
        model = build(
            Model,
            tree,
            sizes,
            settings=_restored_settings(tree["settings"], restored),
            encoder=build(Encoder, tree["encoder"], sizes, reservoir=restored, features=features),
            readout=restore_part(READOUTS, tree["readout"], sizes),
        )
        require_consistent(model)
    return model


def _stored_settings(settings: Settings) -> Tree:
    values = dict(vars(settings))
    if parts_of(settings).kind is None:  # no name in a file may lead to an import
        values["reservoir"] = "object" if isinstance(settings.reservoir, Reservoir) else "class"
    if isinstance(settings.class_weight, dict):  # JSON would turn its keys into text
        values["class_weight"] = list(settings.class_weight.items())
    return values


def _restored_settings(stored: Tree, reservoir: BaseReservoir) -> Settings:
    """Rebuild a model's ``Settings`` from its file. A setting the file lacks gets its default."""
    values = dict(stored)
    for name, value in stored.items():
        if isinstance(value, list) and SETTINGS[name].allowed.type is tuple:
            values[name] = tuple(value)
    if isinstance(values.get("class_weight"), list):
        values["class_weight"] = dict(values["class_weight"])

    given = values.get("reservoir", "auto")
    if ":" in given:
        raise ValueError("its settings name a module")
    if given == "class" and RESERVOIRS.name_of(reservoir) is None:
        values["reservoir"] = type(reservoir)
    elif given in ("class", "object"):
        values["reservoir"] = copy.deepcopy(reservoir)
    return Settings(**values)
