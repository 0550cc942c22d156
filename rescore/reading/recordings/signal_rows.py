"""Read a table in which each row is a whole signal, and separate the channels within a row."""

import random
import re
from collections import deque
from dataclasses import replace

import numpy as np

from rescore.reading.cells import filled, number, numbers, numbers_among, padded
from rescore.reading.column_names import ID_NAME, count_captioned, listed, total_word
from rescore.reading.columns.edges import is_fraction
from rescore.reading.columns.roles import Roles, hot_column
from rescore.reading.layout import Layout
from rescore.reading.parsed import NumberedRow, Table, check_size, note
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.schema import Schema
from rescore.support.errors import InputError

_SAMPLE_ROWS = 2000


def surveyed(table: Table, classes: list[str]) -> Table:
    """Scan a table of one signal per row, and return it with its width and a random sample of rows.

    The first rows alone would mislead if the table is sorted by class or its rows differ in length.
    """
    rng, sample, tail = random.Random(0), list[NumberedRow](), deque[NumberedRow](maxlen=50)
    total, widest, narrowest = 0, 0, table.width
    for count, (line, cells) in enumerate(table.rows(), 1):
        total += max(len(cells), len(table.names))
        check_size(table.path, count, "signals")
        check_size(table.path, total, "values")
        widest, narrowest = max(widest, len(filled(cells))), min(narrowest, len(cells))
        tail.append((line, cells))
        slot = count - 1 if count <= _SAMPLE_ROWS else rng.randrange(count)
        if slot < _SAMPLE_ROWS:
            sample[slot : slot + 1] = [(line, cells)]
    is_ragged = not table.names and narrowest < widest
    table = replace(table, width=len(table.names) or widest, is_ragged=is_ragged)
    last, dropped = list(tail), set()
    end = len(last) - count_captioned(last)
    for line, cells in last[end:]:
        if total_word(cells) not in classes and _cannot_be_signal(cells, last[end - 1][1]):
            dropped.add(line)
            note(f"left out the row {total_word(cells)!r} in line {line}")
    return replace(
        table,
        rows=lambda: (row for row in table.rows() if row[0] not in dropped),
        head=[padded(cells, table.width) for cells in table.head],
        sample=[fitted(table, *row) for row in sample if row[0] <= last[end - 1][0]],
    )


def _cannot_be_signal(cells: list[str], above: list[str]) -> bool:
    pairs = zip(cells, above, strict=False)
    is_misplaced = any(total_word([cell]) and numbers_among([other]) for cell, other in pairs)
    return is_misplaced or 2 * len(numbers_among(cells)) < len(numbers_among(above))


def fitted(table: Table, line: int, cells: list[str]) -> list[str]:
    """Return a row's cells at the table's width, or just trimmed if the table is ragged."""
    if len(cells) == table.width and not table.is_ragged:
        return cells
    used = filled(cells)
    if table.is_ragged:
        return used
    if len(used) > table.width and table.names:
        raise InputError(
            f"{table.place(line)}: more cells than the {table.width} names in the header. "
            "If that line is only a title, set the option `header` to false."
        )
    if len(used) > table.width or (len(cells) < table.width and not table.names):
        raise InputError(f"{table.place(line)}: {len(used)} cells, but others have {table.width}.")
    return padded(used, table.width)


def signal_recordings(roles: Roles, markers: list[str]) -> list[Recording]:
    table, recordings = roles.table, []
    id_columns, last_value = _id_columns(roles), max(roles.values, default=0)
    for row, (line, cells) in enumerate(table.rows()):
        place, cells = table.place(line), fitted(table, line, cells)
        # A short row has fewer values, so the columns after them stand further to the left.
        shift = table.width - len(cells)
        if table.signals:
            values = table.signals[row]
        elif chosen := [cells[i] for i in roles.values[: max(len(roles.values) - shift, 0)]]:
            values = numbers(chosen, lambda _, at=place: at, table.decimal, markers)[:, None]  # type: ignore[misc]
        else:
            raise InputError(f"{place}: the signal has no values.")
        texts = {
            index: roles.text(cells[index - shift if index > last_value else index])
            for index in [*roles["label"], *roles["group"], *id_columns.values()]
        }
        label = row_label(roles, [texts[index] for index in roles["label"]], place)
        group = texts[roles["group"][0]] if roles["group"] else None
        ids = {name: texts[index] for name, index in id_columns.items()} or None
        times = table.times[row] if table.times else None
        recordings.append(Recording(place, values, label, group, ids=ids, times=times))
    return recordings


