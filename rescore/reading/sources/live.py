"""Read samples from a live stream of text, one per line, laid out like a model's training data.

The first lines settle the separator, the header and the role of each column, just as for a file.
After that a line that cannot be read becomes a gap, because a live signal cannot be read again.
"""

import codecs
import io
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rescore.reading.cells import filled, numbers, numbers_among, without_markers
from rescore.reading.columns.header import find_table
from rescore.reading.columns.match import match_roles
from rescore.reading.columns.roles import Roles
from rescore.reading.layout import Layout
from rescore.reading.parsed import NumberedRow, Remarks, Sheet, Table
from rescore.reading.parsers.delimited import separator_of, split_rows
from rescore.reading.parsers.text import BLANK
from rescore.reading.schema import Schema
from rescore.reading.sources.live_clock import LiveClock
from rescore.support.errors import InputError

SOURCE = Path("standard input")  # This stands in for a file's path in messages.
_HEAD_LINES = 50
_LONGEST_LINE = 2**16

NumberedLine = tuple[int, str]


class Stretch(NamedTuple):
    """Samples that follow each other without a break, as a (time, channels) array."""

    samples: np.ndarray
    follows_break: bool  # The clock paused before them, or another recording began.


def read_live(
    stream: io.BufferedIOBase,
    schema: Schema,
    layout: Layout,
    window: int,
    report: Callable[[str], None],
) -> Iterator[Stretch]:
    """Yield the samples of ``stream`` as they arrive, and pass any warnings to ``report``.

    At most ``window`` lines are awaited before the first samples are yielded, so that examining
    the columns does not delay the first window.
    """
    arrivals, head = _arriving_lines(stream), list[NumberedLine]()
    for lines in arrivals:
        head += lines
        if len(head) >= max(2, min(window, _HEAD_LINES)):
            break
    if not head:
        return
    reader = _LineReader(head[:_HEAD_LINES], schema, layout, report)
    yield from reader.stretches(head)
    for lines in arrivals:
        yield from reader.stretches(lines)


def _arriving_lines(stream: io.BufferedIOBase) -> Iterator[list[NumberedLine]]:
    """Whenever text arrives, yield the lines that it completes, leaving out blank ones."""
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder("utf-8-sig")(errors="replace"), translate=True
    )
    count, unfinished, has_ended = 0, "", False
    while not has_ended:
        data = stream.read1(_LONGEST_LINE)
        has_ended = not data
        text = unfinished + decoder.decode(data or b"\n")
        *texts, unfinished = text.split("\n")
        unfinished = unfinished[: _LONGEST_LINE + 1]  # An endless line must not fill the memory.
        yield [line for line in enumerate(texts, count + 1) if line[1].strip(BLANK + "\r")]
        count += len(texts)


