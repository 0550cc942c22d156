"""Stop where the values themselves speak against the way in which a file was read."""

import re
from pathlib import Path

import numpy as np

from rescore.data.arrays import looks_like_one_recording
from rescore.data.signals import Signals
from rescore.data.suspect_channels import suspect_channels, suspect_steps
from rescore.reading.cells import number
from rescore.reading.column_names import fitting
from rescore.reading.columns.roles import references
from rescore.reading.layout import Layout
from rescore.reading.parsed import note, warn
from rescore.reading.recordings.recording import Reading
from rescore.reading.schema import Schema
from rescore.support.errors import InputError

_FAR = 2  # New data is far off if it leaves the training range by this many times its width.
_QUIET = 20  # New data is too quiet if it swings this many times less than a quiet training signal.
_APART = 20  # A value may mark gaps if it lies this many times the others' range away from them.

Ranges = list[tuple[float, float, float]]


def _extremes(signals: Signals) -> list[np.ndarray]:
    """Return the least and the greatest values, each as a (signals, channels) array."""
    values = signals.values
    if isinstance(values, np.ndarray):
        return [each.reduce(values, axis=1) for each in (np.fmin, np.fmax)]
    return [np.array([each.reduce(x) for x in values]) for each in (np.fmin, np.fmax)]


def measure_ranges(signals: Signals) -> Ranges:
    low, high = _extremes(signals)
    with np.errstate(all="ignore"):
        quiet = np.quantile(np.nan_to_num(high - low), 0.05, axis=0, method="lower")
    found = np.nan_to_num(np.c_[np.fmin.reduce(low), np.fmax.reduce(high), quiet])
    return list(map(tuple, found.tolist()))


def _called(schema: Schema) -> list[str]:
    if schema.channel_names:
        return [f"the channel {name!r}" for name in schema.channel_names]
    count = schema.channels or 1
    return ["the data"] if count == 1 else [f"channel {index + 1}" for index in range(count)]


def _samples(signals: Signals) -> np.ndarray:
    values = signals.values
    return values if isinstance(values, np.ndarray) else np.concatenate(values)[None]


def check_new(path: Path, signals: Signals, trained: Schema, layout: Layout) -> None:
    """Refuse new data that has a marker of gaps, an empty channel or other units than training."""
    if trained.ranges and not trained.is_sound:
        refuse_markers(path, _samples(signals), _called(trained), layout, trained.ranges)
    is_empty = np.isnan(_extremes(signals)[0]).all(axis=0)
    for name, has_none, known in zip(_called(trained), is_empty, trained.ranges, strict=False):
        if has_none and any(known):
            raise InputError(f"{path}: {name} has no values, but the model needs it.")
    refuse_other_units(path, signals, trained, layout)


def refuse_other_units(path: Path, signals: Signals, trained: Schema, layout: Layout) -> None:
    """Ask about a channel that is far outside its range in training, or fills a sliver of it."""
    lows, highs = (extremes.T for extremes in _extremes(signals))
    for name, least, most, known in zip(
        _called(trained), lows, highs, trained.ranges, strict=False
    ):
        low, high, quiet = known
        start, end = float(np.fmin.reduce(least)), float(np.fmax.reduce(most))
        margin = _FAR * (high - low or abs(high) or 1)
        is_far = ((least < low - margin) | (most > high + margin)).mean() > 0.5
        if (is_far or 0 < (end - start) * _QUIET < quiet) and not layout.unit_factor:
            raise InputError(
                f"{path}: {name} runs from {start:.4g} to {end:.4g}, "
                f"{'far outside' if is_far else 'a sliver of'} the training range of {low:.4g} to "
                f"{high:.4g}. Set the option `unit_factor` to what brings it to the units of "
                "training, or to 1 if it is in those."
            )


def check_training(path: Path, reading: Reading, signals: Signals, layout: Layout) -> None:
    """Refuse training data that seems misread, as with swapped axes or a clock as a channel."""
    schema = reading.schema
    if doubt := _doubt_of_shape(reading, signals, layout):
        raise InputError(f"{path}: {doubt}")
    if not schema.is_sound:
        refuse_markers(path, _samples(signals), _called(schema), layout)
        if "none" not in (layout.time_column, layout.ignore_columns):
            _refuse_leaks(path, reading, signals, layout)
    for channel, name in enumerate(_called(schema)):
        if not any(schema.ranges[channel]) and np.isnan(_samples(signals)[..., channel]).all():
            warn(f"{path}: {name} has no values, so nothing is learnt from it.")
    words = [name for name in schema.classes if number(name) is None]
    if len(words) == 1 and len(schema.classes) > 2:
        note(f"the label '{words[0]}' is a class, although the rest are numbers")


def is_usual_marker(value: float) -> bool:
    """Return whether loggers commonly write this number for a gap or an overload."""
    forms = r"(-99|-?999)9*(\.9+)?|-3276[78]|32767|65535|-?9\.9\d*e\+37"
    return bool(re.fullmatch(forms, f"{value:.7g}"))