def _id_columns(roles: Roles) -> dict[str, int]:
    found = {}
    for index in roles["ignore_columns"]:
        name, cells = "".join(roles.table.names[index : index + 1]), roles.cells(index)
        is_measured = any(is_fraction(number(cell)) for cell in cells)
        if (len(set(cells)) == len(cells) and not is_measured) or (
            roles.table.names and ID_NAME.fullmatch(name)
        ):
            found[name or "id"] = index
    return found


def row_label(roles: Roles, cells: list[str], place: str) -> str | None:
    """Return a row's label from its cell in the column of labels, or from its one-hot cells."""
    if len(cells) < 2:
        return cells[0] if cells else None
    if (hot := hot_column(cells)) is None:
        raise InputError(
            f"{place}: the last {len(cells)} cells are not `one_hot`: a 1 among zeros."
        )
    return roles.text(roles.table.names[roles["label"][hot]]) if roles.table.names else str(hot)


def without_totals(rows: list[Recording], classes: list[str]) -> list[Recording]:
    """Drop up to three final rows that are of no class and hold the sums or means of the rest."""
    for count in (3, 2, 1):
        above, last = rows[:-count], rows[-count:]
        labels = {row.label for row in above}.union(classes)
        if all(_is_total(row, above, labels) for row in last):
            lines = " and ".join(row.place.rpartition(", ")[2] for row in last)
            note(f"left out the totals in {lines}")
            return above
    return rows


def _is_total(row: Recording, above: list[Recording], labels: set) -> bool:
    is_captioned = total_word([str(row.label), *(row.ids or {}).values()]) is not None
    if (row.label is not None and row.label in labels) or len(above) < (2 if is_captioned else 3):
        return False
    values = [each.values for each in above]
    if any(x.shape != row.values.shape for x in values):
        return False
    # Rows that are all of different classes, or of none, may well include their own mean.
    has_classes = row.label is not None and 2 * len(labels) <= len(above)
    with np.errstate(all="ignore"):
        total = np.nansum(values, axis=0)
        mean = total / np.isfinite(values).sum(axis=0)
        spread = np.nan_to_num(np.abs(values[0] - mean)).max()
        for sums in [total, mean] if has_classes or is_captioned else [total]:
            rounding = np.inf if is_captioned else 0.005 * np.abs(sums).max()
            if np.fmax.reduce(np.abs(row.values - sums), axis=None) < min(rounding, spread / 20):
                return True
    return False


def unfold_channels(reading: Reading, layout: Layout, schema: Schema) -> None:
    """Reshape each flat recording in ``reading`` to (time, channels), if ``channels`` is set."""
    layout = layout.filled_from(schema.layout, "channels", "axes")
    named, first = _named_channels(reading, schema), reading.recordings[0]
    if named and not (layout.channels or schema.channels):
        raise InputError(
            f"{first.place}: the columns of {listed(list(named))} may be channels. Set the option "
            f"`channels` to {len(named)}, or to 1 if they are not."
        )
    if (layout.channels or 1) > 1 and first.values.shape[1] == 1:
        if not (layout.axes or schema.channels or len(named) == layout.channels):
            raise InputError(
                f"{first.place}: set the option `axes` to channels-time if each channel's samples "
                "stand together, or to time-channels if the channels alternate."
            )
        places = np.array(list(named.values())).T if len(named) == layout.channels else None
        reading.recordings = [_unfolded(row, layout, places) for row in reading.recordings]
        reading.test = [_unfolded(row, layout, places) for row in reading.test]
        reading.schema.channel_names = None if places is None else list(named)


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
    """Return where in a row each channel's values are, by names such as ax_0, ay_0 and ax_1."""
    names = reading.schema.column_names or []
    if len(schema.column_names or []) == len(reading.recordings[0].values):
        names = schema.column_names or []
    shapes = (r"(.*\D)(\d{1,9})(\D*)", r"(\D*)(\d{1,9})(\D.*)")  # The step is last, or first.
    named = min(filter(None, (_by_stem(names, shape) for shape in shapes)), key=len, default={})
    known = schema.channel_names or []
    return {name: named[name] for name in known} if set(known) == set(named) else named


def _by_stem(names: list[str], shape: str) -> dict[str, list[int]]:
    """Group names into channels with equal time steps. ``shape`` splits a name around its step."""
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
