"""Read samples from a live stream of text, one per line, laid out like a model's training data.

The first lines settle the separator, the header and the role of each column, just as for a file.
After that a line that cannot be read becomes a gap, because a live signal cannot be read again.
"""

import codecs
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rescore.data.signals import Signals
from rescore.reading.cells import filled, is_word, numbers, numbers_among, padded, without_markers
from rescore.reading.columns.header import find_table
from rescore.reading.columns.match import match_roles
from rescore.reading.columns.roles import Roles
from rescore.reading.layout import Layout
from rescore.reading.parsed import Sheet, Table
from rescore.reading.parsers.delimited import separator_of, split_rows
from rescore.reading.parsers.text import BLANK
from rescore.reading.recordings.checks import is_usual_marker, refuse_other_units
from rescore.reading.recordings.clock import ClockColumns, clock_unit
from rescore.reading.recordings.pace import PauseFinder, rate_ratio, usual_step
from rescore.reading.schema import Schema
from rescore.reading.stamps import DAY, stamp_formats
from rescore.support.errors import InputError

SOURCE = Path("standard input")  # This stands in for a file's path in messages.
_LONGEST_LINE = 2**16
_HEAD_LINES = 51  # At most these many samples are awaited to settle the columns and the rate.
_RATE_STEPS = 500  # The rate is measured again after this many steps.

Lines = list[tuple[int, str]]  # The number and the text of each line.
Report = Callable[[str], None]


class Stretch(NamedTuple):
    """Samples that follow each other without a break, as a (time, channels) array."""

    samples: np.ndarray
    follows_break: bool  # The clock paused before them, or another recording began.
    ratio: float  # How many of them span one sample of the training data.


def read_live(
    stream: io.BufferedIOBase, schema: Schema, layout: Layout, window: int, report: Report
) -> Iterator[Stretch]:
    """Yield the samples of ``stream`` as they arrive, and pass messages to ``report``."""
    arrivals = _arriving_lines(stream)
    for count in (max(2, min(window, _HEAD_LINES)), _HEAD_LINES + 5):
        head, rest = _first_lines(arrivals, schema, layout, count, report)
        reader = _LineReader(_head_table(head, schema, layout), schema, layout, window, report)
        arrivals = chain([head + rest], arrivals)
        if not (reader.clock and reader.clock.needs_more):  # An uneven clock takes longer to judge.
            break
    for lines in arrivals:
        yield from reader.stretches(lines)
    if reader.faults >= max(window, 10):
        raise InputError(f"{SOURCE}: its last {reader.faults} lines cannot be read.")


def _arriving_lines(stream: io.BufferedIOBase) -> Iterator[Lines]:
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


def _first_lines(
    arrivals: Iterator[Lines], schema: Schema, layout: Layout, count: int, report: Report
) -> tuple[Lines, Lines]:
    """Skip start-up text until ``count`` lines may be samples. Return those, and any that follow.

    A line that names a channel is kept, however much text comes after it.
    """
    recent, header = deque[tuple[tuple[int, str], bool]](maxlen=2 * count + 10), Lines()
    seen = 0
    for lines in arrivals:
        for index, line in enumerate(lines):
            if len(recent) == recent.maxlen and _names_channel(recent[0][0][1], schema):
                header = [recent[0][0]]
            recent.append((line, _may_be_sample(line[1], schema, layout)))
            if sum(is_sample for _, is_sample in recent) == count:
                return header + [line for line, _ in recent], lines[index + 1 :]
            if (seen := seen + 1) == 10 * _HEAD_LINES:
                report(f"Waiting for samples, after skipping lines such as {line[1][:60]!r}.")
    return header + [line for line, _ in recent], []


def _names_channel(text: str, schema: Schema) -> bool:
    names = map(re.escape, schema.channel_names or [])
    return any(re.search(rf"(?<!\w){name}(?!\w)", text, re.I) for name in names)


def _may_be_sample(text: str, schema: Schema, layout: Layout) -> bool:
    """Return whether a line may hold a sample, which one such as "Baud 9600" does not."""
    separator = layout.separator or separator_of([text], layout.decimal, schema.layout)
    cells = _cells(text, separator)
    count = len(numbers_among(cells))
    words = [cell for cell in cells if is_word(cell) and cell.strip() not in schema.classes]
    if not words:
        return count > 0
    has_names = any(x.group or x.signal_column or x.ignore_columns for x in (layout, schema.layout))
    starts_well = has_names or cells[0] not in words or bool(stamp_formats(cells[0]))
    is_prose = separator == " " and count <= len(words)
    return starts_well and not is_prose and count >= (schema.channels or 1)


