"""Convert dates and times of day to seconds."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache
from itertools import product

import numpy as np

from rescore.reading.cells import numbers_among

HOUR, DAY = 3600, 86_400

_DATES = ["", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"]
_DATES += ["%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d %b %y", "%b %d %Y", "%Y %b %d"]
_MONTHS = ["%Y-%m", "%Y/%m", "%YM%m", "%m/%Y", "%m-%Y", "%b %Y", "%b-%Y", "%b-%y", "%Y %b"]
_TIMES = ["", "%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%M:%S.%f"]
_MONTH_NAME = re.compile(
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|ust|t?ember|ober|[ety])?", re.I
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.I)
_QUARTER = re.compile(r"^(?=.*Q([1-4]))(?:Q.\W?)?(\d{4})(?:\W?Q.)?$", re.I)
# Between them, these have the usual nights and hours at which summer time starts and ends.
_ZONES = ["Europe/Berlin", "America/New_York", "Europe/London", "Europe/Helsinki"]
_ZONES += ["Australia/Sydney", "Pacific/Auckland"]


def stamp_formats(example: str) -> list[str]:
    """Return every format that a column of time stamps may have, judged by one of its cells.

    >>> stamp_formats("2024-01-31T10:00:00Z"), stamp_formats("01/02/2024")
    (['ISO8601'], ['%d/%m/%Y', '%m/%d/%Y'])
    """
    shape = re.sub(r"\d", "1", _plain(example.strip()[:60]))
    return _formats_of_shape(shape) if re.search("1[-:/. M]|[- ]1|^1{6}(11)?$", shape) else []


@cache
def _formats_of_shape(shape: str) -> list[str]:
    if re.match(r"1111[-/.]11?[-/.]1", shape) and not shape.upper().endswith("M"):
        return ["ISO8601"]
    if shape.isdigit():
        return ["%Y%m%d" if len(shape) == 8 else "%Y%m"]
    if re.fullmatch(r"(1+ days?,? )?1+:11:11(\.1+)?", shape):
        return ["duration"]
    formats, dates = [], [*_DATES, "%Y-%m-%d", "%Y/%m/%d"]
    for candidate in [" ".join(parts).strip() for parts in product(dates, _TIMES)] + _MONTHS:
        with suppress(ValueError):
            datetime.strptime(shape, candidate)
            formats.append(candidate)
    return formats


def is_stamp(cell: str) -> bool:
    """Return whether a cell holds a date or a time of day that is not just a number."""
    return not numbers_among([cell]) and bool(stamp_formats(cell))


def has_date(stamp_format: str) -> bool:
    """Return whether time stamps of this format name a day or a month, and not just a time."""
    return stamp_format == "ISO8601" or "%y" in stamp_format.lower()


def to_seconds(cells: list[str], stamp_format: str) -> np.ndarray:
    """Return seconds since 1970 for dates, or since midnight for times of day.

    A cell that does not have the format, which is one of ``stamp_formats``, gives NaN.
    """
    import pandas as pd

    if re.search("[,Qq]|[a-zA-Z]{3}", " ".join(cells)):
        cells = list(map(_plain, cells))
    if stamp_format == "duration":
        return np.asarray(pd.to_timedelta(cells, errors="coerce").total_seconds())
    stamps = pd.to_datetime(cells, format=stamp_format, utc=True, errors="coerce")
    origin = pd.Timestamp("1970" if has_date(stamp_format) else "1900", tz="UTC").as_unit("s")
    seconds = np.array((stamps - origin).total_seconds())
    if "%y" in stamp_format:  # A year such as 49 lies in the past, and not far in the future.
        seconds[stamps.year > datetime.now().year + 5] -= 36_525 * DAY
    if stamp_format == "%b-%y" and (np.abs(np.diff(stamps.year)) == 1).sum() > 0.6 * len(cells):
        seconds[:] = np.nan  # Jan-01, Jan-02 and so on may as well be days without their year.
    for row in np.flatnonzero(np.isnan(seconds)):  # A day's last hour may end at 24:00.
        if (midnight := re.sub(r"(?<=[ T])24:00", "00:00", cells[row])) != cells[row]:
            seconds[row] = to_seconds([midnight], stamp_format)[0] + DAY
    return seconds


def _plain(stamp: str) -> str:
    """Respell a decimal comma in the seconds, a quarter, and a date that names its month."""
    stamp = _QUARTER.sub(lambda found: f"{found[2]}-{3 * int(found[1]) - 2:02}", stamp)
    stamp, has_name = _MONTH_NAME.subn(r"\1", re.sub(r"(?<=:\d\d),(?=\d)", ".", stamp))
    parts = re.findall(r"[a-zA-Z]+|\d+(?::[\d:.]+)?", _WEEKDAY.sub("", stamp)) if has_name else []
    return " ".join(parts) if len(parts) > 2 else stamp


def elapsed_time(local: np.ndarray) -> tuple[np.ndarray, str, float]:
    """Undo the changes of summer time in local times, which are given as seconds since 1970.

    Return the times, a time zone that explains their repeated and skipped hours, and how far a
    stamp lies after the start of its step, since meters often stamp the end of an hour.
    """
    best = local, "UTC", 0.0
    is_weekend_night = (local + 4 * DAY + HOUR) % (7 * DAY) <= 5 * HOUR
    is_back = np.diff(local, prepend=-np.inf) < 0
    steps = np.diff(np.unique(local)) if (is_weekend_night | is_back).any() else np.empty(0)
    if not len(steps) or (step := float(np.median(steps))) > HOUR:
        return best
    merit = _merit(local, step)
    for lead, zone in product((0.0, step), _ZONES) if merit < (len(local), True, 0) else ():
        times = _in_zone(local - lead, zone) + lead
        if not np.isnan(times).any() and (own := _merit(times, step)) > merit:
            best, merit = (times, zone, lead), own
    # In any other zone, rows that are in order show the change by stepping back an hour at night.
    is_back &= np.abs(np.diff(local, prepend=0) + HOUR - step) < step
    is_back &= (local + HOUR) % DAY < 5 * HOUR
    times = local + HOUR * (np.cumsum(is_back) - is_back.sum())
    return (times, "UTC", 0.0) if best[1] == "UTC" and (np.diff(times) >= 0).all() else best


def _merit(times: np.ndarray, step: float) -> tuple[int, bool, int]:
    """Rank a reading of a clock by its distinct times, by their order, and by its lack of gaps.

    Where many rows are lost, one may be lost at a change of the clock by chance, so gaps count
    only if they are rare.
    """
    steps, distinct = np.diff(times), np.unique(times)
    gaps = min(int((np.diff(distinct) > 1.5 * step).sum()), 1 + len(times) // 1000)
    return len(distinct), bool((steps >= 0).all() or (steps <= 0).all()), -gaps


def _in_zone(local: np.ndarray, zone: str) -> np.ndarray:
    """Return local times as seconds in UTC, or NaN for a time that the zone skips."""
    import pandas as pd

    whole = pd.DatetimeIndex(np.floor(local).astype("M8[s]"))
    times, later = (
        (whole.tz_localize(zone, np.full(len(local), is_summer), "NaT").tz_convert(None) - whole)
        .total_seconds()
        .to_numpy()
        + local
        for is_summer in (True, False)
    )
    twice = np.flatnonzero(later > times)[:: 1 if np.median(np.diff(local)) >= 0 else -1]
    for night in np.unique(local[twice] // DAY):
        rows = twice[local[twice] // DAY == night]
        steps = np.diff(local[rows], prepend=-np.inf)
        is_sorted_pairs = (steps >= 0).all() and 2 * (steps == 0).sum() <= len(rows)
        second = rows[steps == 0 if is_sorted_pairs else np.cumsum(steps < 0) > 0]
        times[second] = later[second]
    return times
