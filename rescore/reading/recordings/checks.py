"""Warn where the values themselves speak against the way in which a file was read."""

import re
from pathlib import Path

import numpy as np

from rescore.data.signals import Signals
from rescore.data.suspect_channels import suspect_channels, suspect_steps
from rescore.reading.cells import number
from rescore.reading.layout import Layout
from rescore.reading.parsed import Remarks
from rescore.reading.recordings.recording import Reading
from rescore.reading.schema import Schema
from rescore.support.errors import InputError

_FAR = 2  # New data is far off if it leaves the training range by this many times its width.
_QUIET = 20  # New data is too quiet if it swings this many times less than a quiet training signal.
_APART = 20  # A value may mark gaps if it lies this many times the others' range away from them.
_USUAL_MARKER = re.compile(r"(-99|-?999)9*(\.9+)?|-3276[78]|32767|65535")
_LEAK = "A model could score well by it and learn nothing about the signals."

Ranges = list[tuple[float, float, float]]


def measure_ranges(signals: Signals) -> Ranges:
    """Return each channel's least value, its greatest value, and the swing of a quiet signal.

    That swing is the peak-to-peak amplitude that 95% of the signals exceed.
    """
    values = signals.values
    if isinstance(values, np.ndarray):
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    else:
        low, high = (np.array([f.reduce(x, axis=0) for x in values]) for f in (np.fmin, np.fmax))
    with np.errstate(all="ignore"):
        quiet = np.quantile(np.nan_to_num(high - low), 0.05, axis=0, method="lower")
    found = np.nan_to_num(np.c_[np.fmin.reduce(low), np.fmax.reduce(high), quiet])
    return list(map(tuple, found.tolist()))


def _called(schema: Schema, channel: int) -> str:
    if schema.channel_names:
        return f"the channel {schema.channel_names[channel]!r}"
    return "the data" if schema.channels == 1 else f"channel {channel + 1}"


def check_range(ranges: Ranges, trained: Schema, remarks: Remarks) -> None:
    """Warn if a channel's range in new data is far from that in training, as with other units."""
    for channel, (own, (low, high, quiet)) in enumerate(zip(ranges, trained.ranges, strict=False)):
        margin = _FAR * (high - low or abs(high) or 1)
        is_far = own[0] < low - margin or own[1] > high + margin
        if is_far or (own[1] - own[0]) * _QUIET < quiet:
            remarks.warn(
                f"{_called(trained, channel)} runs from {own[0]:.4g} to {own[1]:.4g}, "
                f"{'far outside' if is_far else 'a sliver of'} the training range of {low:.4g} to "
                f"{high:.4g}. Check its units, and name any marker of gaps in the option `missing`."
            )
            return


def check_empty_channels(signals: Signals, schema: Schema, remarks: Remarks) -> None:
    """Warn of each channel that has no value in any signal."""
    is_empty = np.ones(signals.channels, bool)
    for signal in signals.values:
        is_empty &= np.isnan(signal).all(axis=0)
        if not is_empty.any():
            return
    for channel in np.flatnonzero(is_empty)[:5]:
        remarks.warn(
            f"{_called(schema, channel)} has no values. Check the sensor, or leave its column out "
            "of the training data with the option `ignore_columns`."
        )


def check_training(reading: Reading, signals: Signals, layout: Layout, remarks: Remarks) -> None:
    """Warn of signs that training data was misread, such as swapped axes or a clock as a channel.

    ``layout`` holds the reading options that the user gave.
    """
    schema = reading.schema
    if not schema.is_sound:
        values = signals.values
        samples = values if isinstance(values, np.ndarray) else np.concatenate(values)
        called = [_called(schema, channel) for channel in range(signals.channels)]
        refuse_markers(Path(reading.recordings[0].place), samples, called, layout)
        if "none" not in (layout.time_column, layout.ignore_columns):
            _check_leaks(reading, signals, remarks)
    if not (layout.window or layout.channels):
        _check_axes(reading, signals, layout, remarks)
        _check_files(signals, schema, remarks)
        _check_rows(signals, schema, remarks)
    words = [name for name in schema.classes if number(name) is None]
    if len(words) == 1 and len(schema.classes) > 2:
        remarks.note(f"the label '{words[0]}' is a class, although the rest are numbers")


