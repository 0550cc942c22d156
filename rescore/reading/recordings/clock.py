"""Read the clock of a data file: the column or columns that give each sample's time.

Numbers, dates and times of day all become one number for each sample. The order of the samples,
the sampling rate, pauses and repeated time stamps are then checked here and nowhere else.
"""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rescore.reading.cells import number
from rescore.reading.columns.roles import Roles
from rescore.reading.layout import Layout
from rescore.reading.parsed import Remarks
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.schema import Schema
from rescore.reading.stamps import has_date, stamp_formats, to_seconds
from rescore.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

SECONDS_PER_UNIT = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
PAUSE_FACTOR = 5  # A pause is more than this many times as long as an ordinary step of the clock.
_RATE_TOLERANCE = 1.15  # This tells 50 Hz from 60 Hz, and allows for a clock that jitters.
_DAY = 86_400


NO_CLOCK = "To take the rows as they stand, name the clock in the option `ignore_columns`."


class ClockColumns:
    """Converts the clock's columns of a table, block by block, to one number for each row.

    A date such as 01/02/2024 can be read in two ways, so every reading that fits the first cell is
    kept until the whole column has been seen.
    """

    def __init__(self, roles: Roles, layout: Layout = Layout()) -> None:  # noqa: B008
        examples = {i: next(filter(None, roles.cells(i)), "") for i in roles["time_column"]}
        self.numeric = [i for i, cell in examples.items() if _is_count(roles, i, cell)]
        self.textual = [index for index in examples if index not in self.numeric]
        self.is_absent = not examples
        unwanted = {"day-first": "%m.%d.%y", "month-first": "%d.%m.%y"}.get(layout.date_order or "")
        self._formats = [
            [x for x in stamp_formats(examples[i]) if not re.match(unwanted or "$", x.lower())]
            or ["ISO8601"]
            for i in self.textual
        ]
        self._path, self._numbers = roles.table.path, bytearray()
        self._stamps = [[bytearray() for _ in formats] for formats in self._formats]
        self._ends = [examples[index] for index in self.textual[-1:]] * 2

    def add(self, numbers: np.ndarray, cells: np.ndarray) -> None:
        """Append the next rows of the columns ``self.numeric`` and ``self.textual``."""
        if self.numeric:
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

    def as_index(self, times: np.ndarray) -> "pd.Index":
        """Return the result of ``times`` as dates, as times of day or as plain numbers."""
        import pandas as pd

        if not self.textual:
            return pd.Index(times)
        if not any(has_date(formats[0]) for formats in self._formats):
            return pd.to_timedelta(_past_midnight(times), unit="s").round("us")
        dates = pd.DatetimeIndex(np.round(times * 1e6).astype("M8[us]"))
        offset = re.search(r":.*(Z|[+-]\d\d:?\d\d)$", self._ends[int(times[-1] > times[0])].strip())
        zone = offset and pd.Timestamp(f"2000-01-01T00:00{offset[1]}").tz
        return dates.tz_localize("UTC").tz_convert(zone)


def _is_count(roles: Roles, index: int, example: str) -> bool:
    """Return whether a clock's column holds plain numbers, and not dates such as 20240131."""
    name = "".join(roles.table.names[index : index + 1]).lower()
    is_date = re.search("date|day", name) and re.fullmatch(r"[12]\d{3}[01]\d[0-3]\d", example)
    return number(example) is not None and not is_date


def clock_unit(roles: Roles) -> str | None:
    """Return the unit of a table's time column: "s", "ms", "us", "ns", or None if it is unknown.

    Dates and times of day give "s". Otherwise the unit comes from the column's name, as in time_ms.
    """
    if ClockColumns(roles).textual:
        return "s"
    names = [roles.table.names[index] for index in roles["time_column"] if roles.table.names]
    unit = re.search(r"[_(\[ ]([mun]?s)(ec(onds)?)?[)\]]?$", "".join(names).lower())
    return unit[1] if unit else None


class _Pace(NamedTuple):
    """What the clock of one recording says about its sampling."""

    step: float  # The usual time from one sample to the next, or NaN if there are too few.
    pauses: tuple[int, ...] = ()
    repeats: bool = False


def put_in_time_order(reading: Reading, remarks: Remarks) -> None:
    """Sort the samples of each recording by time, mark its pauses, and measure the time step."""
    roles, steps = reading.roles, {}
    is_long = bool(roles and roles["signal_column"])  # The rows of a long table may have any order.
    is_dated = bool(roles and ClockColumns(roles).textual)
    with np.errstate(all="ignore"):
        for index, recording in enumerate(reading.recordings):
            if recording.times is not None:
                reading.recordings[index], pace = _timed(recording, is_long, is_dated, remarks)
                steps[recording.place] = pace.step
        reading.schema.time_step = _common_step(steps, remarks)


