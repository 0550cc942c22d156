"""A model on disk. docs/model-format.md describes the format."""

import copy
import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rescore import archive
from rescore.errors import InputError
from rescore.model import own_reservoir
from rescore.model.checks import check
from rescore.model.encoder import Encoder
from rescore.model.fields import build, plain
from rescore.model.migrations import MIGRATIONS, Tree
from rescore.model.model import Model
from rescore.model.presets import TABLES, arguments_for, part_class, parts_of
from rescore.model.settings import Settings
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.kinds import import_kind

FORMAT = 2
_OWN = "own"


def save_model(path: str | Path, model: Model) -> None:
    encoder, settings = model.encoder, dict(vars(model.settings))
    if not parts_of(model.settings).kind:  # no name in a file may lead to an import
        settings["reservoir"] = (
            "object" if isinstance(settings["reservoir"], Reservoir) else "class"
        )
    if isinstance(settings["class_weight"], dict):  # JSON's keys are text
        settings["class_weight"] = list(settings["class_weight"].items())
    parts = {
        "reservoir": _tagged("reservoirs", encoder.reservoir),
        "features": _tagged("features", encoder.features),
    }
    tree = plain(replace(model, encoder=replace(encoder, **parts))) | {
        "settings": settings,
        "classes": np.array(model.classes.tolist())
        if model.classes.dtype == object
        else model.classes,
        "readout": _tagged("readouts", model.readout),
    }
    archive.save(path, format=FORMAT, model=tree, sha256=_digest(tree))


def load_model(path: str | Path, reservoir: type | str | None = None) -> Model:
    """``reservoir`` is the class, or ``module:Class``, of a user's reservoir in the model."""
    version = archive.peek(path, "format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{path} comes from a newer release: it has model format {version}, and this release "
            f"reads up to {FORMAT}. Upgrade rescore."
        )
    stored = archive.load(path, None)
    with archive.blaming(path):
        if type(version) is not int or version < 1 or "model" not in stored:
            raise ValueError("it holds no model")
        tree = stored["model"]
        if version > 1 and stored.get("sha256") != _digest(tree):
            raise ValueError("it was changed after it was written")
        for older in range(version, FORMAT):
            tree = MIGRATIONS[older](tree)
        entry = tree["encoder"]["reservoir"]
        name = entry["class"] if entry["part"] == _OWN else None
    own = name and own_reservoir.rebuilt(entry, _supplied(path, name, reservoir))
    with archive.blaming(path):
        return _tried(_built(tree, own))


def _tagged(folder: str, part: Any) -> Tree:
    home = f"{type(part).__module__.removeprefix(f'rescore.{folder}.')}:{type(part).__name__}"
    if type(part).__module__.startswith("rescore.") and home in TABLES[folder].values():
        return {"part": next(tag for tag, x in TABLES[folder].items() if x == home)} | plain(part)
    return {"part": _OWN} | own_reservoir.stored(part)


def _digest(tree: Tree) -> str:
    def summary(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.hasobject:
            raise InputError(f"A model file cannot hold {value!r}.")
        return [value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]

    as_read = json.loads(json.dumps(tree, default=summary))
    return hashlib.sha256(json.dumps(as_read, sort_keys=True).encode()).hexdigest()


def _supplied(path: str | Path, name: str, reservoir: Any) -> type:
    kind = import_kind(reservoir) if isinstance(reservoir, str) else reservoir
    if not (isinstance(kind, type) and issubclass(kind, Reservoir) and kind.__name__ == name):
        raise InputError(
            f"{path} holds a reservoir of the class {name}, whose code is not in the file. Supply "
            f"the class: `load(path, reservoir={name})`, or `--reservoir module:{name}`."
        )
    return kind


def _built(tree: Tree, own: Reservoir | None) -> Model:
    sizes: dict[str, int] = {}

    def part(folder: str, entry: Tree) -> Any:
        fields = {name: value for name, value in entry.items() if name != "part"}
        return build(part_class(folder, entry["part"]), fields, sizes)

    reservoir = own or part("reservoirs", tree["encoder"]["reservoir"])
    features = part("features", tree["encoder"]["features"])
    encoder = build(Encoder, tree["encoder"], sizes, reservoir=reservoir, features=features)
    values = dict(tree["settings"])
    if values.keys() != vars(Settings()).keys() or ":" in values["reservoir"]:
        raise ValueError("its settings are not those of a model")
    if values["reservoir"] in ("class", "object"):
        is_drawn = own and values["reservoir"] == "class"
        values["reservoir"] = type(reservoir) if is_drawn else copy.deepcopy(reservoir)
    for name, kind in (("image_shape", tuple), ("class_weight", dict)):
        values[name] = kind(values[name]) if isinstance(values[name], list) else values[name]
    check(settings := Settings(**values))
    readout = part("readouts", tree["readout"])
    return build(Model, tree, sizes, settings=settings, encoder=encoder, readout=readout)


def _tried(model: Model) -> Model:
    """The parts must be those that the settings describe, and must work together."""
    encoder, parts = model.encoder, parts_of(model.settings)
    described = [
        ("features", parts.features, encoder.features),
        ("readouts", parts.readout, model.readout),
    ]
    for folder, tag, part in [
        *described,
        *[("reservoirs", parts.kind, encoder.reservoir)] * bool(parts.kind),
    ]:
        given = arguments_for(getattr(part, "random", type(part)), parts.values).items()
        held = [(getattr(part, name, None), value) for name, value in given if value is not None]
        if type(part) is not part_class(folder, tag or "") or any(
            isinstance(own, str | int | float | tuple) and own != value for own, value in held
        ):
            raise ValueError(f"its settings contradict its {folder.removesuffix('s')}")
    steps = encoder.preparation.steps
    if bool(encoder.preparation.front_end) != (model.settings.front_end == "spectrum"):
        raise ValueError("its settings contradict its front end")
    if model.steps and not encoder.preparation.front_end and model.steps < steps:
        raise ValueError("its lengths contradict each other")
    if model.column_names and len(model.column_names) != model.steps:
        raise ValueError("its column names contradict its length")
    if len(model.classes) < 2 or not np.array_equal(np.unique(model.classes), model.classes):
        raise ValueError("its classes are not distinct and in order")
    usual = np.zeros(model.channels) if encoder.preparation.front_end else encoder.preparation.fill
    judged = model.judge(np.broadcast_to(usual, (1, steps, model.channels)))
    if judged.scores.shape != (1, len(model.classes)) or not np.isfinite(judged.scores).all():
        raise ValueError("its parts give no scores")
    return model
