"""A fitted classifier on disk. docs/model-format.md describes the format."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np

from rescore import archive
from rescore.errors import InputError
from rescore.recipes.bank import BankRecipe
from rescore.recipes.image import ImageRecipe
from rescore.recipes.paper import RidgeRecipe, SubspaceRecipe

FORMAT = 1
Recipe = BankRecipe | ImageRecipe | RidgeRecipe | SubspaceRecipe


@dataclass(frozen=True)
class Model:
    """The names of these fields, and of every dataclass under them, are part of the format."""

    parameters: dict[str, Any]
    classes: np.ndarray
    recipe: Recipe
    steps: int | None  # of the training signals, if they shared one length
    channels: int
    column_names: list[str] | None = None  # if trained on a DataFrame
    label: str | None = None  # where the training file had its labels


def save_model(path: str | Path, model: Model) -> None:
    if model.classes.dtype == object:
        model = dataclasses.replace(model, classes=np.array(model.classes.tolist()))
    archive.save(path, format=FORMAT, model=model)


def load_model(path: str | Path) -> Model:
    version = archive.peek(path, "format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{path} comes from a newer release: it has model format {version}, and this release "
            f"reads up to {FORMAT}. Upgrade rescore."
        )
    model = archive.load(path, _dataclasses_in(Model)).get("model")
    if version != FORMAT or not isinstance(model, Model):
        raise archive.DamagedError(path, "it holds no model")
    return model


def _dataclasses_in(kind: Any) -> set[type]:
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return {kind}.union(*map(_dataclasses_in, get_type_hints(kind).values()))
    return set().union(*map(_dataclasses_in, get_args(kind)))
