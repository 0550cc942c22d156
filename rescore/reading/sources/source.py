"""Read all recordings of a file or folder, with the labels that paths or a table give them."""

from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rescore.data.labels import label_or_empty
from rescore.reading.column_names import listed
from rescore.reading.layout import Layout
from rescore.reading.parsed import NamedArrays, Sheet, Sound, Table, check_size, note
from rescore.reading.parsers import parse_file
from rescore.reading.recordings.arrays import read_arrays
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.recordings.signal_rows import surveyed, unfold_channels
from rescore.reading.recordings.tables import read_sheet, read_table, rows_are_samples
from rescore.reading.recordings.timing import follow_clocks
from rescore.reading.schema import Schema
from rescore.reading.sources.folder import Fields, Listing, list_file, list_folder
from rescore.reading.sources.label_table import LabelTable
from rescore.support.errors import InputError


def read_recordings(path: Path, layout: Layout, schema: Schema, labelled: bool) -> Reading:
    """Read a file or folder. If ``schema`` is empty, it is inferred from the first file."""
    pattern = layout.pattern or schema.layout.pattern
    if layout.format == "folder":
        listing = list_folder(path, layout, pattern)
    else:
        listing = list_file(path, layout, pattern)
    table = None
    if listing.label_table and (labelled or layout.group):
        table = LabelTable.open(listing.label_table, layout)
    said = next(iter(listing.files.values()))
    label = next((x for x in (layout.label, schema.layout.label, "label") if x and x in said), "")
    group = layout.group or schema.layout.group or "group"
    # What the paths or a table of labels supply is not looked for within the files.
    inner = layout
    label_is_in_paths = listing.by_pattern and label and layout.label in (None, label)
    if listing.label_table or label_is_in_paths:
        inner = inner.but(label="none", one_hot=None)
    if (listing.by_pattern and group in said) or (table and table.has_column(group)):
        inner = inner.but(group="none")
    reading = _read_files(path, listing, inner, schema, {"label": label, "group": group})
    found = reading.schema.layout
    found = found.but(group=layout.group) if found.group == "none" else found
    if listing.label_table:
        found = found.but(label=None, label_table=layout.label_table or listing.label_table.name)
    elif label_is_in_paths:
        found = found.but(label=label)
    reading.schema.layout = found
    if table and labelled:
        table.apply(reading, layout, schema)
    if labelled and layout.group not in (None, "none") and reading.recordings[0].group is None:
        raise InputError(f"{path}: has no column {layout.group!r} for the option `group`.")
    follow_clocks(reading, schema, layout.window)
    return reading


def _read_files(
    path: Path, listing: Listing, layout: Layout, schema: Schema, fields: Fields
) -> Reading:
    in_folder, is_training = layout.format == "folder", not schema.channels
    check_size(path, len(listing.files), "signals")
    readings, total = [], 0
    for file, said in listing.files.items():
        readings.append(_read_file(file, layout, schema))
        first, last = readings[0], readings[-1]
        if in_folder:
            _name_after_file(last, file.relative_to(path).as_posix())
            is_open = is_training and not (layout.label or layout.one_hot)
            _note_label_source(last.recordings[0], said.get(fields["label"]), is_open)
        last.recordings = [_with_fields(recording, said, fields) for recording in last.recordings]
        total += sum(recording.values.size for recording in last.recordings)
        check_size(path, total, "values")
        if is_training:  # If the first file has no header, a later one names the channels.
            schema = first.schema
            schema.channel_names = schema.channel_names or last.schema.channel_names
        last.roles = first.roles  # This frees the text of a later file's table.
    first.recordings = list(chain.from_iterable(reading.recordings for reading in readings))
    return first


def _name_after_file(reading: Reading, file_name: str) -> None:
    for index, recording in enumerate(reading.recordings):
        own = recording.name or (str(index + 1) if len(reading.recordings) > 1 else None)
        name = f"{file_name}:{own}" if own else file_name
        reading.recordings[index] = recording._replace(name=name)


def _note_label_source(first: Recording, from_path: str | None, is_open: bool) -> None:
    if from_path and first.label is None:
        note("labels from the paths")
    elif from_path and is_open and np.any(first.label != from_path):
        raise InputError(
            f"{first.place}: its labels differ from its folder's name. Set the "
            "option `label` to their column, or `pattern` to {label}/* to take the folders' names."
        )


