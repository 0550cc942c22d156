"""Read the clock of a table: the column or columns that give each sample's time."""

import re
from typing import TYPE_CHECKING

import numpy as np

from rescore.reading.cells import number
from rescore.reading.columns.roles import Roles
from rescore.reading.layout import Layout
from rescore.reading.stamps import DAY, HOUR, elapsed_time, has_date, stamp_formats, to_seconds
from rescore.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

CALENDAR = ("year", "quarter", "month", "day", "hour", "minute", "second")
NO_CLOCK = "To take the rows as they stand, name the clock in the option `ignore_columns`."


class ClockColumns:
    """Converts the clock's columns of a table, block by block, to one number for each row.

    A date such as 01/02/2024 can be read in two ways, so every reading that fits the first cell is
    kept until the whole column has been seen.
    """

    def __init__(self, roles: Roles, layout: Layout = Layout()) -> None:  # noqa: B008
        examples = {i: next(filter(None, roles.cells(i)), "") for i in roles["time_column"]}
        names = {i: "".join(roles.table.names[i : i + 1]).lower() for i in examples}
        self.numeric = [index for index, cell in examples.items() if _is_count(names[index], cell)]
        self._parts = [names[index] for index in self.numeric]
        if len(examples) < 2 or not set(self._parts) <= set(CALENDAR):
            self._parts = []
        self.textual = [index for index in examples if index not in self.numeric]
        self.is_absent, self.is_plain = not examples, not (self.textual or self._parts)
        unwanted = {"day-first": "%m.%d.%y", "month-first": "%d.%m.%y"}.get(layout.date_order or "")
        self._formats = [
            [x for x in stamp_formats(examples[i]) if not re.match(unwanted or "$", x.lower())]
            or ["ISO8601"]
            for i in self.textual
        ]
        has_dates = any(has_date(formats[0]) for formats in self._formats)
        self.is_time_of_day = bool(self.textual) and not has_dates
        self._path, self._numbers = roles.table.path, bytearray()
        self._stamps = [[bytearray() for _ in formats] for formats in self._formats]
        self._ends = [examples[self.textual[-1]] if self.textual else ""] * 2

    def add(self, numbers: np.ndarray, cells: np.ndarray) -> None:
        """Append the next rows of the columns ``self.numeric`` and ``self.textual``."""
        if self._parts:
            parts = dict(zip(self._parts, numbers.T, strict=True))
            self._numbers += _from_calendar(parts).tobytes()
        elif self.numeric:
            self._numbers += numbers.sum(axis=1).tobytes()
        for column, formats, readings in zip(cells.T, self._formats, self._stamps, strict=True):
            self._ends[1:] = column[-1:].tolist() or self._ends[1:]
            for stamp_format, reading in zip(formats, readings, strict=True):
                reading.extend(to_seconds(list(map(str.strip, column)), stamp_format).tobytes())

    def times(self, exact_dates: bool = False) -> np.ndarray:
        """Return each row's time, which is NaN if it cannot be read."""
        parts = [self._settled(list(map(np.frombuffer, x)), exact_dates) for x in self._stamps]
        if self.numeric or not parts:
            parts.append(np.frombuffer(self._numbers))
        return sum(parts[1:], parts[0])

    def _settled(self, readings: list[np.ndarray], exact_dates: bool) -> np.ndarray:
        """Choose between the day-first and the month-first reading of a column of dates.

        It is the one that fits more rows, or else the one that leaves far fewer steps empty.
        """
        faults = [np.isnan(times).sum() for times in readings]
        first, *others = (x for x, n in zip(readings, faults, strict=True) if n == min(faults))
        if not others or np.array_equal(first, others[0], equal_nan=True):
            return first
        pair = [times[np.isfinite(first + others[0])] for times in (first, others[0])]
        steps = [np.diff(np.unique(times)) for times in pair]
        counts = [x.sum() / np.median(x) if len(x) else 1 for x in steps]
        is_same_order = (np.diff(pair[1][np.argsort(pair[0])]) >= 0).all()
        if not is_same_order or (exact_dates and max(counts) < 2 * min(counts)):
            raise InputError(
                f"{self._path}: days cannot be told from months in dates such as "
                f"{self._ends[0]!r}. Set the option `date_order` to day-first or month-first."
            )
        return others[0] if counts[1] < counts[0] else first

    def elapsed(self, times: np.ndarray) -> np.ndarray:
        """Return the times of one recording without the jumps of midnight and of summer time."""
        if self.is_time_of_day:
            return _past_midnight(times)
        return elapsed_time(times)[0] if self.textual and not self._offset(0) else times

    def _offset(self, end: int) -> str | None:
        """Return the offset from UTC that the first (0) or the last (1) stamp states."""
        found = re.search(r":.*(Z|[+-]\d\d:?\d\d)$", self._ends[end].strip())
        return found[1] if found else None

    def as_index(self, times: np.ndarray) -> "pd.Index":
        """Return the result of ``times`` as dates, as times of day or as plain numbers."""
        import pandas as pd

        if self.is_plain:
            return pd.Index(times)
        if self.is_time_of_day:
            return pd.to_timedelta(_past_midnight(times), unit="s").round("us")
        dates = pd.DatetimeIndex(np.round(times * 1e6).astype("M8[us]"))
        offset = self._offset(int(times[-1] > times[0]))
        zone = pd.Timestamp(f"2000-01-01T00:00{offset or ''}").tz
        return dates.tz_localize("UTC").tz_convert(zone)


def _is_count(name: str, example: str) -> bool:
    """Return whether a clock's column holds plain numbers, and not dates such as 20240131."""
    is_date = re.fullmatch(r"(1[89]|20)\d\d(0[1-9]|1[012])([0-3]\d)?", example)
    return number(example) is not None and not (is_date and re.search("date|day|month", name))


def _from_calendar(parts: dict[str, np.ndarray]) -> np.ndarray:
    seconds = (parts.get("day", 1) - 1) * DAY + parts.get("hour", 0) * HOUR
    seconds = seconds + parts.get("minute", 0) * 60 + parts.get("second", 0)
    if "year" not in parts:
        return np.asarray(seconds)
    months = 12 * (parts["year"] - 1970) + parts.get("month", 3 * parts.get("quarter", 1) - 2) - 1
    return seconds + (months.astype("M8[M]") - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def clock_unit(roles: Roles) -> str | None:
    """Return "s" for dates and times of day, or the unit in a name such as time_ms, or None."""
    if not ClockColumns(roles).is_plain:
        return "s"
    names = [roles.table.names[index] for index in roles["time_column"] if roles.table.names]
    unit = re.search(r"[_(\[ ]([mun]?s)(ec(onds)?)?[)\]]?$", "".join(names).lower())
    return unit[1] if unit else None


def _past_midnight(times: np.ndarray) -> np.ndarray:
    if not 0 <= times.min() <= times.max() < DAY:
        return times
    for candidate in (times, np.unwrap(times, period=DAY)):
        steps = np.diff(candidate)
        if (steps >= 0).all() or (steps <= 0).all():
            return candidate
    # The rows have no order, so the recording is taken to start after its longest silence.
    ordered = np.sort(times)
    start = ordered[np.diff(ordered, prepend=ordered[-1] - DAY).argmax()]
    return np.where(times < start, times + DAY, times)