@np.errstate(over="ignore", invalid="ignore")
def refuse_markers(
    path: Path, samples: np.ndarray, called: list[str], layout: Layout, known: Ranges | None = None
) -> None:
    """Ask about a value that lies far from all others of its channel, as a marker of gaps does.

    The channels lie along the last axis. A number such as -9999 need not lie as far out as others,
    and one within the ``known`` ranges of the training data is no marker.
    """
    if "none" in layout.markers:
        return
    for channel, name in enumerate(called):
        column = samples[..., channel]
        ends = [float(each.reduce(column, axis=None)) for each in (np.fmin, np.fmax)]
        some = np.sort(column.flat[:: 1 + column.size // 1000])
        bulk = some[len(some) * 3 // 4] - some[len(some) // 4]
        if ends[1] - ends[0] < _APART * bulk and not any(map(is_usual_marker, ends)):
            continue
        levels, counts = np.unique(column[np.isfinite(column)], return_counts=True)
        depth = 3 if len(levels) > 12 else 1  # A logger may have several markers.
        if len(levels) < 4 or counts[depth:-depth].sum() < 20:
            continue
        least, most = levels[depth], levels[-1 - depth]
        start = np.argmax((least <= column) & (column <= most)) if column.ndim == 1 else 0
        for outer in [*range(depth), *range(-depth, 0)]:
            marker, nearest = levels[outer], levels[outer + (1 if outer >= 0 else -1)]
            # A frequent level such as "off" is no marker, nor is the transient at a series' start.
            is_transient = marker not in column[start:]
            apart = np.inf if is_transient or 10 * counts[outer] >= column.size else _APART
            if is_usual_marker(marker):
                apart = 0 if marker < 0 <= nearest else 1
            is_known = known and known[channel][0] <= marker <= known[channel][1]
            if abs(marker - nearest) > apart * (most - least) and not is_known:
                raise InputError(
                    f"{path}: {name} holds {marker:.10g}, far from most values ({least:.4g} to "
                    f"{most:.4g}). If that marks a gap or an overload, name it in the option "
                    "`missing`; if not, set that to none."
                )


def _refuse_leaks(path: Path, reading: Reading, signals: Signals, layout: Layout) -> None:
    schema, roles = reading.schema, reading.roles
    suspects, noun, names = suspect_channels(signals.values), "channel", schema.channel_names
    numbers = range(signals.channels)
    if schema.rows == "signals" and signals.channels == 1 and signals.spans is None:
        shortest = min(map(len, signals.values))
        rows = np.array([signal[:shortest, 0] for signal in signals.values[:2000]])
        suspects, noun, names = suspect_steps(rows), "step", schema.column_names
        numbers = range(shortest)
    if roles and len(roles.values) >= len(numbers) and not (roles.table.signals or names):
        noun, numbers = "column", roles.values  # type: ignore[assignment]
    called = names or [str(number + 1) for number in numbers]
    for name in references("measured", layout.measured or (), called):
        suspects = {i: why for i, why in suspects.items() if i not in fitting(name, called)}
    if suspects:
        shown = [f"{repr(called[i]) if names else called[i]} {why}" for i, why in suspects.items()]
        advice = "name it in the option `time_column` or `ignore_columns`" if roles else "remove it"
        raise InputError(
            f"{path}: {noun} {'; '.join(shown[:5])}. A model could score well by that and learn "
            f"nothing. If it is no measurement, {advice}; if it is one, name it in `measured`."
        )


def _doubt_of_shape(reading: Reading, signals: Signals, layout: Layout) -> str | None:
    schema, values, labels = reading.schema, signals.values, signals.labels
    if layout.window or layout.channels:
        return None
    is_open = layout.format == "folder" or schema.layout.format in ("mat", "npz", "npy", "hdf5")
    is_settled = layout.axes or schema.channel_names or reading.holds_states
    if is_open and not is_settled and signals.channels > (steps := max(map(len, values))):
        return (
            f"a signal would be {steps} time step(s) of {signals.channels} channels. Set the "
            "option `axes` to channels-time if it is the reverse, or else to time-channels."
        )
    has_one_per_class = schema.rows == "samples" and len(signals) == len(schema.classes)
    if has_one_per_class and signals.channels > 9 and not is_settled:
        return (
            f"each class would have a single signal, of {signals.channels} channels. If each row "
            "is a signal, set the option `channels`; if not, set `axes` to time-channels."
        )
    names = schema.column_names or ["none"]
    are_steps = all(re.fullmatch(r"(t|time|step|sample)[ _]?[\d.]+", x, re.I) for x in names)
    if are_steps or schema.rows != "signals" or schema.index_base is not None or len(signals) < 100:
        return None
    if labels is None or not isinstance(values, np.ndarray):
        return None
    has_runs = 10 * (labels[1:] != labels[:-1]).sum() < len(labels)
    is_narrow = has_runs and values.shape[1] <= 12
    if is_narrow or looks_like_one_recording(values[:, :12] if has_runs else values):
        return (
            f"each row would be a signal of length {signals.steps}. If rows are samples, set the "
            "option `window` or `signal_column`; if they are signals, set `channels` to 1."
        )
    return None