def _with_fields(recording: Recording, said: Fields, fields: Fields) -> Recording:
    for role, name in fields.items():
        if name in said and recording._asdict()[role] is None:
            found: dict[str, Any] = {role: label_or_empty(said[name])}
            recording = recording._replace(**found)
    return recording


def _read_file(path: Path, layout: Layout, schema: Schema) -> Reading:
    in_folder = layout.format == "folder"
    parsed, layout = parse_file(path, layout, schema.layout)
    match parsed:
        case Sound() as sound:
            reading = _read_sound(sound, layout, schema)
        case NamedArrays() as arrays:
            reading = read_arrays(arrays, layout, schema, in_folder)
        case Sheet() as sheet:
            reading = read_sheet(sheet, layout, schema, in_folder)
        case Table() as table if table.columns:
            by_sample = rows_are_samples(table, layout, schema, in_folder)
            table = table if by_sample else surveyed(table, schema.classes)
            reading = read_table(table, layout, schema, by_sample)
        case Table() as table:
            reading = _read_typed(table, layout, schema)
    if reading.schema.rows != "samples":
        unfold_channels(reading, layout, schema)
    for option in ("ignore_columns", "signal_column", "time_column"):
        if reading.roles is None and getattr(layout, option) not in (None, "none"):
            raise InputError(f"{path}: has no columns for the option `{option}`.")
    reading.schema.channels = count = reading.recordings[0].values.shape[1]
    if schema.channels and count != schema.channels:
        whose = "the model has" if schema.classes else "earlier files have"
        names = f" ({listed(schema.channel_names)})" if schema.channel_names else ""
        raise InputError(f"{path} has {count} channels; {whose} {schema.channels}{names}.")
    return reading


def _read_typed(table: Table, layout: Layout, schema: Schema) -> Reading:
    if table.names:
        by_sample = not table.signals and rows_are_samples(table, layout, schema, False)
        return read_table(table, layout, schema, by_sample)
    if table.index_base is not None:
        table = _with_training_indices(table, layout, schema)
    if table.index_base == 0:
        note("indices count from 0")
    reading = read_table(table, Layout(), Schema(), False)
    side = "last" if table.index_base is None else "first"
    own = reading.schema.but(layout=layout.but(label=side), width=None, index_base=table.index_base)
    return Reading(reading.recordings, own)


def _with_training_indices(table: Table, layout: Layout, schema: Schema) -> Table:
    """Pad the signals of a sparse (LIBSVM) file with zeros, to the index range of training."""
    own, values = table.index_base or 0, np.array(table.signals)
    base = own if schema.index_base is None else schema.index_base
    steps = own - base + values.shape[1]
    length = steps if layout.window else schema.values_per_signal or steps
    if own < base or steps > length:
        line, _ = list(table.rows())[(values[:, 0 if own < base else -1] != 0).argmax()]
        cause = f"{steps} steps from index {base}, but the training data has {length}"
        cause = "an index 0, but training counted from 1" if own < base else cause
        raise InputError(f"{table.place(line)}: {cause}.")
    check_size(table.path, length * len(values), "values")
    values = np.pad(values, [(0, 0), (own - base, length - steps), (0, 0)])
    return replace(table, signals=list(values), index_base=base)


def _read_sound(sound: Sound, layout: Layout, schema: Schema) -> Reading:
    """Bring a sound to the sampling rate and the number of channels of the training data."""
    values, rate = sound.samples, schema.sample_rate or sound.rate
    channels = schema.channels if schema.is_sound and schema.channels else values.shape[1]
    ratio = Fraction(rate, sound.rate)
    check_size(sound.path, len(values) * channels * ratio.numerator / ratio.denominator, "values")
    check_size(sound.path, 20 * max(ratio.as_integer_ratio()), "values")  # The filter's length.
    note(f"sound at {rate} Hz")
    if values.shape[1] != channels and 1 in (values.shape[1], channels):
        note(f"brought {values.shape[1]} channel(s) to {channels}")
        values = np.repeat(values.mean(axis=1, keepdims=True), channels, axis=1)
    if ratio != 1 and len(values):
        from scipy.signal import resample_poly

        note(f"resampled from {sound.rate} Hz")
        values = resample_poly(values, ratio.numerator, ratio.denominator)
    own = Schema(layout=layout, rows="samples", width=channels, is_sound=True, sample_rate=rate)
    return Reading([Recording(str(sound.path), values)], own)
