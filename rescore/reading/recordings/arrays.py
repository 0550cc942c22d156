"""Find the signals, labels, groups and lengths among the arrays of a file."""

import re

import numpy as np

from rescore.data.labels import canonical, label_or_empty
from rescore.reading.layout import Layout
from rescore.reading.parsed import NamedArrays, Table, check_size, note
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.recordings.tables import read_table, rows_are_samples
from rescore.reading.schema import Schema
from rescore.support.errors import InputError

_NAMES = {
    "signals": "x|data|signals|states",
    "labels": "y|labels?|targets?",
    "lengths": "(x|data|signals|states)?len(gths?)?",
}

Names = dict[str, str]  # The name of the array that holds the "signals", the "labels" and so on.


def read_arrays(file: NamedArrays, layout: Layout, schema: Schema, in_folder: bool) -> Reading:
    """Read a file's arrays as one recording or as a collection of signals."""
    train, test = _names(file, "") | _names(file, "train|tr"), _names(file, "test|te")
    if "signals" not in train:
        train, test = test, {}
    if (label := layout.label or (None if test else schema.layout.label)) in file.arrays:
        train["labels"] = label
    has_blocks = any(array.ndim > 2 or array.dtype == object for array in file.arrays.values())
    if in_folder or not (has_blocks or test):
        table = _as_table(file, train, layout, schema, in_folder)
        if table and rows_are_samples(table, layout, schema, in_folder):
            return _read_recording(file, table, train, layout, schema)
    if "signals" not in train:
        train = _names_by_shape(file) | train
    return _read_collection(file, train | _groups(file, layout, schema), test, layout, schema)


def _names(file: NamedArrays, part: str) -> Names:
    """Recognise arrays by name. X_train, trainX and Xtr all name the training signals."""
    found = {}
    for name in file.arrays:
        stem, is_of_part = re.subn(f"(?:{part})", "", re.sub("[_/]", "", name.lower()), count=1)
        for role, pattern in _NAMES.items():
            if is_of_part and re.fullmatch(pattern, stem):
                found[role] = name
    return found


def _names_by_shape(file: NamedArrays) -> Names:
    blocks = [name for name, array in file.arrays.items() if array.squeeze().ndim > 1]
    if len(blocks) != 1:
        raise InputError(
            f"{file.path}: cannot tell the signals among the arrays {list(file.arrays)[:10]}. "
            "Name them X and their labels y."
        )
    count = len(file.arrays[blocks[0]])
    vectors = [name for name, array in file.arrays.items() if array.size == count]
    return {"signals": blocks[0]} | ({"labels": vectors[0]} if len(vectors) == 1 else {})


def _groups(file: NamedArrays, layout: Layout, schema: Schema) -> Names:
    allowed = {"label": (layout.label, "first", "last"), "group": (layout.group,)}
    for option, (name, *others) in allowed.items():
        if name not in (None, "none", *others, *file.arrays):
            found = ", ".join(file.arrays)
            raise InputError(f"{file.path}: the option `{option}` names no array; found {found}.")
    group = layout.group or schema.layout.group
    return {"groups": group} if group in file.arrays else {}


def _as_table(
    file: NamedArrays, names: Names, layout: Layout, schema: Schema, in_folder: bool
) -> Table | None:
    """Return a file's one matrix, or its longest vectors side by side, as a table.

    An array named y may hold measurements, as in MATLAB's sounds. Then ``names`` is cleared.
    """
    found = {name: a for name, a in file.arrays.items() if a.size > 1 and a.dtype.kind in "biuf"}
    if "y" in found and layout.label != "y" and all(map(_is_vector, found.values())):
        is_measured = found["y"].dtype.kind == "f" and np.modf(found["y"])[0].any()
        if is_measured or (in_folder and (len(found) == 1 or "x" in found)):
            names.clear()
    found.pop(names.get("labels", ""), None)
    found = {"": found[names["signals"]]} if names.get("signals") in found else found
    if found and all(map(_is_vector, found.values())):
        longest = max(array.size for array in found.values())
        columns = {name: a.ravel() for name, a in found.items() if a.size == longest}
        header = list(columns) if len(columns) > 1 and layout.header is not False else []
        return Table.of_columns(file.path, list(map(_floats, columns.values())), header)
    if len(found) != 1 or (values := _floats(*found.values()).squeeze()).ndim != 2:
        return None
    has_channels = (schema.channels or 1) > 1 and not schema.layout.channels
    axes: str | None = layout.axes
    if in_folder or has_channels or layout.window:  # Otherwise the rows may be signals.
        axes = axes or _axes_by_channels(values.shape, schema)
    return Table.of_columns(file.path, list(values if axes == "channels-time" else values.T), [])


def _is_vector(array: np.ndarray) -> bool:
    return array.size == max(array.shape)


@np.errstate(all="ignore")
def _floats(array: np.ndarray) -> np.ndarray:
    return np.asarray(array, float)


def _axes_by_channels(shape: tuple[int, ...], schema: Schema) -> str | None:
    """Return a matrix's ``axes`` by the number of channels in training, or else as in training."""
    if shape.count(schema.channels or 0) != 1:
        return schema.layout.axes
    return "channels-time" if shape[0] == schema.channels else "time-channels"


def _read_recording(
    file: NamedArrays, table: Table, names: Names, layout: Layout, schema: Schema
) -> Reading:
    name = names.get("labels") if layout.label != "none" else None
    reading = read_table(table, layout.but(label="none") if name else layout, schema, True)
    if name and len(reading.recordings) == 1:
        array, [recording] = file.arrays[name], reading.recordings
        count = len(recording.values) if array.size > 1 else 1
        labels = as_labels(f"{file.path}, {name}", array, count)
        reading.recordings = [recording._replace(label=labels if count > 1 else labels[0])]
        reading.schema.layout = reading.schema.layout.but(label=name)
    return reading