def _cells(text: str, separator: str) -> list[str]:
    if len(text) <= _LONGEST_LINE:
        with suppress(InputError):
            for _, cells in split_rows(SOURCE, f"{text}\n", separator, 0):
                return cells
    return []


def _head_table(head: Lines, schema: Schema, layout: Layout) -> Table:
    samples = [line for line in head if _may_be_sample(line[1], schema, layout)]
    if not samples:
        example = f", such as {head[-1][1][:60]!r}" if head else ""
        raise InputError(f"{SOURCE}: found no rows of numbers among its lines{example}.")
    texts = [text for _, text in samples]
    separator = layout.separator or separator_of(texts, layout.decimal, schema.layout)
    rows = [(number, _cells(text, separator)) for number, text in samples]
    # The shape of a row says which of its cells are numbers. Most rows of data share one.
    shapes = [tuple(map(_is_value, cells)) for _, cells in rows]
    [(usual, _)] = Counter(reversed(shapes)).most_common(1)
    data = [row for row, shape in zip(rows, shapes, strict=True) if shape == usual]
    above = []
    for number, text in head:
        cells = _cells(text, separator)
        is_next = number + 1 == data[0][0] and separator != " "
        if number < data[0][0] and len(cells) == len(usual) and not numbers_among(cells):
            above += [(number, cells)] if is_next or _names_channel(text, schema) else []
    sheet = Sheet(SOURCE, partial(iter, above + data), separator)
    return find_table(sheet, layout, schema, True)


def _is_value(cell: str) -> bool:
    return any(abs(value) != np.inf for value in numbers_among([cell]))


class _LineReader:
    def __init__(
        self, table: Table, schema: Schema, layout: Layout, window: int, report: Report
    ) -> None:
        first_rows = list(table.rows())
        self._roles = roles = match_roles(table, schema, layout, True)
        if len(roles.values) != schema.channels:
            raise InputError(
                f"{SOURCE}: a line holds {len(roles.values)} values, but the model has "
                f"{schema.channels} channel(s). Each line must be one sample. Leave other columns "
                "out with the option `ignore_columns`."
            )
        self._layout = layout = layout.filled_from(schema.layout, "missing", "date_order")
        self.clock = _LiveClock(roles, layout, schema, window) if roles["time_column"] else None
        self.faults = 0  # The bad lines since the last sample.
        self._report, self._last_key, self._ranges = report, list[str](), schema.ranges
        self._last_line, self._least_cells = first_rows[0][0] - 1, len(first_rows[0][1])
        usual = [table.head[0][index] for index in roles.values]  # If this fails, every line will.
        numbers(usual, lambda _: table.place(first_rows[0][0]), table.decimal, layout.markers)
        first = []
        for row in first_rows:
            with suppress(InputError):
                first.append(self._values(*row)[None])
        if first:  # They are too few to tell whether the stream is too quiet.
            ranges = [(low, high, 0.0) for low, high, _ in schema.ranges]
            refuse_other_units(SOURCE, Signals(np.array(first)), schema.but(ranges=ranges), layout)
        is_double_spaced = (np.diff([line for line, _ in first_rows]) > 1).all()
        self._breaks_at_blank = not (self.clock or is_double_spaced)

    def stretches(self, lines: Lines) -> Iterator[Stretch]:
        """Convert lines to samples, and yield them in runs without a pause or a new recording."""
        roles = self._roles
        lines = [line for line in lines if line[0] > self._last_line]
        samples = np.full((len(lines), len(roles.values)), np.nan)
        rows, is_break = [[""] * roles.table.width] * len(lines), np.zeros(len(lines), bool)
        for index, (number, text) in enumerate(lines):
            is_break[index] = self._breaks_at_blank and number > self._last_line + 1
            self._last_line, cells = number, _cells(text, roles.table.separator or ",")
            try:
                samples[index] = self._values(number, cells)
            except InputError as error:
                self.faults += 1
                if self.faults <= 3:
                    self._report(f"Warning: {error} It is a gap, as are any bad lines right after.")
                continue
            self.faults = 0
            rows[index] = cells = padded(cells, roles.table.width)
            key = [cells[column].strip() for column in roles["group"] + roles["signal_column"]]
            is_break[index] |= self._last_key not in ([], key)
            self._last_key = key
        ratios = np.ones(len(lines))
        if self.clock and lines:
            is_pause, ratios = self.clock.follow(rows)
            is_break |= is_pause
        starts = np.flatnonzero(is_break | (np.diff(ratios, prepend=np.nan) != 0))
        for start, part in zip(starts, np.split(samples, starts[1:]), strict=False):
            if is_break[start]:
                place = roles.table.place(lines[start][0])
                self._report(
                    f"{place}: the clock pauses or a take ends, so the windows start anew."
                )
            yield Stretch(part, is_break[start], ratios[start])

    def _values(self, number: int, cells: list[str]) -> np.ndarray:
        table, place = self._roles.table, self._roles.table.place(number)
        if len(cells) < self._least_cells or len(filled(cells)) > table.width:
            raise InputError(f"{place}: does not have {self._least_cells} cell(s).")
        wanted = [cells[index] for index in self._roles.values]
        markers = self._layout.markers
        values = without_markers(numbers(wanted, lambda _: place, table.decimal, markers), markers)
        for value, (low, high, _) in zip(values, self._ranges, strict=False):
            if (value < low or value > high) and is_usual_marker(value) and "none" not in markers:
                raise InputError(
                    f"{place}: {value:g} seems to mark a gap; see the option `missing`."
                )
        return values * (self._layout.unit_factor or 1)


