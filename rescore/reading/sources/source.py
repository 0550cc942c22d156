"""Read all recordings of a file or folder, with the labels that paths or a table give them."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rescore.data.labels import label_or_empty
from rescore.reading.layout import Layout
from rescore.reading.parsed import check_size, note
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.recordings.timing import follow_clocks
from rescore.reading.schema import Schema
from rescore.reading.sources.folder import Fields, Listing, list_file, list_folder
from rescore.reading.sources.label_table import LabelTable
from rescore.reading.sources.single_file import read_file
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
    """Read the listed files, which must have the channels of training or of the first file."""
    in_folder, is_training = layout.format == "folder", not schema.channels
    check_size(path, len(listing.files), "signals")
    readings, total = [], 0
    for file, said in listing.files.items():
        readings.append(read_file(file, layout, schema))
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
    """Give a recording the label and group that its file's path states, unless it has its own."""
    for role, name in fields.items():
        if name in said and recording._asdict()[role] is None:
            found: dict[str, Any] = {role: label_or_empty(said[name])}
            recording = recording._replace(**found)
    return recording
