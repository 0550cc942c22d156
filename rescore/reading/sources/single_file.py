"""Read the recordings in one data file of any format, laid out as a schema says or inferred."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from rescore.reading.column_names import listed
from rescore.reading.layout import Layout
from rescore.reading.parsed import NamedArrays, Sheet, Sound, Table, check_size, note
from rescore.reading.parsers import parse_file
from rescore.reading.recordings.arrays import read_arrays
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.recordings.signal_rows import surveyed, unfold_channels
from rescore.reading.recordings.tables import read_sheet, read_table, rows_are_samples
from rescore.reading.schema import Schema
from rescore.support.errors import InputError


def read_file(path: Path, layout: Layout, schema: Schema) -> Reading:
    """Read one file's recordings. ``schema`` is empty if this is the first training file."""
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
    """Read an ARFF, .ts or LIBSVM file, whose format says which cells are numbers."""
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