def _timed(
    recording: Recording, may_be_shuffled: bool, is_dated: bool, remarks: Remarks
) -> tuple[Recording, _Pace]:
    times = np.asarray(recording.times)
    if not np.isfinite(times).all():
        remarks.warn(
            "not every time can be read, or days cannot be told from months, so rows keep their "
            "order and pauses go unnoticed. Write times as numbers or as 2024-01-31 23:59:59."
        )
        return recording._replace(times=None), _Pace(np.nan)
    if is_dated and 0 <= times.min() <= times.max() < _DAY:
        times = _past_midnight(times)
    order = _order(times, may_be_shuffled, remarks)
    label = recording.label[order] if isinstance(recording.label, np.ndarray) else recording.label
    pace = _pace(times[order])
    if _changes_rate(times[order]):
        remarks.warn(f"the sample rate changes within {recording.name or 'the file'}. Resample it.")
    if pace.repeats:
        remarks.warn(
            "times repeat within a signal. If the IDs repeat from one person or session to the "
            "next, set the option `group`. If each sensor has rows of its own, pivot the table so "
            "that each has a column. If the clock is merely coarse, no harm is done."
        )
    values = recording.values[order]
    return recording._replace(values=values, label=label, times=None, pauses=pace.pauses), pace


def _past_midnight(times: np.ndarray) -> np.ndarray:
    """Add a day to the times of day that come after midnight."""
    for candidate in (times, np.unwrap(times, period=_DAY)):
        steps = np.diff(candidate)
        if (steps >= 0).all() or (steps <= 0).all():
            return candidate
    # The rows have no order, so the recording is taken to start after its longest silence.
    ordered = np.sort(times)
    start = ordered[np.diff(ordered, prepend=ordered[-1] - _DAY).argmax()]
    return np.where(times < start, times + _DAY, times)


def _order(times: np.ndarray, may_be_shuffled: bool, remarks: Remarks) -> np.ndarray | slice:
    """Return the index that sorts a recording's rows by their ``times``.

    Rows keep their order if the clock only restarts now and then, unless ``may_be_shuffled``.
    """
    rises, falls = (times[1:] > times[:-1]).sum(), (times[1:] < times[:-1]).sum()
    if not falls or not (may_be_shuffled or 3 * falls > rises):
        return slice(None)
    if not may_be_shuffled:
        remarks.warn("the time runs back from row to row, so the rows were put in its order.")
    if falls > 3 * rises:  # The newest row comes first, also among rows with the same time.
        return len(times) - 1 - np.argsort(times[::-1], kind="stable")
    return np.argsort(times, kind="stable")


def _pace(times: np.ndarray) -> _Pace:
    """Return the usual time step of a recording, its pauses, and whether its time stamps repeat.

    ``times`` holds the time of each sample, with the samples already in order.
    """
    steps = np.diff(times)
    if len(steps) < 3 or not steps.any():
        return _Pace(np.nan)
    if 0 < steps.max() <= PAUSE_FACTOR * steps.min():
        return _Pace(steps.mean())
    ticks = np.flatnonzero(steps)
    # A coarse clock gives several samples the same stamp, and they share the step that follows.
    counts = np.diff(ticks, prepend=-1, append=len(steps))
    lengths = np.abs(steps[ticks]) / np.maximum(counts[:-1], counts[1:])
    is_pause = lengths > PAUSE_FACTOR * np.quantile(lengths, 0.9, method="lower")
    is_pause |= (steps[ticks] < 0) & (lengths > PAUSE_FACTOR * np.median(lengths))
    step = steps[ticks[~is_pause]].sum() / np.maximum(counts[:-1], counts[1:])[~is_pause].sum()
    return _Pace(step, tuple((ticks[is_pause] + 1).tolist()), (counts > 1).mean() > 0.2)


def _changes_rate(times: np.ndarray) -> bool:
    """Return whether the sampling rate changes within a recording of at least 200 samples.

    It does if the median time step of one quarter is over 1.5 times that of another.
    """
    if len(times) < 200:
        return False
    steps = np.array([np.median(np.diff(part[:100_000])) for part in np.array_split(times, 4)])
    return bool(steps.min() > 0 and steps.max() > 1.5 * steps.min())


def _common_step(steps: dict[str, float], remarks: Remarks) -> float | None:
    steps = {place: step for place, step in steps.items() if 0 < step < np.inf}
    if not steps:
        return None
    usual = float(np.quantile(list(steps.values()), 0.5, method="lower"))
    if others := [place for place, step in steps.items() if _differ(step, usual)]:
        remarks.warn(
            f"the sample rate differs among the recordings: the clock goes in steps of {usual:.3g}"
            f", but of {steps[others[0]]:.3g} in {others[0]}. Resample them to one rate."
        )
    return usual


def check_rate(own: Schema, trained: Schema, remarks: Remarks) -> None:
    """Warn if new data has another sampling rate than the training data had."""
    if not (own.time_step and trained.time_step):
        return
    step = own.time_step
    if own.time_unit and trained.time_unit:
        step *= SECONDS_PER_UNIT[own.time_unit] / SECONDS_PER_UNIT[trained.time_unit]
    if _differ(step, trained.time_step):
        remarks.warn(
            f"the sample rate differs: the clock goes in steps of {step:.3g}, but in training it "
            f"went in steps of {trained.time_step:.3g}. Unless only the clock's unit has changed, "
            "resample the data to the training rate."
        )


def _differ(step: float, other: float) -> bool:
    return max(step / other, other / step) > _RATE_TOLERANCE


def sampling_rate(schema: Schema) -> str | None:
    """Return the data's sampling rate as a phrase such as "50 Hz", or None if it is unknown."""
    if schema.sample_rate:
        return f"{schema.sample_rate} Hz"
    if schema.time_step and schema.time_unit:
        return f"{1 / (schema.time_step * SECONDS_PER_UNIT[schema.time_unit]):.4g} Hz"
    return f"{1 / schema.time_step:.4g} per unit of the clock" if schema.time_step else None
