"""Store a user's reservoir in a model file. The file holds its values, but not its code."""

import copy
from pathlib import Path
from typing import Any

import numpy as np

from rescore.model.storage.envelope import Tree, UnusableError
from rescore.reservoirs.base import Reservoir
from rescore.support.errors import InputError

_PROBE_STEPS = 8


def stored(reservoir: Reservoir) -> Tree:
    """Return what a model file keeps of a user's own reservoir, as a dict.

    That is its constructor arguments, its attributes, and its states on a test input. The states,
    stored as "answer", later show whether the class that is supplied on loading is the same one.
    """
    kind, (arguments, keywords) = type(reservoir), reservoir.constructed_with
    attributes = {key: value for key, value in vars(reservoir).items() if key != "constructed_with"}
    can_repeat = all(map(_is_plain, [*arguments, *keywords.values()]))
    answer = _answer(reservoir)
    entry: Tree = {
        "class": kind.__name__,
        "call": [arguments, keywords] if can_repeat else None,
        "attributes": {name: value for name, value in attributes.items() if _is_plain(value)},
        # A noisy reservoir gives other states on every run, so none are stored for it.
        "answer": answer if np.array_equal(answer, _answer(reservoir)) else None,
    }
    try:
        _rebuilt(entry, kind)
    except InputError:
        lost = ", ".join(attributes.keys() - entry["attributes"].keys()) or "its weights"
        raise InputError(
            f"A model file cannot hold {lost} of {kind.__name__}. Keep weights as NumPy arrays, "
            "and let the constructor make the rest from numbers and text."
        ) from None
    return entry


def restored(path: str | Path, entry: Tree, kind: object) -> Reservoir:
    """Rebuild the reservoir of the file at ``path``, from the class that the user supplied."""
    name = entry["class"]
    if not (isinstance(kind, type) and issubclass(kind, Reservoir) and kind.__name__ == name):
        raise UnusableError(
            f"{path} holds a reservoir of the class {name}, whose code is not in the file. Supply "
            f"the class: `load(path, reservoir={name})`, or `--reservoir module:{name}`."
        )
    return _rebuilt(entry, kind)


def _rebuilt(entry: Tree, kind: type[Reservoir]) -> Reservoir:
    """Rebuild a user's reservoir, and check that it still gives the states that were saved."""
    try:
        if entry["call"]:
            arguments, keywords = entry["call"]
            reservoir = kind(*arguments, **keywords)
        else:
            reservoir = kind.__new__(kind)
        vars(reservoir).update(entry["attributes"])
        answer = _answer(reservoir)
        if entry["answer"] is not None and not np.allclose(answer, entry["answer"], atol=1e-6):
            raise ValueError("it gives other states")
    except Exception as error:  # the user's code may raise anything
        raise UnusableError(
            f"{kind.__name__} is not the class that the model was trained with: {error}."
        ) from None
    return reservoir


def _answer(reservoir: Reservoir) -> np.ndarray:
    probe = np.sin(np.arange(1, 1 + _PROBE_STEPS * reservoir.channels)) ** 2
    return copy.deepcopy(reservoir).states(probe.reshape(1, _PROBE_STEPS, -1))


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    if isinstance(value, np.ndarray) or hasattr(value, "tocsr"):  # dense or sparse
        return not value.dtype.hasobject
    return isinstance(value, int | float | str | np.integer | np.floating | np.bool_ | None)
