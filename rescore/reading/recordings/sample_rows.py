"""Read a table in which each row is one time step, once the roles of its columns are known."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from rescore.reading.cells import numbers, without_markers
from rescore.reading.column_names import count_captioned, total_word
from rescore.reading.columns.roles import Roles
from rescore.reading.layout import Layout
from rescore.reading.parsed import NumberedRow, Table, check_size, note
from rescore.reading.parsers.delimited import convert_regular, split_rows
from rescore.reading.recordings.clock import NO_CLOCK, ClockColumns, clock_unit
from rescore.reading.recordings.recording import Recording
from rescore.reading.recordings.signal_rows import fitted, row_label
from rescore.support.errors import InputError

# Some rows' columns of numbers, their columns of text, and the first and last line of each row.
Block = tuple[np.ndarray, np.ndarray, np.ndarray]


class Samples(NamedTuple):
    """The parsed columns of a table with one time step per row."""

    values: np.ndarray  # Its shape is (rows, channels).
    times: np.ndarray  # It is empty if there is no clock.
    labels: np.ndarray | None
    keys: np.ndarray  # The group and the signal ID, as far as the table has them.
    lines: np.ndarray
    after_blank: np.ndarray  # The rows that follow an empty one, unless nearly all do.
    clock: ClockColumns


def read_samples(roles: Roles, layout: Layout, exact_dates: bool = False) -> Samples:
    """Parse a table with one time step per row into arrays of values, times, labels and IDs.

    ``exact_dates`` says that the dates themselves matter, and not just the time between them.
    """
    table, clock = roles.table, ClockColumns(roles, layout)
    keys, labels = roles["group"] + roles["signal_column"], roles["label"]
    numeric, textual = roles.values + clock.numeric, keys + labels + clock.textual
    spelt = np.frompyfunc(cache(roles.text), 1, 1)  # Equal cells become one object.
    # A bytearray grows in place, whereas joining the blocks at the end would double the memory.
    values, texts, spans, count = bytearray(), [], [], 0
    for floats, cells, lines in _blocks(table, numeric, textual, layout.markers):
        count += len(floats)
        check_size(table.path, count * table.width, "values")
        values += without_markers(floats[:, : len(roles.values)], layout.markers).tobytes()
        texts.append(spelt(cells[:, : len(keys + labels)]))
        spans.append(lines.astype(np.int32))
        clock.add(floats[:, len(roles.values) :], cells[:, len(keys + labels) :])
    array, times = np.frombuffer(values).reshape(count, -1), clock.times(exact_dates)
    all_texts, lines = np.concatenate(texts), np.concatenate(spans)
    del texts, spans
    if not np.isfinite(times).all():
        is_timed = np.isfinite(times)
        is_lost = ~is_timed & ~np.isnan(array).all(axis=1)  # A row with neither is a footnote.
        if is_lost.any() or not is_timed.any():
            raise InputError(
                f"{table.place(lines[is_lost.argmax(), 0])}: the time is missing, or is spelt in "
                f"an unclear way. Write all times as numbers or as 2024-01-31 23:59:59. {NO_CLOCK}"
            )
        array, times, all_texts, lines = (x[is_timed] for x in (array, times, all_texts, lines))
    after_blank = np.flatnonzero(lines[1:, 0] > lines[:-1, 1] + 1) + 1
    if table.types or len(after_blank) > 0.9 * (count - 1):
        after_blank = after_blank[:0]
    key_cells, label_cells = np.split(all_texts, [len(keys)], axis=1)
    found = label_cells[:, 0] if labels else None
    if len(labels) > 1:
        label = cache(lambda *row: row_label(roles, list(row), str(table.path)))
        found = np.array(list(map(label, *label_cells.T)), object)
    return Samples(array, times, found, key_cells, lines[:, 0], after_blank, clock)


def _blocks(
    table: Table, numeric: list[int], textual: list[int], markers: list[str]
) -> Iterator[Block]:
    """Yield the columns ``numeric`` and ``textual`` in blocks, without any totals at the end."""
    if table.columns and all(table.columns[index].dtype.kind in "biuf" for index in numeric):
        lines = np.arange(1, len(table.columns[0]) + 1)
        floats = np.array([table.columns[index] for index in numeric], float)
        cells = np.array([table.columns[index].astype(str) for index in textual], object)
        yield floats.T, cells.reshape(-1, len(lines)).T, np.c_[lines, lines]
        return
    rows = table.rows()
    if table.text and table.separator:
        # Each batch but the last is converted here. The last may end in totals.
        for batch, following in pairwise(chain(table.text(), [None])):
            assert batch is not None
            before, text = batch
            if table.width == 1:  # Otherwise the empty cell that pandas writes would be no row.
                text = re.sub(r'(?m)^""$', "NaN", text)
            rows = split_rows(table.path, text, table.separator, before)
            if following and (block := convert_regular(table, text, numeric, textual)):
                lines = before + 1 + np.arange(len(block[0]))
                yield *block, np.c_[lines, lines]
            elif following:
                yield _convert(table, list(rows), numeric, textual, markers)
    last = list(rows)
    for _ in range(count_captioned(last)):
        line, row = last.pop()
        note(f"left out the row {total_word(row)!r} in line {line}")
    yield _convert(table, last, numeric, textual, markers)


def _convert(
    table: Table,
    rows: list[NumberedRow],
    numeric: list[int],
    textual: list[int],
    markers: list[str],
) -> Block:
    # Joined exports repeat their header, which then parts them as an empty row does.
    rows = [row for row in rows if row[1][: len(table.names) or 1] != table.names]
    flat = list(chain.from_iterable(fitted(table, *row) for row in rows))
    cells = np.array(flat, object).reshape(len(rows), table.width)

    def place(index: int) -> str:
        return table.place(rows[index // len(numeric)][0])

    values = numbers(cells[:, numeric].ravel().tolist(), place, table.decimal, markers)
    has_breaks = table.separator and "\n" in "".join(flat)  # A quoted cell may span lines.
    breaks = ["".join(row).count("\n") for _, row in rows] if has_breaks else 0
    lines = np.array([line for line, _ in rows], int)
    return values.reshape(len(rows), len(numeric)), cells[:, textual], np.c_[lines - breaks, lines]


def sample_recordings(roles: Roles, layout: Layout) -> list[Recording]:
    """Split a table with one time step per row into a recording for each signal ID and group."""
    path = roles.table.path
    if not roles.values:
        raise InputError(f"{path}: no column is left for the values.")
    values, times, labels, keys, _, after_blank, clock = read_samples(roles, layout)
    parts = _rows_of_each_key(roles, keys, layout) if keys.size else {(): slice(None)}
    noun, unit = "signal" if roles["signal_column"] else "group", clock_unit(roles)
    starts_take = np.zeros(len(values), bool)
    starts_take[after_blank] = bool(layout.window)  # A clock overrules this.
    return [
        Recording(
            f"{path}, {noun} {key[-1]}" if key else str(path),
            values[rows],
            None if labels is None else labels[rows],
            group=key[0] if roles["group"] else None,
            name=key[-1] if roles["signal_column"] or len(parts) > 1 else None,
            times=None if clock.is_absent else clock.elapsed(times[rows]),
            time_unit=unit,
            pauses=tuple(np.flatnonzero(starts_take[rows][1:]) + 1),
        )
        for key, rows in parts.items()
    ]


def _rows_of_each_key(
    roles: Roles, keys: np.ndarray, layout: Layout
) -> dict[tuple[str, ...], np.ndarray | slice]:
    path = roles.table.path
    starts = np.flatnonzero(np.r_[True, (keys[1:] != keys[:-1]).any(axis=1)])
    ends = np.r_[starts[1:], len(keys)]
    numbered: dict[tuple[str, ...], int] = {}
    owners = [numbered.setdefault(key, len(numbered)) for key in zip(*keys[starts].T, strict=True)]
    check_size(path, len(numbered), "signals")
    if any("" in key for key in numbered):
        row = (keys == "").any(axis=1).argmax() + 1
        raise InputError(f"{path}: row {row} of the data names no signal or no group.")
    if len(numbered) == len(starts):  # The rows of each key stand together, and need no copy.
        return dict(zip(numbered, map(slice, starts, ends), strict=True))
    take_turns = len(starts) == len(keys) and (np.diff(owners) % len(numbered) == 1).all()
    if roles["signal_column"] and not (roles["time_column"] or layout.time_column or take_turns):
        raise InputError(
            f"{path}: the rows of a signal lie apart. Set the option `time_column` to the column "
            "that orders them, or to none if they are in order. If IDs repeat, set `group`."
        )
    owner = np.repeat(owners, ends - starts)
    parts = np.split(np.argsort(owner, kind="stable"), np.cumsum(np.bincount(owner))[:-1])
    return dict(zip(numbered, parts, strict=True))
