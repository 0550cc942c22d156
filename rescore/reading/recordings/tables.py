"""Work out what the rows and columns of one table hold, and then read its recordings."""

from rescore.reading.column_names import is_annotation
from rescore.reading.columns.header import find_table, transposed
from rescore.reading.columns.infer import infer_roles
from rescore.reading.columns.match import match_roles
from rescore.reading.layout import Layout
from rescore.reading.parsed import Sheet, Table, note
from rescore.reading.recordings.recording import Reading
from rescore.reading.recordings.sample_rows import sample_recordings
from rescore.reading.recordings.signal_rows import signal_recordings, surveyed, without_totals
from rescore.reading.schema import Schema

_NOTES = {
    "signal_column": "signals by",
    "time_column": "time from",
    "group": "groups by",
    "ignore_columns": "left out",
    "label": "labels from",
}


def read_sheet(sheet: Sheet, layout: Layout, schema: Schema, in_folder: bool) -> Reading:
    """Read the recordings in a text file or worksheet, whose rows may be signals or time steps."""
    is_recording = in_folder or bool(layout.window or layout.signal_column)
    expected = is_recording and not layout.channels and layout.axes != "channels-time"
    table = find_table(sheet, layout, schema, expected)
    if _has_row_per_channel(table, layout, schema, in_folder):
        return read_table(transposed(table, layout, schema), layout, schema, True)
    by_sample = rows_are_samples(table, layout, schema, in_folder)
    if by_sample != expected:
        table = find_table(sheet, layout, schema, by_sample)
    if by_sample:
        return read_table(table, layout, schema, True)
    reading = read_table(surveyed(table, schema.classes), layout, schema, False)
    reading.recordings = without_totals(reading.recordings, schema.classes)
    return reading


def _has_row_per_channel(table: Table, layout: Layout, schema: Schema, in_folder: bool) -> bool:
    if layout.channels or schema.layout.channels:
        return False
    if layout.axes:
        is_long = schema.channels > 1 if schema.channels else layout.window or layout.signal_column
        return layout.axes == "channels-time" and bool(in_folder or is_long)
    fits = schema.rows == "samples" and not table.names and len(table.head) == schema.channels
    # A single row outside a folder is rather a signal, which may have its label beside it.
    return fits and (in_folder if schema.channels == 1 else schema.layout.axes == "channels-time")


def rows_are_samples(table: Table, layout: Layout, schema: Schema, in_folder: bool) -> bool:
    """Return whether each row of a table is one time step, and not a whole signal."""
    count = layout.channels or schema.layout.channels
    if in_folder and not (count and table.width > 3 * count):
        return True
    if layout.channels:
        return False
    if layout.signal_column or not schema.channels:
        return bool(layout.signal_column or layout.window)
    names = set(map(str.lower, table.names))
    if names.intersection(map(str.lower, schema.column_names or ())):
        return False
    if schema.channel_names and names.issuperset(map(str.lower, schema.channel_names)):
        return True
    if (channels := schema.channels) > 1:
        return not schema.layout.channels or table.width < min(schema.length or 3, 3) * channels
    if schema.rows == "samples":
        return table.width <= max(schema.width or 0, 2)
    has_one_channel = table.width <= 2 or table.width - sum(map(is_annotation, table.names)) == 1
    return has_one_channel and (schema.length is None or table.width < schema.length)


def read_table(table: Table, layout: Layout, schema: Schema, by_sample: bool) -> Reading:
    """Read a table's recordings, with columns matched to ``schema`` or inferred if it is empty."""
    if schema.channels:
        roles = match_roles(table, schema, layout, by_sample)
    else:
        roles = infer_roles(table, layout, by_sample)
    for option in filter(roles.taken.get, _NOTES) if table.names or not table.signals else ():
        note(f"{_NOTES[option]} {' and '.join(map(roles.called, roles[option]))}")
    own = Schema(layout=roles.as_options(layout), width=table.width)
    if by_sample:
        own = own.but(rows="samples", channel_names=roles.value_names())
        turned_off = ["time_column"] * (schema.layout.time_column == "none")
        layout = layout.filled_from(schema.layout, "date_order", *turned_off)
        return Reading(sample_recordings(roles, layout), own, roles)
    if not table.signals or table.index_base is not None:
        own = own.but(rows="signals", column_names=roles.value_names())
    return Reading(signal_recordings(roles, layout.markers), own, roles)
