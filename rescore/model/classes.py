"""Translate a user's labels into the class numbers that readouts work with."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from rescore.model.settings import Settings
from rescore.readouts.weighting import is_uneven
from rescore.support.errors import InputError


def warn_of_uneven(labels: np.ndarray, settings: Settings) -> None:
    """Warn if some class is far rarer than another, and the user has not set ``class_weight``."""
    names, sizes = np.unique(labels, return_counts=True)
    if is_uneven(sizes) and not settings.class_weight:
        warnings.warn(
            f"The classes are uneven: class {names[sizes.argmin()]} has {sizes.min()} of the "
            f"signals and class {names[sizes.argmax()]} has {sizes.max()}. To find rare classes as "
            "often as common ones, set `class_weight` to 'balanced'.",
            stacklevel=3,
        )


def numbered(labels: np.ndarray, settings: Settings) -> tuple[np.ndarray, np.ndarray, Settings]:
    """Return the sorted labels, each signal's class number, and settings that weight by number."""
    names, classes = np.unique(labels, return_inverse=True)
    if len(names) < 2:
        raise InputError(f"Training needs two classes or more, but has one class: {names[0]}.")
    given = settings.class_weight
    if isinstance(given, dict):
        if unknown := given.keys() - set(names.tolist()):
            raise InputError(f"`class_weight` names {unknown}, which the training labels lack.")
        weights = {index: given.get(name, 1) for index, name in enumerate(names.tolist())}
        settings = replace(settings, class_weight=weights)
    return names, classes, settings


def with_label(names: np.ndarray, label: Any) -> tuple[np.ndarray, int]:
    """Return the sorted ``names`` with a new label of their type, and its position among them."""
    if np.ndim(label) or label is None:
        raise InputError(f"A new class has one label, not {label!r}.")
    if isinstance(names[0], str):
        label = str(label)
    else:
        try:
            label = int(label) if float(label).is_integer() else float(label)
        except ValueError:
            raise InputError(
                f"The model's classes are numbers, and {label!r} is not one."
            ) from None
    if label in names:
        raise InputError(f"The model already has the class {label!r}.")
    names = np.sort(np.append(names, label))
    return names, int(np.searchsorted(names, label))
