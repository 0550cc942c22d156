"""What the values themselves say against the way that a file was read."""

from collections.abc import Iterator

import numpy as np

from rescore.data.layout import Layout
from rescore.data.readers.contents import Description, Found
from rescore.data.readers.text import number
from rescore.data.signals import Signals

_FAR = 2  # widths of the training range
_QUIET = 20  # times smaller than a quiet training signal
_APART = 20  # widths of the range of all other values

Ranges = list[tuple[float, float, float]]


def ranges(signals: Signals) -> Ranges:
    """Each channel's least and greatest value, and the swing that 95% of signals exceed."""
    if isinstance(values := signals.values, np.ndarray):
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    else:
        low, high = (np.array([f.reduce(x, axis=0) for x in values]) for f in (np.fmin, np.fmax))
    with np.errstate(all="ignore"):
        quiet = np.quantile(np.nan_to_num(high - low), 0.05, axis=0, method="lower")
    found = np.nan_to_num(np.c_[np.fmin.reduce(low), np.fmax.reduce(high), quiet])
    return [(a, b, c) for a, b, c in found.tolist()]


def _called(data: Description, channel: int, count: int) -> str:
    if data.channel_names:
        return f"the channel {data.channel_names[channel]!r}"
    return f"channel {channel + 1}" if count > 1 else "the data"


def about_range(data: Description, trained: Ranges) -> Iterator[str]:
    for channel, (own, (low, high, quiet)) in enumerate(zip(data.ranges, trained, strict=False)):
        margin = _FAR * (high - low or abs(high) or 1)
        is_far = own[0] < low - margin or own[1] > high + margin
        if is_far or (own[1] - own[0]) * _QUIET < quiet:
            yield (
                f"{_called(data, channel, len(trained))} runs from {own[0]:.4g} to {own[1]:.4g}, "
                f"{'far outside' if is_far else 'a sliver of'} the training range of {low:.4g} to "
                f"{high:.4g}. Check its units, and name any marker of gaps in the option `missing`."
            )
            return


def about_training(found: Found, signals: Signals, layout: Layout) -> Iterator[str]:
    """Each doubt names the option that settles it."""
    data, values = found.data, signals.values
    steps = max(map(len, values))
    if not (data.is_sound or layout.missing == "none"):
        yield from _about_markers(data, signals)
    if (
        data.width
        and not data.is_sound
        and not layout.time_column
        and layout.ignore_columns != "none"
    ):
        yield from _about_clocks(found)
    is_open = layout.format in ("folder", "mat", "npz", "npy") and not data.channel_names
    if is_open and signals.channels > steps and not (data.layout.axes or layout.window):
        yield (
            f"a signal is read as {steps} time step(s) of {signals.channels} channels. Set the "
            "option `axes` to channels-time if it is the reverse, or else to time-channels."
        )
    is_table = data.flat and layout.format != "libsvm" and not (layout.channels or layout.window)
    if is_table and isinstance(values, np.ndarray) and _is_stream(values[..., 0], signals.labels):
        yield (
            f"each row is read as a signal of length {steps}. If rows are samples, set the option "
            "`window` or `signal_column`; if they are signals, set `channels` to 1."
        )
    classes = [] if signals.labels is None else np.unique(signals.labels).tolist()
    if len(words := [name for name in classes if number(name) is None]) == 1 < len(classes) - 1:
        found.notes.append(f"the label '{words[0]}' is a class, although the rest are numbers")


def _about_markers(data: Description, signals: Signals) -> Iterator[str]:
    values = signals.values
    samples = values if isinstance(values, np.ndarray) else np.concatenate(values)
    for channel, (low, high, _) in enumerate(data.ranges):
        column = samples[..., channel]
        if (is_inner := (column > low) & (column < high)).sum() < 20:
            continue
        least = float(column.min(where=is_inner, initial=high))
        most = float(column.max(where=is_inner, initial=low))
        if max(least - low, high - most) > _APART * (most - least) > 0:
            marker = low if least - low > high - most else high
            yield (
                f"{_called(data, channel, len(data.ranges))} holds {marker:.10g}, far from its "
                f"other values ({least:.4g} to {most:.4g}). If that marks a gap or an overload, "
                "name it in the option `missing`; if not, set that to none."
            )
            return


def _about_clocks(found: Found) -> Iterator[str]:
    long = [recording.values[:5000] for recording in found.recordings[:200]]
    with np.errstate(all="ignore"):
        steps = np.concatenate([np.diff(values, axis=0) for values in long])
    rises = (20 * (steps < 0).sum(axis=0) < len(steps) / 10) & (
        2 * (steps > 0).sum(axis=0) > len(steps)
    )
    if len(steps) >= 20 and 0 < rises.sum() < len(rises):
        yield (
            f"{_called(found.data, int(rises.argmax()), len(rises))} only rises, as a clock or a "
            "counter does. If it is one, name it in the option `time_column`; if not, set that "
            "to none."
        )


def _is_stream(rows: np.ndarray, labels: np.ndarray | None) -> bool:
    """Many rows that are very short, or that keep their label and follow on from each other."""
    if len(rows) < 100 or labels is None:
        return False
    has_runs = 10 * (labels[1:] != labels[:-1]).sum() < len(rows)
    if rows.shape[1] <= (12 if has_runs else 6):
        return True
    first = np.nan_to_num(rows[:1000][labels[:1000] == labels[0]])
    with np.errstate(all="ignore"):
        is_smooth = (
            np.diff(first, axis=0).var(axis=0) < 0.4 * first.var(axis=0)
            if len(first) > 20
            else [False]
        )
    return bool(has_runs and np.mean(is_smooth) > 0.5)
