"""Read a table with a row for each step: a series to forecast, a device's recording or a mask."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rescore.reading.cells import number, numbers_among
from rescore.reading.column_names import ID_NAME, fitting, listed
from rescore.reading.columns.header import find_table
from rescore.reading.columns.infer import recognise_clock
from rescore.reading.columns.roles import Roles, find_column
from rescore.reading.layout import Layout
from rescore.reading.parsed import NamedArrays, Sheet, Sound, Table, note, noting
from rescore.reading.parsers import parse_file
from rescore.reading.recordings.checks import refuse_markers
from rescore.reading.recordings.clock import CALENDAR, clock_unit
from rescore.reading.recordings.sample_rows import Samples, read_samples
from rescore.reading.recordings.series import Clock, TimeSeries, on_clock
from rescore.reading.schema import Schema
from rescore.reading.stamps import is_stamp
from rescore.support.errors import InputError

_CALENDAR_NAME = re.compile(
    r"(year|month|week|day|hour|minute|sec|second|period|epoch|x-axis|sequence)s?\b.*", re.I
)


def read_series(
    path: Path,
    layout: Layout = Layout(),  # noqa: B008
    columns: Sequence[str] = ("*",),
) -> TimeSeries:
    """Read some columns of a file that has a row for each time step, and put them on their clock.

    ``columns`` holds names, or patterns in which * stands for any text. A pattern passes over the
    clock, IDs, text and columns that are mostly empty. Columns that are not asked for are not read.
    """
    with noting() as notes:
        return TimeSeries(*_read(_steps_table(path, layout, columns), layout, columns), notes)


def _read(
    table: Table, layout: Layout, columns: Sequence[str]
) -> tuple[np.ndarray, list[str], Clock]:
    path = table.path
    writes_zero_alike = any("0" in cells for cells in table.head[1:])
    if layout.header is None and _has_numbered_columns(table) and not writes_zero_alike:
        raise InputError(
            f"{path}: its first row may be the column numbers that pandas writes. Set the option "
            "`header` to true if it is, or to false."
        )
    stated = Layout().filled_from(layout, "time_column", "ignore_columns")
    roles = Roles.stated(table, stated, by_sample=True)
    names = [name or str(index + 1) for index, name in enumerate(table.names or [""] * table.width)]
    named = _choose_columns(roles, names, columns, layout)
    samples = read_samples(roles, layout, exact_dates=True)
    kept = _with_values(roles, samples.values, names, named)
    values, names = samples.values[:, kept], [names[roles.values[index]] for index in kept]
    if np.isinf(values).any():
        raise InputError(f"{path}: a value is infinite. Write a gap as NaN.")
    refuse_markers(path, values, [f"the column {name!r}" for name in names], layout)
    values *= layout.unit_factor or 1
    values, clock = _timed(roles, samples._replace(values=values), layout)
    return values, names, clock


def _steps_table(path: Path, layout: Layout, columns: Sequence[str]) -> Table:
    """Return a file of any format as a table with a row for each time step."""
    match parse_file(path, layout, Layout())[0]:
        case Sheet() as sheet:
            table = find_table(sheet, layout, Schema(), True)
        case Sound(samples=samples, rate=rate):
            names = ["time (s)", *map(str, range(1, samples.shape[1] + 1))]
            return Table.of_columns(path, [np.arange(len(samples)) / rate, *samples.T], names)
        case NamedArrays() as file:
            return _side_by_side(file, layout, columns)
        case Table() as table:
            if table.signals:
                raise InputError(f"{path}: holds many signals, but one series is needed.")
    return table


def _has_numbered_columns(table: Table) -> bool:
    """Return whether a table's first row could be the header 0, 1, ... that pandas writes."""
    return not table.names and table.head[0] == list(map(str, range(table.width)))


