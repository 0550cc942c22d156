"""Read all recordings of a file or folder, with the labels that paths or a table give them."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rescore.data.labels import label_or_empty
from rescore.reading.layout import Layout
from rescore.reading.parsed import Remarks, check_size
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.recordings.timing import follow_clocks
from rescore.reading.schema import Schema
from rescore.reading.sources.folder import Fields, Listing, list_file, list_folder
from rescore.reading.sources.label_table import LabelTable
from rescore.reading.sources.single_file import read_file
from rescore.support.errors import InputError


def read_recordings(
    path: Path, layout: Layout, schema: Schema, labelled: bool, remarks: Remarks
) -> Reading:
    """Read a file or folder. If ``schema`` is empty, it is inferred from the first file."""
    pattern = layout.pattern or schema.layout.pattern
    if layout.format == "folder":
        listing = list_folder(path, layout, pattern, remarks)
    else:
        listing = list_file(path, layout, pattern)
    table = None
    if listing.label_table and (labelled or layout.group):
        table = LabelTable.open(listing.label_table, layout)
    fields = _field_names(listing, layout, schema)
    inner = _layout_within_files(listing, table, fields, layout)
    reading = _read_files(path, listing, inner, schema, fields, remarks)
    reading.schema.layout = _with_outer_options(reading.schema.layout, listing, fields, layout)
    if table and labelled:
        table.apply(reading, layout, schema, remarks)
    if labelled and layout.group not in (None, "none") and reading.recordings[0].group is None:
        raise InputError(f"{path}: has no column {layout.group!r} for the option `group`.")
    follow_clocks(reading, schema, layout.window, remarks)
    return reading


def _field_names(listing: Listing, layout: Layout, schema: Schema) -> Fields:
    """Return the names of the path pattern's fields that hold the "label" and the "group"."""
    said = next(iter(listing.files.values()))
    labels = [name for name in (layout.label, schema.layout.label, "label") if name in said]
    group = layout.group or schema.layout.group or "group"
    return {"label": labels[0] if labels else "", "group": group}


def _paths_give_labels(listing: Listing, fields: Fields, layout: Layout) -> bool:
    return listing.by_pattern and bool(fields["label"]) and layout.label in (None, fields["label"])


def _layout_within_files(
    listing: Listing, table: LabelTable | None, fields: Fields, layout: Layout
) -> Layout:
    """Turn off ``label`` and ``group`` where the paths or a table of labels supply them."""
    if listing.label_table or _paths_give_labels(listing, fields, layout):
        layout = layout.but(label="none", one_hot=None)
    is_in_paths = listing.by_pattern and fields["group"] in next(iter(listing.files.values()))
    if is_in_paths or (table and table.has_column(fields["group"])):
        layout = layout.but(group="none")
    return layout


def _with_outer_options(found: Layout, listing: Listing, fields: Fields, layout: Layout) -> Layout:
    """Undo ``_layout_within_files``, and name the field or the table that gave the labels."""
    if found.group == "none":
        found = found.but(group=layout.group)
    if listing.label_table:
        return found.but(label=None, label_table=layout.label_table or listing.label_table.name)
    if _paths_give_labels(listing, fields, layout):
        return found.but(label=fields["label"])
    return found


def _read_files(
    path: Path, listing: Listing, layout: Layout, schema: Schema, fields: Fields, remarks: Remarks
) -> Reading:
    """Read the listed files, which must have the channels of training or of the first file."""
    in_folder, is_training = layout.format == "folder", not schema.channels
    check_size(path, len(listing.files), "signals")
    readings, total = [], 0
    for file, said in listing.files.items():
        readings.append(read_file(file, layout, schema, remarks))
        first, last = readings[0], readings[-1]
        if in_folder:
            _name_after_file(last, file.relative_to(path).as_posix())
            _note_label_source(last, said.get(fields["label"]), is_training, layout, remarks)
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


def _note_label_source(
    reading: Reading, from_path: str | None, is_training: bool, layout: Layout, remarks: Remarks
) -> None:
    own = reading.recordings[0].label
    if from_path and own is None:
        remarks.note("labels from the paths")
    elif (
        from_path
        and is_training
        and not (layout.label or layout.one_hot)
        and np.any(own != from_path)
    ):
        raise InputError(
            f"{reading.recordings[0].place}: its labels differ from its folder's name. Set the "
            "option `label` to their column, or `pattern` to {label}/* to take the folders' names."
        )


def _with_fields(recording: Recording, said: Fields, fields: Fields) -> Recording:
    """Give a recording the label and group that its file's path states, unless it has its own."""
    for role, name in fields.items():
        if name in said and recording._asdict()[role] is None:
            found: dict[str, Any] = {role: label_or_empty(said[name])}
            recording = recording._replace(**found)
    return recording