def refuse_markers(path: Path, samples: np.ndarray, called: list[str], layout: Layout) -> None:
    """Ask about a value that lies far from all others of its channel, as a marker of gaps does.

    The channels lie along the last axis. A number such as -9999 need not lie as far out as others.
    """
    if "none" in layout.markers:
        return
    for channel, name in enumerate(called):
        column = samples[..., channel]
        low, high = np.fmin.reduce(column, axis=None), np.fmax.reduce(column, axis=None)
        is_inner = (column > low) & (column < high)
        least = float(column.min(where=is_inner, initial=high))
        most = float(column.max(where=is_inner, initial=low))
        for marker, distance in ((low, least - low), (high, high - most)):
            apart = _APART
            if _USUAL_MARKER.fullmatch(f"{marker:.6g}"):
                apart = 0 if marker < 0 <= least else 1
            if distance > apart * (most - least) and most > least and is_inner.sum() >= 20:
                raise InputError(
                    f"{path}: {name} holds {marker:.10g}, far from its other values ({least:.4g} "
                    f"to {most:.4g}). If that marks a gap or an overload, name it in the option "
                    "`missing`; if not, set that to none."
                )


def _check_leaks(reading: Reading, signals: Signals, remarks: Remarks) -> None:
    """Warn of channels and columns whose values look like a clock, a counter or an identifier."""
    schema, roles = reading.schema, reading.roles
    advice = "name it in the option `time_column` or `ignore_columns`"
    advice = advice if schema.rows == "samples" else "remove it from the data"
    for channel, reason in list(suspect_channels(signals.values).items())[:5]:
        remarks.warn(
            f"{_called(schema, channel)} {reason}. {_LEAK} If it is no measurement, {advice}; if "
            "it is one, set `time_column` to none."
        )
    if schema.rows == "signals" and signals.channels == 1 and signals.spans is None:
        shortest = min(map(len, signals.values))
        rows = np.array([signal[:shortest, 0] for signal in signals.values[:2000]])
        for step, reason in list(suspect_steps(rows).items())[:5]:
            column = roles.called(roles.values[step]) if roles else f"step {step + 1}"
            remarks.warn(
                f"{column} {reason}. {_LEAK} If it is no measurement, leave it out; if it is one, "
                "set the option `ignore_columns` to none."
            )


def _check_axes(reading: Reading, signals: Signals, layout: Layout, remarks: Remarks) -> None:
    """Warn of signals with more channels than time steps, where nothing says which is which."""
    is_open = layout.format == "folder" or reading.schema.layout.format in ("mat", "npz", "npy")
    is_settled = layout.axes or reading.schema.channel_names or reading.holds_states
    steps = max(map(len, signals.values))
    if is_open and not is_settled and signals.channels > steps:
        remarks.warn(
            f"a signal is read as {steps} time step(s) of {signals.channels} channels. Set the "
            "option `axes` to channels-time if it is the reverse, or else to time-channels."
        )


def _check_files(signals: Signals, schema: Schema, remarks: Remarks) -> None:
    """Warn if each class has just one signal, with many channels: its rows may be the signals."""
    if schema.rows == "samples" and len(signals) == len(schema.classes) and signals.channels > 9:
        remarks.warn(
            f"each class has a single signal, of {signals.channels} channels. If each row is a "
            "signal, set the option `channels` to the number of channels in a row."
        )


def _check_rows(signals: Signals, schema: Schema, remarks: Remarks) -> None:
    """Warn if the rows that were read as signals look like the samples of one recording."""
    if schema.rows != "signals" or schema.index_base is not None or len(signals) < 100:
        return
    values, labels = signals.values, signals.labels
    if isinstance(values, np.ndarray) and labels is not None and _is_stream(values[..., 0], labels):
        remarks.warn(
            f"each row is read as a signal of length {signals.steps}. If rows are samples, set "
            "the option `window` or `signal_column`; if they are signals, set `channels` to 1."
        )


def _is_stream(rows: np.ndarray, labels: np.ndarray) -> bool:
    """Return whether a table's rows look like the time steps of one recording, and not signals.

    They do if they are very short, or if neighbouring rows share a label and have similar values.
    """
    has_runs = 10 * (labels[1:] != labels[:-1]).sum() < len(rows)
    if rows.shape[1] <= (12 if has_runs else 6):
        return True
    first = np.nan_to_num(rows[:1000][labels[:1000] == labels[0]])
    if not has_runs or len(first) <= 20:
        return False
    with np.errstate(all="ignore"):
        is_smooth = np.diff(first, axis=0).var(axis=0) < 0.4 * first.var(axis=0)
    return bool(is_smooth.mean() > 0.5)
