"""Save a model to a file, and load it again. docs/model-format.md describes the format."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from rescore.io import archive
from rescore.model.model import Model
from rescore.model.parts import options_for, parts_of
from rescore.model.storage.envelope import FORMAT, Tree, UnusableError, load_tree, save_tree
from rescore.model.storage.migrations import MIGRATIONS
from rescore.model.storage.trees import Restorer, Stored, plain
from rescore.reservoirs.own import import_own
from rescore.support.settings import PartSettings


def save_file(path: str | Path, key: str, stored: object) -> None:
    """Write a dataclass to a model file. ``key`` is "model" for a classifier, or "regressor"."""
    save_tree(path, plain(stored), key)


def load_file(
    path: str | Path,
    key: str,
    dataclass: type[Stored],
    own_class: type | str | None,
    migrations: Mapping[int, Callable[[Tree], Tree]],
) -> Stored:
    """Read the dataclass that ``save_file`` wrote, in this or any older format.

    ``migrations[n]`` converts a tree of format n to the next. If the model has a user's own
    reservoir, ``own_class`` is its class or "module:Class".
    """
    tree, version = load_tree(path, key)
    restorer = Restorer(path, import_own(own_class) if isinstance(own_class, str) else own_class)
    try:
        for older in range(version, FORMAT):
            tree = migrations[older](tree)
        return restorer.build(dataclass, tree, {})
    except UnusableError:
        raise
    except Exception as error:  # Damage can raise any kind.
        raise archive.DamagedError(path, error) from None


def save_model(path: str | Path, model: Model) -> None:
    """Write a classifier to a model file."""
    save_file(path, "model", model)


def load_model(path: str | Path, own_class: type | str | None = None) -> Model:
    """Read a classifier from a model file, and check that it works."""
    model = load_file(path, "model", Model, own_class, MIGRATIONS)
    with archive.blaming(path):
        _require_consistent(model)
    return model


def _require_consistent(model: Model) -> None:
    """Raise a ``ValueError`` if a loaded model contradicts itself or cannot score a signal."""
    options = list(map(parts_of, options_for(model.settings)))
    chosen = (x for x in options if [x.features, x.readout] == list(model.choice.values()))
    parts, encoder = next(chosen, options[0]), model.encoder
    preparation, features = encoder.preparation, parts.make_features()
    has_spectrum = preparation.front_end is not None
    checks = {
        "reservoir": parts.kind is None
        or _agrees(encoder.reservoir, parts.reservoir_class, parts.reservoir_settings()),
        "features": _agrees(encoder.features, type(features), features),
        "readout": _agrees(model.readout, parts.readout_class, parts.readout_settings()),
        "front end": has_spectrum == (parts.values["front_end"] == "spectrum"),
        "length": model.steps is None or has_spectrum or model.steps >= preparation.steps,
        "column names": not model.column_names or len(model.column_names) == model.steps,
        "classes": np.array_equal(np.unique(model.classes), model.classes),
        "fingerprint": not model.fingerprint or model.fingerprint.channels.max() < model.channels,
        "temperature": model.temperature is None or model.temperature > 0,
    }
    for name, holds in checks.items():
        if not holds:
            raise ValueError(f"it contradicts itself in its {name}")
    usual = np.zeros(model.channels) if has_spectrum else preparation.fill
    scores, _, _ = model.judge(np.broadcast_to(usual, (1, preparation.steps, model.channels)))
    if scores.shape != (1, max(len(model.classes), 2)) or not np.isfinite(scores).all():
        raise ValueError("its parts give no scores")


def _agrees(part: object, part_class: type, settings: PartSettings) -> bool:
    if type(part) is not part_class:
        return False
    stored, wanted = plain(part), plain(settings)
    return all(
        stored[name] == wanted[name]
        for name in stored.keys() & settings.declared().keys()
        if wanted[name] is not None and isinstance(stored[name], str | int | float | list)
    )
