"""Separate the channels of signals that are each stored flat, in one row of a table."""

import re

import numpy as np

from rescore.reading.column_names import listed
from rescore.reading.layout import Layout
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.schema import Schema
from rescore.support.errors import InputError


def unfold_channels(reading: Reading, layout: Layout, schema: Schema) -> None:
    """Reshape each flat recording in ``reading`` to (time, channels), if ``channels`` is set."""
    layout = layout.filled_from(schema.layout, "channels", "axes")
    named = _named_channels(reading, schema)
    if not schema.channels:
        _ask_about_channels(reading.recordings[0], layout, named)
    if (layout.channels or 1) > 1 and reading.recordings[0].values.shape[1] == 1:
        places = np.array(list(named.values())).T if len(named) == layout.channels else None
        reading.recordings = [_unfolded(row, layout, places) for row in reading.recordings]
        reading.test = [_unfolded(row, layout, places) for row in reading.test]
        reading.schema.channel_names = None if places is None else list(named)


def _ask_about_channels(first: Recording, layout: Layout, named: dict[str, list[int]]) -> None:
    if named and not layout.channels:
        raise InputError(
            f"{first.place}: the columns of {listed(list(named))} may be channels. Set the option "
            f"`channels` to {len(named)}, or to 1 if they are not."
        )
    if layout.channels not in (None, 1, len(named), first.values.shape[1]) and not layout.axes:
        raise InputError(
            f"{first.place}: set the option `axes` to channels-time if each channel's samples "
            "stand together, or to time-channels if the channels alternate."
        )


def _unfolded(recording: Recording, layout: Layout, places: np.ndarray | None) -> Recording:
    row, count = recording.values[:, 0], layout.channels or 1
    if len(row) % count or (places is not None and places.size != len(row)):
        cause = f"{len(row)} values do not make {count} `channels` of one length"
        raise InputError(f"{recording.place}: {cause}.")
    if places is not None:
        return recording._replace(values=row[places])
    is_blocked = layout.axes == "channels-time"
    values = row.reshape(count, -1).T if is_blocked else row.reshape(-1, count)
    return recording._replace(values=values)


def _named_channels(reading: Reading, schema: Schema) -> dict[str, list[int]]:
    """Return the positions in a row of each channel's values, from names such as ax_0, ay_0, ax_1.

    The channels come in the order of the training data. Other names give an empty dict.
    """
    names = reading.schema.column_names or []
    if len(schema.column_names or []) == len(reading.recordings[0].values):
        names = schema.column_names or []
    shapes = (r"(.*\D)(\d{1,9})(\D*)", r"(\D*)(\d{1,9})(\D.*)")  # The step is last, or first.
    named = min(filter(None, (_by_stem(names, shape) for shape in shapes)), key=len, default={})
    known = schema.channel_names or []
    return {name: named[name] for name in known} if set(known) == set(named) else named


def _by_stem(names: list[str], shape: str) -> dict[str, list[int]]:
    """Group column names such as ax_0, ay_0, ax_1 into channels, such as {"ax": [0, 2], ...}.

    The regular expression ``shape`` splits a name around its time step. The result is empty unless
    there are several channels, all with the same time steps.
    """
    channels: dict[str, dict[int, int]] = {}
    for index, name in enumerate(names):
        match = re.fullmatch(shape, name)
        if match and re.search(r"[^\W\d_]", match[1] + match[3]):
            stem = (match[1] + match[3]).strip("_-. []()")
            channels.setdefault(stem, {})[int(match[2])] = index
    steps = set(map(frozenset, channels.values()))
    if len(steps) != 1 or not 1 < len(channels) < len(names) == len(channels) * len(*steps):
        return {}
    return {stem: [columns[t] for t in sorted(columns)] for stem, columns in channels.items()}
