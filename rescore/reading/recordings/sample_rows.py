"""Read a table in which each row is one time step, once the roles of its columns are known."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from rescore.reading.cells import numbers
from rescore.reading.column_names import total_word
from rescore.reading.columns.roles import Roles
from rescore.reading.columns.totals import count_captioned
from rescore.reading.limits import check_size
from rescore.reading.parsed import NumberedRow, Remarks, Table
from rescore.reading.parsers.delimited import convert_regular, split_rows
from rescore.reading.parsers.text import batches
from rescore.reading.recordings.clock import ClockColumns
from rescore.reading.recordings.recording import Recording
from rescore.reading.recordings.signal_rows import fitted, row_label
from rescore.support.errors import InputError

Block = tuple[np.ndarray, np.ndarray]  # Some rows' columns of numbers, and their columns of text.


class Samples(NamedTuple):
    """The parsed columns of a table with one time step per row. Each array has an entry per row."""

    values: np.ndarray  # Its shape is (rows, channels).
    times: np.ndarray | None
    labels: np.ndarray | None
    keys: np.ndarray  # The group and the signal ID, as far as the table has them.


def read_samples(roles: Roles, missing: str | None, remarks: Remarks) -> Samples:
    """Parse a table with one time step per row into arrays of values, times, labels and IDs.

    ``roles`` holds the table and says which column is which. ``missing`` is the user's marker for a
    missing value, besides the usual ones such as NaN.
    """
    table, clock = roles.table, ClockColumns(roles)
    keys, labels = roles["group"] + roles["signal_column"], roles["label"]
    numeric, textual = roles.values + clock.numeric, keys + labels + clock.textual
    spelt = np.frompyfunc(cache(roles.text), 1, 1)  # Equal cells become one object.
    # A bytearray grows in place, whereas joining the blocks at the end would double the memory.
    values, texts, count = bytearray(), [], 0
    for floats, cells in _blocks(table, numeric, textual, missing, remarks):
        count += len(floats)
        check_size(table.path, count * table.width, "values")
        values += floats[:, : len(roles.values)].tobytes()
        texts.append(spelt(cells[:, : len(keys + labels)]))
        clock.add(floats[:, len(roles.values) :], cells[:, len(keys + labels) :])
    key_cells, label_cells = np.split(np.concatenate(texts), [len(keys)], axis=1)
    return Samples(
        np.frombuffer(values).reshape(count, len(roles.values)),
        clock.times(),
        _labels(roles, label_cells),
        key_cells,
    )


def _labels(roles: Roles, cells: np.ndarray) -> np.ndarray | None:
    if cells.shape[1] < 2:
        return cells[:, 0] if cells.size else None
    label = cache(lambda *row: row_label(roles, list(row), str(roles.table.path)))
    return np.array(list(map(label, *cells.T)), object)


def _blocks(
    table: Table, numeric: list[int], textual: list[int], missing: str | None, remarks: Remarks
) -> Iterator[Block]:
    """Yield a table's rows in blocks, each as an array of floats and an array of text.

    These hold the columns ``numeric`` and ``textual``. Rows such as "Total" at the end are left
    out.
    """
    if table.array is not None:
        yield table.array[:, numeric], table.array[:, textual].astype(object)
        return
    rows = table.rows()
    if table.separator:
        # Each batch but the last is converted here. The last may end in totals.
        for batch, following in pairwise(chain(batches(table.path, table.lines_above), [None])):
            assert batch is not None
            rows = split_rows(table.path, batch[1], table.separator, batch[0])
            if following:
                block = convert_regular(table, batch[1], numeric, textual)
                yield block or _convert(table, list(rows), numeric, textual, missing)
    last = list(rows)
    for _ in range(count_captioned(last)):
        line, cells = last.pop()
        remarks.note(f"left out the row {total_word(cells)!r} in line {line}")
    yield _convert(table, last, numeric, textual, missing)


def _convert(
    table: Table,
    rows: list[NumberedRow],
    numeric: list[int],
    textual: list[int],
    missing: str | None,
) -> Block:
    """Parse table rows into an array of floats and one of text, naming the line of any fault."""
    flat = list(chain.from_iterable(fitted(table, *row) for row in rows))
    cells = np.array(flat, object).reshape(len(rows), table.width)

    def place(index: int) -> str:
        return table.place(rows[index // len(numeric)][0])

    values = numbers(cells[:, numeric].ravel().tolist(), place, table.decimal, missing)
    return values.reshape(len(rows), len(numeric)), cells[:, textual]


def sample_recordings(roles: Roles, missing: str | None, remarks: Remarks) -> list[Recording]:
    """Split a table with one time step per row into a recording for each signal ID and group.

    A table with neither column is one recording.
    """
    path = roles.table.path
    if not roles.values:
        raise InputError(f"{path}: no column is left for the values.")
    values, times, labels, keys = read_samples(roles, missing, remarks)
    if not keys.size:
        return [Recording(str(path), values, labels, times=times)]
    parts = _rows_of_each_key(roles, keys, remarks)
    noun = "signal" if roles["signal_column"] else "group"
    is_named = bool(roles["signal_column"]) or len(parts) > 1
    return [
        Recording(
            f"{path}, {noun} {key[-1]}",
            values[rows],
            None if labels is None else labels[rows],
            group=key[0] if roles["group"] else None,
            name=key[-1] if is_named else None,
            times=None if times is None else times[rows],
        )
        for key, rows in parts.items()
    ]


def _rows_of_each_key(
    roles: Roles, keys: np.ndarray, remarks: Remarks
) -> dict[tuple[str, ...], np.ndarray | slice]:
    """Return the table rows of each recording, in the order in which the recordings first appear.

    ``keys`` holds each row's group and signal ID, which together identify its recording.
    """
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
    if roles["signal_column"] and not roles["time_column"]:
        advice = "If they are not in the order of time, set the option `time_column`."
        remarks.warn(f"the rows of a signal lie apart, and keep their order. {advice}")
    owner = np.repeat(owners, ends - starts)
    parts = np.split(np.argsort(owner, kind="stable"), np.cumsum(np.bincount(owner))[:-1])
    return dict(zip(numbered, parts, strict=True))
