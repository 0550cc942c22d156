"""Convert the contents of a model file from each released format to the next.

An old format did not store the values that the code of its release had built in. The constants
here supply them, so they must never change.
"""

import numpy as np

from rescore.model.storage.envelope import Tree

_RESERVOIRS: dict[str, Tree] = {
    "EchoStateNetwork": {"part": "esn", "leak": 1.0},
    "TimeDelayReservoir": {"part": "tdr"},
    "RecordedStates": {"part": "none"},
}
_BANK = {"part": "bank", "taps": 7, "ring_width": 32, "precision": "float64"}
_SWEEP = {"part": "sweep", "side": 16, "ink_deviation": 0.25, "rounding": 0.6, "patch": 3}
_POOLING = {"cells": 5, "cell_deviation": 0.6, "power": 0.25}
_LOCAL = {"part": "local_subspace", "neighbours": 30, "stiffness": 0.1}
_KEPT_IN_SCHEMA = ["width", "column_names", "channel_names", "length", "classes", "index_base"]
_KEPT_IN_SCHEMA += ["is_sound", "sample_rate", "ranges"]


def from_format_1(model: Tree) -> Tree:
    """Format 1 had a class for each combination of parts, and no calibration."""
    recipe, is_image = model["recipe"], model["recipe"]["$type"] == "ImageRecipe"
    features: Tree = {"part": "summaries", "bidirectional": False}
    if is_image:
        image = _fields(recipe["features"], "ImageFeatures")
        preparation, sweep = image.pop("preparation"), _fields(image.pop("sweep"), "Sweep")
        reservoir = _SWEEP | _POOLING | image | sweep
        readout = _LOCAL | _fields(recipe["projection"], "Projection")
        readout |= _fields(recipe["readout"], "LocalSubspaceReadout")
    elif recipe["$type"] == "BankRecipe":
        preparation, reservoir = recipe["preparation"], _BANK | _fields(recipe["bank"], "RingBank")
        readout = {"part": "ridge"} | _fields(recipe["readout"], "TunedRidge")
    else:
        preparation, kind = recipe["preparation"], recipe["reservoir"]["$type"]
        reservoir = _RESERVOIRS[kind] | _fields(recipe["reservoir"], kind)
        features |= {"omega_step": 1}
        if recipe["$type"] == "RidgeRecipe":
            features |= {"part": "states", "norm": model["parameters"]["norm"]}
            readout = {"part": "time_ridge", "weights": recipe["weights"]}
        else:
            features |= {"part": "norms", "norm": _fields(recipe, "SubspaceRecipe")["norm"]}
            readout = {"part": "subspace"} | _fields(recipe["readout"], "SubspaceReadout")
    preparation = _fields(preparation, "Preparation")
    if _fields(model, "Model")["channels"] != len(preparation["offset"]):
        raise ValueError("its field `channels` does not fit the others")
    if not isinstance(model["label"], str | None):
        raise ValueError("its field `label` is not valid")
    return {
        "settings": model["parameters"],
        "classes": model["classes"],
        "encoder": {
            "preparation": preparation | {"front_end": None, "resamples": not is_image},
            "reservoir": reservoir,
            "features": features,
        },
        "readout": readout,
        "offsets": np.zeros(len(model["classes"])),
        "steps": model["steps"],
        "description": {"label": model["label"]},
        "column_names": model["column_names"],
        "temperature": None,
        "novelty": None,
    }


def _fields(entry: Tree, kind: str) -> Tree:
    if entry["$type"] != kind:
        raise ValueError(f"it has no {kind} where one belongs")
    return {name: value for name, value in entry.items() if name != "$type"}


def from_format_2(model: Tree) -> Tree:
    """Format 2 stored the options that read the training files, and not their schema."""
    settings = model["settings"]
    if settings["reservoir"] == "auto" and model["encoder"]["reservoir"]["part"] == "bank":
        settings = settings | {"reservoir": "bank"}  # "auto" may stand for another bank today.
    return model | {"settings": settings, "description": _as_schema(model["description"])}


def _as_schema(description: Tree) -> Tree:
    """Convert format 2's description, which may hold as little as the label column."""
    schema = {name: description[name] for name in _KEPT_IN_SCHEMA if name in description}
    layout = dict(description.get("layout", {}))
    # Format 2 stored the label column apart from the other options, even if it was in another file.
    label = schema["label_table_column"] = description.get("label")
    is_by_sample = description.get("width") is not None
    if label not in (None, "none") and not (is_by_sample and label in ("first", "last")):
        layout.setdefault("label", label)
    if is_by_sample or description.get("flat"):
        schema["rows"] = "samples" if is_by_sample else "signals"
    for step in description.get("time_steps", {}).values():
        schema.setdefault("time_step", step)
    return schema | {"layout": layout}


def from_format_3(model: Tree) -> Tree:
    """In format 3, "auto" stood for fixed features and a fixed readout of recorded states."""
    if model["settings"].get("reservoir") != "recorded":
        return model
    readout = model["readout"]["part"].replace("time_ridge", "ridge")
    named = {"features": model["encoder"]["features"]["part"], "readout": readout}
    return model | {"settings": model["settings"] | named}


MIGRATIONS = {1: from_format_1, 2: from_format_2, 3: from_format_3}
