"""Find signals, labels and lengths among the named arrays of a .mat or .npz file."""

import re
from pathlib import Path

import numpy as np

from rescore.data.layout import Layout
from rescore.data.readers.contents import Contents, Expected, assemble
from rescore.data.readers.limits import check_size
from rescore.data.signals import Signals
from rescore.errors import InputError

_ROLES = {
    "signals": "x|data|signals|states",
    "labels": "y|labels?|targets?",
    "lengths": "(x|data|signals|states)?len(gths?)?",
}


def interpret(
    path: Path, arrays: dict[str, np.ndarray], layout: Layout, like: Expected | None
) -> Contents:
    train, test = _roles(arrays, "train|tr"), _roles(arrays, "test|te")
    train = _roles(arrays, "") | train
    if "signals" not in train:
        train, test = test, {}
    if "signals" not in train:
        train = _roles_by_shape(path, arrays)
    if layout.label in arrays:
        train["labels"] = layout.label
    elif layout.label not in (None, "none", "first", "last"):
        raise InputError(f"{path}: the option `label` names no array; found {', '.join(arrays)}.")
    axes = layout.axes or _axes(path, arrays[train["signals"]], like)
    layout = layout.model_copy(update={"axes": axes, "label": layout.label or train.get("labels")})
    notes = [f"{role} from {name}" for role, name in train.items()]
    if arrays[train["signals"]].ndim != 2 or arrays[train["signals"]].dtype == object:
        notes.append(f"each signal read as {axes} (the option `axes`)")
    notes += [
        f"left out {name}" for name in arrays if name not in [*train.values(), *test.values()]
    ]
    held_out = _part(path, arrays, test, layout) if "signals" in test else None
    return Contents(_part(path, arrays, train, layout), layout, notes, held_out)


def _roles(arrays: dict[str, np.ndarray], part: str) -> dict[str, str]:
    """X_train, trainX and Xtr all name the training signals."""
    found: dict[str, str] = {}
    for name in arrays:
        stem, marks = re.subn(f"(?:{part})", "", name.lower().replace("_", ""), count=1)
        found |= {
            role: name for role, names in _ROLES.items() if marks and re.fullmatch(names, stem)
        }
    return found


def _roles_by_shape(path: Path, arrays: dict[str, np.ndarray]) -> dict[str, str]:
    blocks = [name for name, array in arrays.items() if array.squeeze().ndim > 1]
    if len(blocks) != 1:
        raise InputError(
            f"{path}: cannot tell the signals among the arrays {list(arrays)[:10]}. "
            "Name them X and their labels y."
        )
    count = len(arrays[blocks[0]])
    vectors = [name for name, array in arrays.items() if array.size == count]
    return {"signals": blocks[0]} | ({"labels": vectors[0]} if len(vectors) == 1 else {})


def _axes(path: Path, values: np.ndarray, like: Expected | None) -> str:
    cells = values.dtype == object and values.size
    shapes = [np.shape(cell) for cell in values.flat] if cells else [values.shape[1:]]
    if any(len(shape) != 2 for shape in shapes):
        return "time-channels"
    rows, columns = shapes[0]
    if like and (rows == like.channels) != (columns == like.channels):
        return "channels-time" if rows == like.channels else "time-channels"
    if len({shape[0] for shape in shapes}) > 1:
        return "time-channels"
    if len({shape[1] for shape in shapes}) > 1 or rows == 1:
        return "channels-time"
    if rows < 8 and columns > 2 * rows:
        raise InputError(
            f"{path}: each signal is {rows} x {columns}, which may be {rows} channels. "
            "Set the option `axes` to channels-time or time-channels."
        )
    return "time-channels"


def _part(
    path: Path, arrays: dict[str, np.ndarray], roles: dict[str, str], layout: Layout
) -> Signals:
    place, values = f"{path}, {roles['signals']}", arrays[roles["signals"]]
    values = values.ravel() if values.dtype == object else np.atleast_2d(values)
    if not values.size:
        raise InputError(f"{place}: the array is empty.")
    labels = None
    if layout.label in ("first", "last") and values.ndim == 2 and values.dtype.kind in "iuf":
        edge = 0 if layout.label == "first" else -1
        labels, values = list(values[:, edge]), np.delete(values, edge, axis=1)
    elif "labels" in roles and layout.label != "none":
        labels = _labels(f"{path}, {roles['labels']}", arrays[roles["labels"]], len(values))
    check_size(place, len(values), "signals")
    places = [f"{place}, signal {row + 1}" for row in range(len(values))]
    signals = [_signal(at, signal, layout.axes) for at, signal in zip(places, values, strict=True)]
    if "lengths" in roles:
        lengths = arrays[roles["lengths"]].ravel()
        if lengths.dtype.kind not in "iuf" or len(lengths) != len(signals):
            raise InputError(f"{path}, {roles['lengths']}: expected a length for each signal.")
        for row, length in enumerate(lengths):
            if not 1 <= length <= len(signals[row]) or length % 1:
                raise InputError(f"{places[row]}: a length of {length} does not fit the array.")
            signals[row] = signals[row][: int(length)]
    return assemble(signals, labels, places)


def _signal(place: str, values: np.ndarray, axes: str | None) -> np.ndarray:
    if values.dtype.kind not in "biuf" or values.ndim > 2:
        raise InputError(f"{place}: expected real numbers as (time) or (time, channels).")
    with np.errstate(all="ignore"):
        values = np.asarray(values, dtype=float)
    return (
        values.reshape(-1, 1)
        if values.ndim < 2
        else values.T
        if axes == "channels-time"
        else values
    )


def _labels(place: str, labels: np.ndarray, count: int) -> list[object]:
    if labels.dtype == object and all(np.size(cell) == 1 for cell in labels.flat):
        labels = np.array([str(cell.item()) for cell in labels.flat])
    if labels.dtype.kind == "S":
        labels = np.char.decode(labels, errors="replace")
    is_matrix = labels.dtype.kind in "biuf" and labels.ndim == 2 and labels.size > count
    if is_matrix and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)  # one-hot
    if labels.size != count or labels.dtype.kind not in "biufU":
        raise InputError(
            f"{place}: expected a label for each of {count} signals, which lie along the first "
            f"axis, but found shape {labels.shape}."
        )
    return list(labels.ravel())
