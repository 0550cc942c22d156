"""Turn recordings into checked signals: each as a whole, or cut into windows."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rescore.data.signals import Signals, stacked, without_padding
from rescore.reading.cells import NOT_UTF8, UNDECODED, without_markers
from rescore.reading.layout import Layout
from rescore.reading.parsed import check_size, note, warn
from rescore.reading.recordings.recording import Recording
from rescore.support.errors import InputError


def assemble(path: Path, recordings: list[Recording], layout: Layout) -> Signals:
    """Return each recording as one signal, or cut into windows if ``layout`` sets ``window``."""
    check_size(path, len(recordings), "signals")
    check_size(path, sum(recording.values.size for recording in recordings), "values")
    channels = recordings[0].values.shape[1]
    recordings = [_cleaned(recording, channels, layout) for recording in recordings]
    if layout.window:
        return _windows(path, recordings, layout)
    places, values, labels, groups, names, *_ = zip(*recordings, strict=True)
    return Signals(
        stacked(list(values)),
        _checked(list(map(_one_label, places, labels)), places, "label"),
        _checked(groups, places, "group"),
        names=list(names) if all(names) else None,
    )


def _cleaned(recording: Recording, channels: int, layout: Layout) -> Recording:
    place, values = recording.place, without_markers(recording.values, layout.markers)
    if not (values.size and np.isfinite(values).all()):
        if np.isinf(values).any():
            raise InputError(f"{place}: a value is infinite. Write a missing value as NaN.")
        if np.isnan(values).all():
            raise InputError(f"{place}: the signal has no values.")
        [values] = without_padding([values])
    if values.shape[1] != channels:
        raise InputError(
            f"{place}: {values.shape[1]} channels, but the first signal has {channels}."
        )
    return recording._replace(values=values * layout.unit_factor if layout.unit_factor else values)


def _one_label(place: str, label: str | np.ndarray | None) -> str | None:
    if not isinstance(label, np.ndarray):
        return label
    labels = sorted(set(label) - {""})
    if len(labels) > 1:
        raise InputError(
            f"{place}: has both the labels {labels[0][:40]!r} and {labels[1][:40]!r}. "
            "Set the option `window` to cut it, or `signal_column` if it holds several signals."
        )
    return labels[0] if labels else None


def _checked(texts: Sequence[str | None], places: Sequence[str], noun: str) -> np.ndarray | None:
    if not any(texts):
        return None
    for place, text in zip(places, texts, strict=True):
        if not text:
            raise InputError(f"{place}: the {noun} is missing. Give every signal one, or none.")
        check_size(place, len(text), "characters in a label")
        if UNDECODED in text:
            raise InputError(f"{place}: {NOT_UTF8}")
    return np.array(texts, dtype=str)


def _windows(path: Path, recordings: list[Recording], layout: Layout) -> Signals:
    size = layout.window or 1
    starts = _window_starts(path, recordings, size, layout.step or size)
    is_labelled = any(np.any(np.asarray(each.label, object).astype(bool)) for each in recordings)
    blocks, labels, spans, left_out = [], [], [], Counter[str]()
    for index, own in starts.items():
        own, own_labels = _usable(recordings[index], own, size, is_labelled, left_out)
        blocks.append(sliding_window_view(recordings[index].values, size, axis=0).mT[own])
        labels += list(own_labels)
        ends, rows = np.c_[own, own + size], recordings[index].rows
        spans.append(np.c_[np.full(len(own), index), ends if rows is None else rows[ends]])
    for cause, count in (+left_out).items():
        note(f"left out {count} window(s) {cause}")
    if not labels:
        raise InputError(f"{path}: no window of {size} has values and one label. Shorten `window`.")
    values = np.ascontiguousarray(blocks[0] if len(blocks) == 1 else np.concatenate(blocks))
    every = np.concatenate(spans)
    places, _, _, stated, names, *_ = zip(*(recordings[i] for i in every[:, 0]), strict=True)
    classes, groups = _checked(labels, places, "label"), _checked(stated, places, "group")
    # A recording's windows form a group, unless holding it out would take a class's only one.
    is_scarce = classes is not None and len(set(zip(places, labels, strict=True))) == len({*labels})
    if groups is None and layout.group != "none" and not is_scarce:
        pairs = zip(names, places, strict=True)
        groups = np.array([name or place.removeprefix(f"{path}, ") for name, place in pairs])
    return Signals(values, classes, groups, every, [name or path.name for name in names])


def _window_starts(
    path: Path, recordings: list[Recording], size: int, step: int
) -> dict[int, np.ndarray]:
    """Return the first sample of every window, by recording. Windows start anew after a pause."""
    longest = max(len(recording.values) for recording in recordings)
    if longest < size:
        raise InputError(
            f"{path}: the longest recording has {longest} samples, fewer than the `window` of "
            f"{size}. If each row is a recording, set the option `channels`."
        )
    step, starts, short = min(step, longest), {}, []
    for index, recording in enumerate(recordings):
        own = np.concatenate([np.arange(a, b - size + 1, step) for a, b in recording.stretches()])
        if len(recording.values) >= size:
            starts[index] = own[own + size <= len(recording.values)]
        else:
            short.append(recording.name or recording.place)
    count = sum(map(len, starts.values()))
    check_size(path, count, "signals")
    check_size(path, count * size * recordings[0].values.shape[1], "values")
    if not count:
        raise InputError(
            f"{path}: a pause or an empty row lies within every `window` of {size}. Shorten it."
        )
    note(f"windows of {size} samples, every {step}")
    if pauses := sum(len(recording.pauses) for recording in recordings):
        note(f"no window spans any of {pauses} pause(s) or empty row(s) between takes")
    if short:
        warn(f"Left out {len(short)} recording(s) shorter than the `window`, such as {short[0]}.")
    return starts


def _usable(
    recording: Recording, starts: np.ndarray, size: int, is_labelled: bool, left_out: Counter[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and labels of the usable windows, and count the others in ``left_out``."""
    labels = recording.label
    if isinstance(labels, np.ndarray):
        is_mixed = _count_within(labels[1:] != labels[:-1], starts, size - 1) > 0
        labels = labels[starts]
    else:
        is_mixed, labels = np.zeros(len(starts), bool), np.full(len(starts), labels, object)
    has_value = ~np.isnan(recording.values).all(axis=1)
    faults = {
        "that span two labels": is_mixed,
        "without a label": ~labels.astype(bool) & is_labelled,
        "without a value": _count_within(has_value, starts, size) == 0,
    }
    is_kept = np.ones(len(starts), bool)
    for cause, has_fault in faults.items():
        left_out[cause] += int((has_fault & is_kept).sum())
        is_kept &= ~has_fault
    return starts[is_kept], labels[is_kept]


def _count_within(flags: np.ndarray, starts: np.ndarray, size: int) -> np.ndarray:
    places = np.flatnonzero(flags)
    return np.searchsorted(places, starts + size) - np.searchsorted(places, starts)