def _side_by_side(file: NamedArrays, layout: Layout, wanted: Sequence[str]) -> Table:
    """Return those arrays of a file that have a value, or a row of values, for each time step.

    The first array that is asked for by name, or else the largest, says how many steps there are.
    """
    arrays = {name: array.squeeze() for name, array in file.arrays.items()}
    arrays = {name: a for name, a in arrays.items() if a.ndim in (1, 2) and a.dtype.kind in "biufM"}
    if layout.axes == "channels-time":
        arrays = {name: array.T for name, array in arrays.items()}
    if not arrays:
        raise InputError(f"{file.path}: holds no vector or matrix of numbers.")
    asked = [arrays[name] for name in wanted if name in arrays]
    largest = max(arrays.values(), key=np.size)
    sizes = [a.size for a in arrays.values() if a.ndim == 1 and a.size in largest.shape]
    steps = len(min(asked, key=np.ndim)) if asked else max(sizes, default=len(largest))
    columns = {}
    for name, array in arrays.items():
        if array.shape == (steps,):
            columns[name] = array
        elif steps in array.shape:
            rows = array.T if len(array) == steps else array
            columns |= {f"{name}[{index}]": row for index, row in enumerate(rows, 1)}
    return Table.of_columns(file.path, list(columns.values()), list(columns))


def _choose_columns(
    roles: Roles, names: list[str], wanted: Sequence[str], layout: Layout
) -> list[int]:
    """Find the clock and the columns of values, and return those that were asked for by name."""
    table = roles.table
    found = {name: fitting(name, names) for name in wanted}
    for name in wanted:
        if not found[name] and (index := find_column(table, name)) is not None:
            found[name] = [index]
    named = [found[name][0] for name in wanted if "*" not in name and len(found[name]) == 1]
    roles.add("named", named)
    recognise_clock(roles, Layout())
    if not layout.time_column:
        roles.add("time_column", _calendar_columns(roles))
    for index in roles.named(_CALENDAR_NAME):
        steps = np.diff(np.array(list(map(number, roles.cells(index))), float))
        if not roles["time_column"] and (steps >= 0).all() and (steps > 0).mean() > 0.3:
            roles.add("time_column", [index])
    roles.add("ignore_columns", roles.named(ID_NAME))
    usable = {index for index in roles.free() if _holds_numbers(table, index)}.union(named)
    if layout.time_column == "none":
        roles.taken["time_column"] = []
    for name in wanted:
        if not usable.intersection(found[name]):
            known = f"The columns are {listed(names)}" if table.names else "There is no header"
            raise InputError(f"{table.path}: no column of numbers is named {name!r}. {known}.")
    if text := {i for name in wanted for i in found[name]}.intersection(roles.free()) - usable:
        note(f"left out {listed([names[index] for index in sorted(text)])}, with text")
    chosen = [index for name in wanted for index in found[name] if index in usable]
    roles.values = list(dict.fromkeys(chosen))
    return named


def _calendar_columns(roles: Roles) -> list[int]:
    """Return columns such as year and month, or the hour beside a column of repeating dates."""
    found = {part: roles.named(re.compile(part, re.I)) for part in CALENDAR}
    parts = {part: i[0] for part, i in found.items() if i and _holds_numbers(roles.table, i[0])}
    if roles["time_column"]:
        dates = roles.cells(roles["time_column"][-1])
        are_days = is_stamp(dates[0]) and ":" not in dates[0] and len({*dates}) < len(dates) / 2
        return [parts[part] for part in CALENDAR[4:] if part in parts and are_days]
    is_date = "year" in parts and ("month" in parts or "quarter" in parts)
    return list(parts.values()) if is_date else []


def _holds_numbers(table: Table, index: int) -> bool:
    cells = [cells[index] for cells in table.head[:50] if cells[index].strip()]
    if 2 * len(cells) < len(table.head[:50]):  # An instrument may list its settings beside data.
        return len(numbers_among(cells)) == len(cells)
    spelt_as_numbers = [cell for cell in cells if re.fullmatch(r"[^\w:/]*\d[\d\s.,']*\W*", cell)]
    return 2 * max(len(numbers_among(cells)), len(spelt_as_numbers)) >= len(cells)


