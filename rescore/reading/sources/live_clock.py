"""Watch the clock of a live stream for pauses, and for another sampling rate than in training."""

import numpy as np

from rescore.reading.cells import numbers_among
from rescore.reading.columns.roles import Roles
from rescore.reading.parsed import Remarks
from rescore.reading.recordings.clock import PAUSE_FACTOR, ClockColumns, check_rate, clock_unit
from rescore.reading.schema import Schema

_DAY = 86_400
_LEAST_TICKS = 3


class LiveClock:
    """Learns the clock's usual step from a stream's first rows, and then finds its pauses.

    It finds none if the stream has no clock, or if the clock hardly moves in the first rows.
    """

    def __init__(self, roles: Roles, trained: Schema, remarks: Remarks) -> None:
        self._roles, self._longest_step = roles, np.inf
        self._last_tick = -1, np.nan  # The line and the time at which the clock last moved.
        self._is_dated = bool(ClockColumns(roles).textual)
        if not roles["time_column"]:
            return
        head = roles.table.head
        _, _, steps = self._ticks(np.arange(len(head)), self._times(head))
        if len(steps) >= _LEAST_TICKS:
            self._longest_step = PAUSE_FACTOR * np.quantile(steps, 0.9, method="lower")
        # A clock that repeats its stamps shows its rate only over far more rows than these.
        if len(steps) == len(head) - 1 >= _LEAST_TICKS:
            step = steps[steps <= self._longest_step].mean()
            check_rate(Schema().but(time_step=step, time_unit=clock_unit(roles)), trained, remarks)

    def pauses(self, rows: dict[int, list[str]], count: int) -> list[int]:
        """Return which of the stream's next ``count`` lines come after a pause in its time stamps.

        ``rows`` holds the cells of the lines that could be read, by their indices.
        """
        if self._longest_step == np.inf:
            return []
        last_line, last_time = self._last_tick
        times = np.append(last_time, self._times(list(rows.values())))
        lines, times, steps = self._ticks(np.array([last_line, *rows]), times)
        if len(lines):
            self._last_tick = lines[-1] - count, times[-1]
        return lines[1:][steps > self._longest_step].tolist()

    def _ticks(
        self, lines: np.ndarray, times: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the lines with a new time stamp, their times, and the time per line between them.

        So neither a coarse clock that repeats its stamps nor a few bad lines look like a pause.
        """
        is_known = np.isfinite(times)
        lines, times = lines[is_known], times[is_known]
        has_moved = np.diff(times, prepend=np.nan) != 0
        lines, times = lines[has_moved], times[has_moved]
        steps = np.abs(np.diff(times))
        if self._is_dated:  # A time of day may pass midnight.
            steps = np.where(steps < _DAY, np.minimum(steps, _DAY - steps), steps)
        return lines, times, steps / np.diff(lines)

    def _times(self, rows: list[list[str]]) -> np.ndarray:
        """Return the time of each row, or NaN where it cannot be read."""
        if not rows:
            return np.empty(0)
        clock, cells = ClockColumns(self._roles), np.array(rows, object)
        value = np.vectorize(lambda cell: (numbers_among([cell]) or [np.nan])[0], otypes=[float])
        clock.add(value(cells[:, clock.numeric]), cells[:, clock.textual])
        return np.asarray(clock.times())