class _LineReader:
    """Converts a live stream's lines to samples, with the columns that its first lines show."""

    def __init__(
        self,
        head: list[NumberedLine],
        schema: Schema,
        layout: Layout,
        report: Callable[[str], None],
    ) -> None:
        remarks = Remarks()
        self._table, self._least_cells = _head_table(head, schema, layout, remarks)
        self._roles = _matched(self._table, schema, layout, remarks)
        self._missing, self._report = layout.filled_from(schema.layout, "missing").markers, report
        self._clock = LiveClock(self._roles, schema, remarks)
        self._key_columns = self._roles["group"] + self._roles["signal_column"]
        self._last_key: list[str] | None = None
        for warning in remarks.warnings:
            report(f"{SOURCE}: {warning}")

    def stretches(self, lines: list[NumberedLine]) -> Iterator[Stretch]:
        """Convert numbered lines of text to samples, and yield them in unbroken runs.

        A new run starts where the time column pauses, or where the group or signal ID changes. A
        line that cannot be read is reported, and becomes a sample of NaN.
        """
        lines = [line for line in lines if line[0] > self._table.lines_above]
        samples = np.full((len(lines), len(self._roles.values)), np.nan)
        rows: dict[int, list[str]] = {}
        for index, (number, text) in enumerate(lines):
            try:
                samples[index], rows[index] = self._sample(number, text)
            except InputError as error:
                self._report(f"{error} The line is taken as a gap.")
        breaks = sorted({*self._clock.pauses(rows, len(lines)), *self._new_recordings(rows)})
        for index in breaks:
            self._report(
                f"{self._table.place(lines[index][0])}: the clock pauses or another recording "
                "begins, so the windows start anew."
            )
        for place, part in enumerate(np.split(without_markers(samples, self._missing), breaks)):
            yield Stretch(part, follows_break=place > 0)

    def _sample(self, number: int, text: str) -> tuple[np.ndarray, list[str]]:
        """Return the values of one line's channels, and all of its cells."""
        table, place = self._table, self._table.place(number)
        cells = _cells(text, table.separator or ",")
        if len(cells) < self._least_cells or len(filled(cells)) > table.width:
            raise InputError(f"{place}: {text[:40]!r} does not have {self._least_cells} cell(s).")
        cells = (cells + [""] * table.width)[: table.width]
        wanted = [cells[index] for index in self._roles.values]
        return numbers(wanted, lambda _: place, table.decimal, self._missing), cells

    def _new_recordings(self, rows: dict[int, list[str]]) -> Iterator[int]:
        """Yield the index of each row whose group or signal ID differs from the one before."""
        for index, cells in rows.items():
            key = [cells[column].strip() for column in self._key_columns]
            if self._last_key not in (None, key):
                yield index
            self._last_key = key


def _cells(text: str, separator: str) -> list[str]:
    """Return the cells of one line, or none if it is far too long or leaves a quote open."""
    if len(text) <= _LONGEST_LINE:
        with suppress(InputError):
            for _, cells in split_rows(SOURCE, f"{text}\n", separator, 0):
                return cells
    return []


def _head_table(
    head: list[NumberedLine], schema: Schema, layout: Layout, remarks: Remarks
) -> tuple[Table, int]:
    """Return the table in a stream's first lines, and the number of cells in a whole line.

    Torn lines are left out, because they would mislead the search for the header and the roles.
    """
    texts = [text for _, text in head]
    separator = layout.separator or separator_of(texts, layout.decimal, schema.layout)
    rows: list[NumberedRow] = [(number, _cells(text, separator)) for number, text in head]
    # The shape of a row says which of its cells are numbers. Most rows of data share one.
    shapes = [tuple(map(_is_value, cells)) for _, cells in rows]
    counts = Counter(filter(any, reversed(shapes)))
    if not counts:
        raise InputError(f"{SOURCE}: found no rows of numbers in the first {len(head)} line(s).")
    [(usual, _)] = counts.most_common(1)
    above = [row for row in rows[: shapes.index(usual)] if _may_be_header(row[1], len(usual))]
    data = [row for row, shape in zip(rows, shapes, strict=True) if shape == usual]
    sheet = Sheet(SOURCE, partial(iter, above + data), separator)
    table = find_table(sheet, layout, schema, True, remarks)
    return table, min(len(usual), table.width)


def _is_value(cell: str) -> bool:
    """Return whether a cell holds a finite number or a spelling of a gap."""
    return any(abs(value) != np.inf for value in numbers_among([cell]))


def _may_be_header(cells: list[str], width: int) -> bool:
    return len(cells) >= width and not numbers_among(cells)


def _matched(table: Table, schema: Schema, layout: Layout, remarks: Remarks) -> Roles:
    roles = match_roles(table, schema, layout, True, remarks)
    if len(roles.values) != schema.channels:
        raise InputError(
            f"{SOURCE}: a line holds {len(roles.values)} values, but the model has "
            f"{schema.channels} channel(s). Each line must be one sample. Leave other columns out "
            "with the option `ignore_columns`."
        )
    return roles
