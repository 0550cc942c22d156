"""Put one long series onto its clock, so that a row is always one step after the row before."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from rescore.reading.column_names import fitting, listed
from rescore.reading.parsed import check_size
from rescore.reading.stamps import DAY, HOUR, elapsed_time
from rescore.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

LONGEST_GAP = 6
_WEEK, _MONTH = 7 * DAY, 365.2425 * DAY / 12

IndexMaker = Callable[[np.ndarray], "pd.Index"]


@dataclass(frozen=True)
class Clock:
    """When each row of a series was measured, and when the next ones will be."""

    name: str
    rows: int
    after_last: IndexMaker  # Gives the times that lie these numbers of steps after the last row.
    step: float = 1
    unit: str | None = None  # The unit of the step, which is "s" for dates.
    seasons: tuple[int, ...] = ()  # The steps in a day and a week, or else in a year.

    @property
    def times(self) -> "pd.Index":
        """The time of every row."""
        return self.after_last(np.arange(1 - self.rows, 1))

    def following(self, steps: int) -> "pd.Index":
        """Return the times of the steps after the last row."""
        return self.after_last(np.arange(1, steps + 1))

    @staticmethod
    def text(times: "pd.Index") -> list[str]:
        """Return times as they are written in a table."""
        if times.dtype.kind == "f":
            return [f"{time:.15g}" for time in times]
        return [text.removeprefix("0 days ") for text in times.astype(str)]


@dataclass(frozen=True)
class TimeSeries:
    """The (time, columns) values of a series with NaN for gaps, and notes on how it was read."""

    values: np.ndarray
    names: list[str]
    clock: Clock
    notes: list[str]

    def find(self, *wanted: str) -> list[int]:
        """Return the positions of the columns with these names, in which * stands for any text."""
        found = []
        for name in wanted:
            if not (columns := fitting(name, self.names)):
                raise InputError(f"No column is named {name!r}. There are {listed(self.names)}.")
            found += columns
        return list(dict.fromkeys(found))


def on_clock(index: "pd.Index", values: np.ndarray) -> tuple[np.ndarray, Clock]:
    """Sort (time, columns) values by their times, drop doubled rows, and put NaN for lost ones.

    A time at which the clock never ticks, such as a weekend in trading data, is no lost row.

    >>> import pandas as pd
    >>> months = pd.to_datetime(["2024-03", "2024-01", "2024-02", "2024-05", "2024-01"])
    >>> values, clock = on_clock(months, np.c_[[3.0, 1, 2, 5, 1]])
    >>> values.ravel(), clock.text(clock.following(2))
    (array([ 1.,  2.,  3., nan,  5.]), ['2024-06-01', '2024-07-01'])
    """
    import pandas as pd

    if isinstance(index, pd.PeriodIndex):
        values, own = on_clock(index.to_timestamp(), values)
        return values, replace(own, after_last=lambda n: own.after_last(n).to_period(index.freq))
    if index.dtype.kind not in "iufmM" or index.hasnans:
        raise InputError("Every row's time must be a date or a number.")
    if index.has_duplicates:
        is_new = ~pd.DataFrame(values).assign(time=index).duplicated().to_numpy()
        index, values = index[is_new], values[is_new]
    times, as_index = _as_numbers(index)
    times, values = _in_order(times, values, as_index)
    ticks, step = _ticks(times, as_index, has_dates := index.dtype.kind == "M")
    clock = Clock(str(index.name or "time"), 0, lambda n: as_index(times[-1] + step * n), step)
    if has_dates:
        ticks, clock = _on_calendar(ticks, clock, times, as_index)
    check_size("The series", (ticks[-1] + 1) * values.shape[1], "values")
    spread = np.full((ticks[-1] + 1, values.shape[1]), np.nan)
    spread[ticks] = values
    return spread, replace(clock, rows=len(spread), unit="s" if index.dtype.kind in "mM" else None)


def _as_numbers(index: "pd.Index") -> tuple[np.ndarray, IndexMaker]:
    """Return times as numbers that grow with elapsed time, and a function that turns them back."""
    import pandas as pd

    def durations(seconds: np.ndarray) -> "pd.Index":
        return pd.to_timedelta(np.round(seconds * 1e6).astype("m8[us]"))

    if index.dtype.kind == "m":
        return index.total_seconds().to_numpy(), durations
    if index.dtype.kind != "M":
        is_whole = index.dtype.kind != "f"
        return index.to_numpy(float), lambda x: pd.Index(x.round().astype(int) if is_whole else x)
    epoch, zone = pd.Timestamp(0, unit="s"), index.tz
    seconds = (index.tz_localize(None) - epoch).total_seconds().to_numpy()
    if zone and not (np.diff(np.sort(seconds)) > DAY - 2 * HOUR).all():
        seconds = (index.tz_convert(None) - epoch).total_seconds().to_numpy()
        return seconds, lambda x: (epoch + durations(x)).tz_localize("UTC").tz_convert(zone)
    seconds, guessed, lead = elapsed_time(seconds)

    def dates(x: np.ndarray) -> "pd.Index":
        local = (epoch + durations(x - lead)).tz_localize("UTC").tz_convert(guessed)
        local = local.tz_localize(None) + pd.Timedelta(seconds=lead)
        return local.tz_localize(zone, np.ones(len(x), bool), "shift_forward")

    return seconds, dates


def _in_order(
    times: np.ndarray, values: np.ndarray, as_index: IndexMaker
) -> tuple[np.ndarray, np.ndarray]:
    if (np.diff(times) > 0).all():
        return times, values
    order = np.argsort(times, kind="stable")
    times, starts = np.unique(times[order], return_index=True)
    low, high = (each.reduceat(values[order], starts) for each in (np.fmin, np.fmax))
    if (differs := (low < high).any(axis=1)).any():
        raise InputError(
            f"Several rows have the time {Clock.text(as_index(times[differs][:1]))[0]} but "
            "different values. Keep one of them, or give each sensor a column of its own."
        )
    return times, low


def _ticks(times: np.ndarray, as_index: IndexMaker, has_dates: bool) -> tuple[np.ndarray, float]:
    """Return how many steps after the first time each time lies, and the length of a step."""
    lengths = np.diff(times)
    if not len(lengths):
        raise InputError("A series needs rows at two times or more.")
    step = float(np.quantile(lengths, 0.5, method="lower"))
    months = round(step / _MONTH) * _MONTH
    if has_dates and abs(step - months) < 4 * DAY and (months == 0 or (lengths % _WEEK).any()):
        step = months or step
    if step != months and (lengths == step).mean() < 0.75:  # The clock jitters, or is rounded.
        step = float(lengths[np.round(lengths / step) == 1].mean())
    counts = np.round(lengths / step)
    errors = np.where(counts, np.abs(lengths / step - counts), 1)
    if not counts.all() or (errors > 0.3).mean() > 0.1 or counts.sum() > 20 * len(times):
        row = int((errors if errors.max() > 0.3 and counts.max() < len(times) else counts).argmax())
        before, after = Clock.text(as_index(times[row : row + 2]))
        raise InputError(
            f"The times are not evenly spaced: {after} comes {lengths[row] / step:.3g} usual steps "
            f"after {before}. Correct that, or resample the series to even steps."
        )
    return np.r_[0, np.cumsum(counts)].astype(int), step


def _on_calendar(
    ticks: np.ndarray, clock: Clock, times: np.ndarray, as_index: IndexMaker
) -> tuple[np.ndarray, Clock]:
    """Let a clock of dates go by calendar months, or skip the unused times of the week."""
    months, per_week = round(clock.step / _MONTH), round(_WEEK / clock.step)
    if months and clock.step == months * _MONTH:
        seasons: tuple[int, ...] = (12 // months,) if months in (1, 2, 3, 4, 6) else ()
        return ticks, replace(
            clock, after_last=_by_months(as_index(times), months), seasons=seasons
        )
    if not np.isclose(per_week * clock.step, _WEEK, rtol=1e-3):
        return ticks, clock
    weeks, slots = np.divmod(ticks - ticks[-1], per_week)
    opened, count = np.unique(slots), per_week
    if len(opened) < 0.9 * per_week and len(ticks) >= 2 * len(opened):
        count, every_step = len(opened), clock.after_last
        ticks = weeks * count + np.searchsorted(opened, slots)
        clock = replace(
            clock, after_last=lambda n: every_step(n // count * per_week + opened[n % count])
        )
    days = len(np.unique(as_index(times).day_of_week)) if count < per_week else 7
    seasons = (count // days * (count % days == 0), count) if count > 1 else (52,)
    return ticks - ticks[0], replace(clock, seasons=tuple(n for n in seasons if n > 1))


def _by_months(dates: "pd.Index", months: int) -> IndexMaker:
    import pandas as pd

    days, last = pd.offsets, dates[-1]
    shares = {pd.DateOffset(months=1): (dates.day == last.day).mean()}
    for offset in (days.MonthEnd(), days.BMonthEnd(), days.BMonthBegin()):
        shares[offset] = np.mean([offset.is_on_offset(date) for date in dates])
    month = max(shares, key=shares.__getitem__)
    start = last if type(month) is pd.DateOffset else month.rollforward(last - pd.Timedelta(days=9))
    return lambda n: pd.DatetimeIndex([start + month * int(months * k) for k in n])


def fill_short_gaps(
    values: np.ndarray, longest: int = LONGEST_GAP, hold: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return (time, columns) values with their short gaps filled, and which values were filled.

    A gap of up to ``longest`` steps between two values is bridged by a straight line or, with
    ``hold``, by the value before it, which gives away nothing of the future.

    >>> fill_short_gaps(np.c_[[1, np.nan, 3, np.nan, np.nan, 6]], longest=1)[0].ravel()
    array([ 1.,  2.,  3., nan, nan,  6.])
    """
    filled, is_gap = np.array(values, float), np.isnan(values)
    for column in np.flatnonzero(is_gap.any(axis=0) & ~is_gap.all(axis=0)):
        known, gaps = np.flatnonzero(~is_gap[:, column]), np.flatnonzero(is_gap[:, column])
        gaps = gaps[(gaps > known[0]) & (gaps < known[-1])]
        after = np.searchsorted(known, gaps)
        is_short = known[after] - known[after - 1] <= longest + 1
        at = known[after - 1] if hold else gaps
        filled[gaps[is_short], column] = np.interp(at[is_short], known, filled[known, column])
    return filled, is_gap & ~np.isnan(filled)