def _read_collection(
    file: NamedArrays, train: Names, test: Names, layout: Layout, schema: Schema
) -> Reading:
    values = file.arrays[train["signals"]]
    is_table = values.ndim < 3 and values.dtype != object
    own = Schema(rows="signals" if is_table else None)
    if not is_table:
        layout = layout.but(axes=layout.axes or _infer_axes(file, values, schema))
        note(f"each signal read as {layout.axes} (the option `axes`)")
    for role, name in train.items() if len(file.arrays) > 1 else ():
        note(f"{role} from {name}")
    if unused := [name for name in file.arrays if name not in [*train.values(), *test.values()]]:
        note(f"left out {', '.join(unused)}")
    own.layout = layout.but(label=layout.label or train.get("labels"))
    return Reading(
        _read_part(file, train, layout, schema),
        own,
        test=_read_part(file, test, layout, schema) if "signals" in test else [],
        holds_states=train["signals"].lower().startswith("states"),
    )


def _infer_axes(file: NamedArrays, values: np.ndarray, schema: Schema) -> str:
    shapes = set(map(np.shape, values.flat)) if values.dtype == object else {values.shape[1:]}
    if set(map(len, shapes)) != {2}:
        return "time-channels"
    if known := _axes_by_channels(max(shapes), schema):
        return known
    rows, columns = (set(sizes) for sizes in zip(*shapes, strict=True))
    if len(rows) > 1:  # The axis whose length varies is time.
        return "time-channels"
    if len(columns) > 1 or rows == {1}:
        return "channels-time"
    if max(rows) < min(8, max(columns) / 2):
        raise InputError(
            f"{file.path}: each signal is {max(rows)} x {max(columns)}, which may be {max(rows)} "
            "channels. Set the option `axes` to channels-time or time-channels."
        )
    return "time-channels"


def _read_part(file: NamedArrays, names: Names, layout: Layout, schema: Schema) -> list[Recording]:
    place, values = f"{file.path}, {names['signals']}", file.arrays[names["signals"]]
    values = values.ravel() if values.dtype == object else np.atleast_2d(values)
    if not values.size:
        raise InputError(f"{place}: the array is empty.")
    check_size(place, len(values), "signals")
    texts = {role: np.full(len(values), None) for role in ("labels", "groups")}
    for role in texts.keys() & names.keys() - ({"labels"} if layout.label == "none" else set()):
        array = file.arrays[names[role]]
        texts[role] = as_labels(f"{file.path}, {names[role]}", array, len(values))
    if columns := _label_columns(values, layout, schema):
        texts["labels"] = as_labels(place, values[:, columns], len(values))
        values = np.delete(values, columns, axis=1)
    places = [f"{place}, signal {row + 1}" for row in range(len(values))]
    signals = [_signal(*pair, layout.axes) for pair in zip(places, values, strict=True)]
    if "lengths" in names:
        signals = _cut(f"{file.path}, {names['lengths']}", file.arrays[names["lengths"]], signals)
    return list(map(Recording, places, signals, texts["labels"], texts["groups"]))


def _label_columns(values: np.ndarray, layout: Layout, schema: Schema) -> slice | None:
    if values.ndim != 2 or values.dtype.kind not in "iuf":
        return None
    has_room = values.shape[1] > (schema.values_per_signal or np.inf)
    if has_room and not (layout.label or layout.one_hot):
        layout = schema.layout
    if layout.one_hot:
        return slice(-layout.one_hot, None)
    return {"first": slice(0, 1), "last": slice(-1, None)}.get(layout.label or "")


def _signal(place: str, values: np.ndarray, axes: str | None) -> np.ndarray:
    if values.dtype.kind not in "biuf" or values.ndim > 2:
        raise InputError(f"{place}: expected real numbers as (time) or (time, channels).")
    if values.ndim < 2:
        return _floats(values).reshape(-1, 1)
    return _floats(values.T if axes == "channels-time" else values)


def _cut(place: str, lengths: np.ndarray, signals: list[np.ndarray]) -> list[np.ndarray]:
    if lengths.dtype.kind not in "iuf" or lengths.size != len(signals):
        raise InputError(f"{place}: expected a length for each signal.")
    pairs = list(zip(signals, lengths.ravel(), strict=True))
    for number, (signal, length) in enumerate(pairs, 1):
        if not 1 <= length <= len(signal) or length % 1:
            raise InputError(f"{place}, signal {number}: a length of {length} does not fit.")
    return [signal[: int(length)] for signal, length in pairs]


def as_labels(place: str, labels: np.ndarray, count: int) -> np.ndarray:
    """Return ``count`` labels as text, from an array of numbers, of text or of one-hot rows."""
    if labels.dtype == object and all(np.size(cell) <= 1 for cell in labels.flat):  # MATLAB cells.
        labels = np.array([str(cell.item()) if cell.size else "" for cell in labels.flat])
    elif labels.dtype.kind == "S":
        labels = np.char.decode(labels, errors="replace")
    is_matrix = labels.size > count and labels.dtype.kind in "biuf" and labels.ndim == 2
    if is_matrix and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    if labels.size != count or labels.dtype.kind not in "biufU":
        raise InputError(
            f"{place}: expected a label for each of {count} signals, which lie along the first "
            f"axis, but found shape {labels.shape}."
        )
    kinds, codes = np.unique(labels.ravel(), return_inverse=True)
    return np.array(list(map(label_or_empty, canonical(kinds))), object)[codes]