def _with_values(roles: Roles, values: np.ndarray, names: list[str], named: list[int]) -> list[int]:
    counts = dict(zip(roles.values, (~np.isnan(values)).sum(axis=0), strict=True))
    half = max(counts.values()) / 2
    empty = [i for i, count in counts.items() if not count or (count < half and i not in named)]
    for index in [index for index in empty if index in named or not half][:1]:
        raise InputError(f"{roles.table.path}: {roles.called(index)} has no values.")
    if empty:
        note(f"left out {listed([names[index] for index in empty])}, mostly empty")
    return [place for place, index in enumerate(roles.values) if index not in empty]


def _timed(roles: Roles, samples: Samples, layout: Layout) -> tuple[np.ndarray, Clock]:
    import pandas as pd

    table, values = roles.table, samples.values
    if samples.clock.is_absent:
        if len(samples.after_blank) and layout.time_column != "none":
            raise InputError(
                f"{table.place(samples.lines[samples.after_blank[0]])}: follows an empty row, and "
                "no clock says whether that is a lost step. If it is, write NaN there; if not, "
                "set the option `time_column` to none."
            )
        return values, Clock("step", len(values), lambda n: pd.Index(len(values) + n))
    name = " ".join(table.names[i] for i in roles["time_column"] if table.names).strip()
    times = _unrounded(samples.times) if samples.clock.is_plain else samples.times
    try:
        spread, clock = on_clock(samples.clock.as_index(times).rename(name), values)
    except InputError as error:
        advice = "To take the rows as they stand, set the option `time_column` to none."
        raise InputError(f"{table.path}: {error} {advice}") from None
    note(f"time from {' and '.join(map(roles.called, roles['time_column']))}")
    if (np.diff(samples.times) < 0).any():
        note("put the rows in the order of time")
    if empty := np.isnan(spread).all(axis=1).sum():
        note(f"{empty} step(s) have no value and stay gaps")
    return spread, replace(clock, unit=clock_unit(roles))


def _unrounded(times: np.ndarray) -> np.ndarray:
    """Return even times in place of times that are uneven only because they have too few digits.

    Those stay close to a straight line, whereas many lost rows lead away from it.
    """
    steps, rows = np.diff(times), np.arange(len(times))
    ticks = np.flatnonzero(steps)
    repeats_evenly = len(ticks) < len(steps) and not np.diff(ticks, 2).any()  # As two sensors do.
    if len(ticks) < 2 or (steps < 0).any() or repeats_evenly:
        return times
    if (np.abs(steps / np.median(steps[ticks]) - 1) > 0.3).sum() < 20:
        return times
    even = np.polynomial.Polynomial.fit(rows, times, 1)(rows)
    return even if np.ptp(times - even) <= 1.2 * np.quantile(steps[ticks], 0.99) else times


def read_mask(path: Path) -> np.ndarray:
    """Read a file with a row for each entry of a mask, as an (entries, channels) array."""
    if not path.is_file():
        raise InputError(f"The mask {str(path)!r} is neither a kind of mask nor a file.")
    table = _steps_table(path, Layout(), [])
    first = 1 if table.names[:1] == [""] else 0  # pandas writes row numbers under an empty name.
    roles = Roles(table, by_sample=True, values=list(range(first, table.width)))
    samples = read_samples(roles, Layout())
    if not (is_whole := np.isfinite(samples.values).all(axis=1)).all():
        place = table.place(samples.lines[is_whole.argmin()])
        raise InputError(f"{place}: a value of the mask is missing.")
    if _has_numbered_columns(table) and any("0" in cells for cells in table.head[1:]):
        raise InputError(
            f"{path}: its first row may be an entry, or the column numbers that pandas writes. "
            "Put a name such as `mask` above the entries."
        )
    return samples.values[int(_has_numbered_columns(table)) :]