class _LiveClock:
    """Follows a stream's time stamps, to find its pauses and its rate beside that of training."""

    def __init__(self, roles: Roles, layout: Layout, trained: Schema, window: int) -> None:
        self._roles, self._layout, self._trained = roles, layout, trained
        self._own = Schema(layout=roles.as_options(Layout()), time_unit=clock_unit(roles))  # type: ignore[arg-type]
        self._finder, self._window = PauseFinder(window), window
        self._last_time, self._step, self._ratio = np.nan, 0.0, 1.0
        steps = self._steps(roles.table.head)[1:]
        self.needs_more = 0 < len(steps) < self._finder.look_ahead and np.ptp(steps) > steps.mean()
        if not self.needs_more:
            self._measure(steps[~PauseFinder(window).find(steps)])
        self._last_time, self._recent, self._has_begun = np.nan, list[float](), False

    def follow(self, rows: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """Return whether each of the next rows follows a pause, and the ratio of rates at each."""
        steps, is_pause, ratios = self._steps(rows), np.zeros(len(rows), bool), np.empty(len(rows))
        first, self._has_begun = int(not self._has_begun), True
        is_pause[first:] = self._finder.find(steps[first:])
        for index, step in enumerate(steps):
            self._recent += [] if is_pause[index] else [step]
            if len(self._recent) % _RATE_STEPS == 0 and self._measure(np.array(self._recent)):
                self._recent = []
            ratios[index] = self._ratio
        return is_pause, ratios

    def _measure(self, steps: np.ndarray) -> bool:
        """Take the rate from some steps, and return whether they were enough to tell it."""
        step, doubt = usual_step(steps)
        if not 0 < step < np.inf:
            return len(steps) > 100 * _RATE_STEPS
        own = self._own.but(time_step=step)
        ratio = rate_ratio(str(SOURCE), own, self._trained, self._window, doubt)
        if abs(ratio / self._ratio - 1) > min(0.02 + doubt, 0.1):
            self._ratio = ratio
        self._step = step
        return True

    def _steps(self, rows: list[list[str]]) -> np.ndarray:
        """Return the time since the row before. A row without a time is taken to be on time."""
        clock, cells = ClockColumns(self._roles, self._layout), np.array(rows, object)
        value = np.vectorize(lambda cell: (numbers_among([cell]) or [np.nan])[0], otypes=[float])
        clock.add(value(cells[:, clock.numeric]), cells[:, clock.textual])
        steps = np.empty(len(rows))
        for index, time in enumerate(clock.times()):
            step = time - self._last_time
            steps[index] = step if np.isfinite(step) else self._step
            self._last_time = time if np.isfinite(time) else self._last_time + self._step
        return (steps + DAY / 2) % DAY - DAY / 2 if clock.is_time_of_day else steps
