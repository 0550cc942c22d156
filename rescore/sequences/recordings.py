"""Make a task from a user's own data: a series, or what was played into a device and measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rescore.data.arrays import real_array
from rescore.reading.column_names import listed
from rescore.reading.layout import Layout
from rescore.reading.recordings.checks import refuse_markers
from rescore.reading.recordings.series import fill_short_gaps
from rescore.sequences.capacity import Response
from rescore.sequences.generators import BITS
from rescore.sequences.played import FORECAST_HORIZONS, WAVES, made_target, phases_of
from rescore.sequences.seasons import find_seasons
from rescore.sequences.tasks import WASHOUT, TaskData
from rescore.support.errors import InputError

# The noise on a played input, as a share of its range. The first is that of an 8-bit instrument.
# Taps can average over many periods, so it takes more to hide a periodic input's rounding.
_INPUT_NOISE, _PERIODIC_INPUT_NOISE = 0.001, 0.01
_FEWEST_STEPS = 100
_TARGET_MEMORY = 50  # the steps for which a made target still depends on a lost input


@dataclass(frozen=True)
class Recording:
    """The (time, nodes) states of a device at one operating point, with NaN in gaps."""

    states: np.ndarray
    names: Sequence[str]  # of the columns
    shift: int | None = None  # Row t + shift responds to input t. None asks for a check.


@dataclass
class OwnTask:
    """A task on a user's data. ``notes`` gains a sentence for each thing that is done to them."""

    inputs: np.ndarray  # (time, channels), with NaN in gaps
    horizon: int
    recordings: Mapping[str, Recording]
    input_noise: float | None = None
    notes: list[str] = field(default_factory=list)

    def with_made_target(self, task: str, order: int = 3, delay: int = 2) -> TaskData:
        """Return the data of a task whose target is made from the one column that was played."""
        if self.inputs.shape[1] != 1 or not np.nanmax(self.inputs) > np.nanmin(self.inputs):
            raise InputError(f"The task {task} needs `inputs` to be one column, which varies.")
        if task in FORECAST_HORIZONS:
            return self.with_target(self.inputs[:, 0])
        target, definition = made_target(task, _held(self.inputs)[:, 0], order, delay)
        self.notes.append(definition)
        if task in WAVES and self.input_noise is None:
            self.input_noise = _PERIODIC_INPUT_NOISE
        after_gaps = np.convolve(np.isnan(self.inputs[:, 0]), np.ones(_TARGET_MEMORY))
        target = np.where(after_gaps[: len(target)] > 0, np.nan, target)
        return self.with_target(target, symbols=BITS if task == "parity" else ())

    def with_target(
        self, series: np.ndarray, seasons: Sequence[int] = (), symbols: tuple[float, ...] = ()
    ) -> TaskData:
        """Return the data for predicting a (time,) series, split 60%, 20% and 20% in time.

        ``seasons`` are those that the calendar suggests, beside any that the series shows.
        """
        inputs, steps = _held(self.inputs), max(len(series) - self.horizon, 0)
        is_own = [np.array_equal(column, series, equal_nan=True) for column in self.inputs.T]
        if any(is_own) and not self.horizon:
            raise InputError("With a `horizon` of 0, the target cannot be one of the inputs.")
        states = {name: self._usable(name, each) for name, each in self.recordings.items()}
        gaps = [np.isnan(each).any(axis=1) for each in states.values()]
        is_lost = np.any([_in_long_gaps(self.inputs), *gaps], axis=0)
        targets = np.where(is_lost[:steps], np.nan, series[self.horizon :])

        known = np.flatnonzero(~np.isnan(targets))
        if len(known) < (needed := _FEWEST_STEPS + 10 * self.horizon):
            raise InputError(
                f"The series is too short. With a horizon of {self.horizon}, it needs at least "
                f"{needed + self.horizon} steps without gaps."
            )
        if len(known) < steps:
            self.notes.append(
                f"{steps - len(known):,} of the {steps:,} steps lie in gaps or have no target, "
                "and no contender is fitted or scored on them."
            )
        validation_start, test_start = known[[len(known) * 3 // 5, len(known) * 4 // 5]].tolist()
        seasons = [*seasons, *find_seasons(series[:test_start])]
        seasons = sorted({season for season in seasons if season <= len(known) // 5})
        washout = max([min(WASHOUT, len(known) // 10), *(season + 1 for season in seasons)])
        if not np.ptp(targets[known[known >= test_start]]):
            raise InputError("The target is constant over the test steps, so it has no NMSE.")
        return TaskData(
            self._as_measured(inputs)[:steps],
            targets[:, None],
            *(washout, validation_start, test_start, self.horizon),
            symbols=symbols,
            seasons=seasons,
            own_past=inputs[:steps, is_own.index(True)] if any(is_own) else None,
            played=self.inputs[:, 0] if states else None,
            recordings=states,
        ).scaled()

    def _as_measured(self, inputs: np.ndarray) -> np.ndarray:
        """Add noise, so that a baseline cannot read digits that no instrument would resolve."""
        noise = self.input_noise
        if noise is None and self.recordings:
            noise = _INPUT_NOISE if phases_of(inputs[:, 0]) is None else _PERIODIC_INPUT_NOISE
        if not noise:
            return inputs
        self.notes.append(
            f"The taps and any simulated reservoirs get the input with Gaussian noise of {noise:g} "
            "times its range, so that they read it no more precisely than an instrument would."
        )
        return np.random.default_rng(0).normal(inputs, noise * np.ptp(inputs, axis=0))

    def _usable(self, name: str, recording: Recording) -> np.ndarray:
        """Return a recording's live columns, in step with the input."""
        states, steps = recording.states, len(self.inputs)
        if len(states) != steps:
            raise InputError(
                f"The states of {name!r} have {len(states):,} rows, but {steps:,} inputs were "
                "played. Give a row for each step, in which row t is the response to input t."
            )
        if (is_dead := _dead_columns(states)).all():
            raise InputError(f"No column of {name!r} both varies and has a value at most steps.")
        if is_dead.any():
            dead = listed(np.compress(is_dead, recording.names).tolist())
            self.notes.append(f"Of {name}, the columns {dead} are empty or stuck, and left out.")
            states = states[:, ~is_dead]
        if recording.shift is not None:
            return pd.DataFrame(states).shift(-recording.shift).to_numpy()
        if shift := Response.of(self.inputs[:, 0], states, min(WASHOUT, steps // 10)).latency():
            raise InputError(
                f"The states of {name!r} seem to respond {abs(shift)} step(s) "
                f"{'after' if shift > 0 else 'before'} each input. If the recording is shifted in "
                f"time, set `shift` to {shift}. To take the rows as they stand, set it to 0."
            )
        return states


def time_columns(values: ArrayLike, name: str, is_input: bool = False) -> np.ndarray:
    """Return a user's array as (time, columns), with NaN in gaps. A message calls it ``name``."""
    if isinstance(values, pd.Series | pd.DataFrame) and not values.index.is_monotonic_increasing:
        raise InputError(f"The index of `{name}` is not in the order of time, so sort it.")
    array = real_array(values, name)
    if array.ndim not in (1, 2) or len(array) < 2 or np.isnan(array).all() or np.isinf(array).any():
        raise InputError(f"`{name}` must have a row for each time step, of finite numbers or NaN.")
    array = array.reshape(len(array), -1)
    checked = array[None] if is_input else array  # Only a response may start with a transient.
    try:
        called = [f"column {number}" for number in range(array.shape[1])]
        refuse_markers(Path(f"`{name}`"), checked, called, Layout())
    except InputError as error:
        found = str(error).partition(" If ")[0]
        raise InputError(f"{found} Write NaN for a gap or an overload.") from None
    return array


def _held(inputs: np.ndarray) -> np.ndarray:
    return pd.DataFrame(inputs).ffill().bfill().to_numpy()


def _in_long_gaps(inputs: np.ndarray) -> np.ndarray:
    """Mark each long gap, and as many steps after it, up to a washout, for a model to recover."""
    is_lost = np.isnan(fill_short_gaps(inputs)[0]).any(axis=1)
    for start, end in np.flatnonzero(np.diff(is_lost, prepend=0, append=0)).reshape(-1, 2):
        is_lost[end : end + min(end - start, WASHOUT)] = True
    return is_lost


def _dead_columns(states: np.ndarray) -> np.ndarray:
    """Mark the columns that are often empty, never change, or stop changing for good."""
    states = states[~np.isnan(states).all(axis=1)]
    changes = np.abs(np.diff(states, axis=0)) > 0
    early, late = changes[: len(changes) // 10], changes[-max(len(changes) // 20, 20) :]
    has_stopped = (2 * early.sum(axis=0) > len(early)) & ~late.any(axis=0)
    has_stopped &= not has_stopped.all()  # Then it is the input that has stopped.
    return (10 * np.isnan(states).sum(axis=0) > len(states)) | ~changes.any(axis=0) | has_stopped
