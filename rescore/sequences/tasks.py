"""Split a sequence task's time steps into training, validation and test, and score a model."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from rescore.io.tables import Row
from rescore.sequences import generators
from rescore.sequences.regressor import Example, Runnable, SequenceModel
from rescore.support.errors import InputError

NMSE, SYMBOL_ERROR_RATE, VALID_TIME = "nmse", "symbol_error_rate", "valid_time"
BASELINE, RECORDED, SIMULATED = "baseline", "recorded", "simulated"  # the roles of contenders
LASER = "laser"
WASHOUT, TRAINING_STEPS, VALIDATION_STEPS = 200, 6000, 2000
# The test steps are scored in consecutive blocks, whose scatter gives confidence intervals.
TEST_BLOCKS = 10
FREE_RUN_STEPS = 1000  # the most steps of a free run: a forecast that is fed its own outputs

_VALID_ERROR = 0.4  # a free run is valid until its error passes this many standard deviations
_VALIDATION_FREE_RUNS = 3
_HISTORY_STEPS = 500  # true inputs read before a free run; well over the washout
_SEARCH_STEPS = 20_000  # Candidates are compared on no more; only the winner is fitted on all.


@dataclass(frozen=True)
class Task:
    """How a sequence task, such as NARMA10, is generated, scaled and scored. It holds no data."""

    # Makes the inputs and targets from a length and a seed. It is None for a recorded series.
    generate: Callable[[int, int], Example] | None = None
    horizon: int = 0  # how far a predicted series' target lies ahead of the input
    is_scaled: bool = True  # whether each input channel is mapped to [0, 1]
    test_steps: int = 10_000  # of a generated task
    symbols: tuple[float, ...] = ()  # the values that the target takes, if it takes only a few
    lyapunov_steps: float | None = None  # the steps per Lyapunov time, if a free run is scored


STANDARD_TASKS = {
    "narma2": Task(generators.narma2, is_scaled=False),
    "narma5": Task(generators.narma5, is_scaled=False),
    "narma10": Task(generators.narma10, is_scaled=False),
    "mackey_glass": Task(generators.mackey_glass, horizon=1),
    "mackey_glass_84": Task(functools.partial(generators.mackey_glass, horizon=84), horizon=84),
    "lorenz": Task(
        generators.lorenz,
        horizon=1,
        lyapunov_steps=1 / (generators.LORENZ_LYAPUNOV_EXPONENT * generators.LORENZ_TIME_STEP),
    ),
    LASER: Task(horizon=1),
    "channel": Task(generators.channel, test_steps=50_000, symbols=generators.CHANNEL_SYMBOLS),
    "parity": Task(generators.parity, is_scaled=False, symbols=generators.BITS),
}


@dataclass(frozen=True)
class Replay:
    """A stand-in for a reservoir, which gives recorded (time, nodes) states whatever its input."""

    states: np.ndarray

    @property
    def nodes(self) -> int:
        """The number of recorded columns."""
        return self.states.shape[1]

    def run(
        self, inputs: np.ndarray, initial: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return as many rows as there are inputs, and the row from which a next call continues."""
        start = 0 if initial is None else int(initial)
        return self.states[start : start + len(inputs)], np.array(start + len(inputs))


@dataclass(frozen=True)
class Winner:
    """The model of a contender that has the lowest validation error, and all that were tried."""

    model: SequenceModel
    settings: Row
    attempts: list[Row]

    @classmethod
    def among(cls, tried: Sequence[tuple[Row, SequenceModel]]) -> Self:
        """Choose among fitted models, each of which comes after its settings."""
        settings, best = min(tried, key=lambda pair: pair[1].validation_error)
        attempts = [
            {"step": "settings", "attempt": number, **own, "loss": model.validation_error}
            for number, (own, model) in enumerate(tried)
        ]
        return cls(best, settings, attempts)


@dataclass(frozen=True)
class TuningData:
    """A task's training steps followed by its validation steps, for tuning without the test."""

    inputs: np.ndarray  # (time, channels)
    targets: np.ndarray  # (time, outputs)
    washout: int
    validation_steps: int

    @property
    def channels(self) -> int:
        """The number of values in one input sample."""
        return self.inputs.shape[1]

    def fit(self, reservoir: Runnable) -> SequenceModel:
        """Fit a ridge readout for the reservoir, with its penalty chosen on the validation steps.

        The final weights are fitted on the training and validation steps together.
        """
        examples = [(self.inputs, self.targets)]
        return SequenceModel.fit(reservoir, examples, self.washout, self.validation_steps)

    def for_search(self) -> Self:
        """Return the steps on which candidates are compared: the last ones, if there are many."""
        known = known_steps(self.targets, self.washout, len(self.targets))
        if len(known) <= _SEARCH_STEPS:
            return self
        start = known[-_SEARCH_STEPS] - self.washout
        held_out = min(len(self.targets) - int(known[-_SEARCH_STEPS // 4]), self.validation_steps)
        return type(self)(self.inputs[start:], self.targets[start:], self.washout, held_out)

    def best_of(self, candidates: Sequence[tuple[Row, Runnable]]) -> Winner:
        """Choose among reservoirs, each of which comes after its settings, and fit the winner."""
        searched = self.for_search()
        winner = Winner.among([(settings, searched.fit(each)) for settings, each in candidates])
        if searched is self:
            return winner
        return replace(winner, model=self.fit(winner.model.reservoir))

    def fit_for_free_runs(self, reservoir: Runnable) -> SequenceModel:
        """Fit a readout for free runs, which are forecasts that feed each output back as input.

        It takes the ridge penalty whose free runs stay accurate longest on the validation steps.
        The penalty that is best one step ahead is often so small that a free run is unstable.
        """
        example, end = (self.inputs, self.targets), len(self.inputs) - self.validation_steps
        training = self.inputs[:end], self.targets[:end]
        last_start = len(self.inputs) - FREE_RUN_STEPS
        starts = np.linspace(end, last_start, _VALIDATION_FREE_RUNS, dtype=int)
        models = SequenceModel.for_each_penalty(reservoir, training, self.washout)
        best = max(models, key=lambda model: valid_steps(model, example, starts).sum())
        return SequenceModel.fit(reservoir, [example], self.washout, penalty=best.penalty)


@dataclass(frozen=True)
class TaskData:
    """One sequence of a task, split in time into training, validation and test steps."""

    inputs: np.ndarray  # (time, channels)
    targets: np.ndarray  # (time, outputs), with NaN at a step that is neither fitted nor scored
    washout: int
    validation_start: int
    test_start: int
    horizon: int
    symbols: tuple[float, ...]
    lyapunov_steps: float | None
    # The rest is for a user's series.
    seasons: Sequence[int] = ()
    own_past: np.ndarray | None = None  # the predicted column's (time,) values, if it is an input
    played: np.ndarray | None = None  # the first input column as it was read
    recordings: dict[str, np.ndarray] = field(default_factory=dict)  # (time, nodes) states by name

    @classmethod
    def split(
        cls,
        task: Task,
        example: Example,
        washout: int = WASHOUT,
        validation_start: int = TRAINING_STEPS,
        test_start: int = TRAINING_STEPS + VALIDATION_STEPS,
    ) -> Self:
        """Split a sequence at the given steps, and scale it by the range of the training inputs."""
        inputs, targets = example
        if not (np.nanmax(targets[test_start:], 0) > np.nanmin(targets[test_start:], 0)).all():
            raise InputError("The target is constant over the test steps, so it has no NMSE.")
        if task.is_scaled:
            low, span = inputs[:validation_start].min(0), np.ptp(inputs[:validation_start], axis=0)
            span = np.where(span > 0, span, 1)
            inputs = (inputs - low) / span
            if task.lyapunov_steps:  # its outputs are fed back as inputs
                targets = (targets - low) / span
        steps = washout, validation_start, test_start, task.horizon
        return cls(inputs, targets, *steps, task.symbols, task.lyapunov_steps)

    @property
    def validation_end(self) -> int:
        """Where fitting stops. The targets of the next steps are values from the test period."""
        return self.test_start - self.horizon

    def sizes(self) -> dict[str, int]:
        """Return the numbers of washout, training, validation and test steps, and the horizon."""
        return {
            "horizon": self.horizon,
            "washout": self.washout,
            "training_steps": self.validation_start,
            "validation_steps": self.validation_end - self.validation_start,
            "test_steps": len(self.inputs) - self.test_start,
        }

    def for_tuning(self) -> TuningData:
        """Return a copy of the training and validation data, without the test steps."""
        end = self.validation_end
        known = self.inputs[:end].copy(), self.targets[:end].copy()
        return TuningData(*known, self.washout, end - self.validation_start)

    def test(self, model: SequenceModel) -> tuple[list[Row], np.ndarray]:
        """Return a row for each of a model's metrics, and its outputs at the test steps.

        A row's ``error`` is the mean of its ``blocks``, the scores on consecutive blocks of time.
        """
        outputs = model.predict(self.inputs)
        blocks = _by_block(self._losses(outputs, self.test_start, len(outputs)))
        row = _score(SYMBOL_ERROR_RATE if self.symbols else NMSE, blocks)
        row["training_error"] = self._losses(outputs, self.washout, self.validation_end).mean()
        rows = [row]
        if self.lyapunov_steps:
            free_running = self.for_tuning().fit_for_free_runs(model.reservoir)
            spacing = (len(outputs) - self.test_start) // TEST_BLOCKS
            starts = self.test_start + spacing * np.arange(TEST_BLOCKS)
            steps = valid_steps(free_running, (self.inputs, self.targets), starts)
            rows.append(_score(VALID_TIME, steps / self.lyapunov_steps))
        return rows, outputs[self.test_start :]

    def _losses(self, outputs: np.ndarray, start: int, end: int) -> np.ndarray:
        steps = known_steps(self.targets, start, end)
        outputs, targets = outputs[steps], self.targets[steps]
        if self.symbols:
            nearest = np.take(self.symbols, np.abs(outputs - self.symbols).argmin(axis=1))
            return nearest != targets[:, 0]
        return (np.square(outputs - targets) / targets.var(axis=0)).mean(axis=1)


def valid_steps(model: SequenceModel, example: Example, starts: np.ndarray) -> np.ndarray:
    """Return for how many steps a forecast from each of ``starts`` stays near the true series.

    The model reads the last inputs up to and including the start, and is then fed its own outputs.
    Errors are measured in the standard deviations of the targets from the first start on.
    """
    inputs, targets = example
    variances = targets[starts[0] :].var(axis=0)

    def from_start(start: int) -> int:
        truths = targets[start:][:FREE_RUN_STEPS]
        outputs = model.free_run(inputs[: start + 1][-_HISTORY_STEPS:])
        for step, (truth, output) in enumerate(zip(truths, outputs, strict=False)):
            if np.mean(np.square(output - truth) / variances) > _VALID_ERROR**2:
                return step
        return len(truths)

    return np.array([from_start(start) for start in starts])


def standard_data(name: str, seed: int, data_dir: str | Path = "data") -> TaskData:
    """Return the named benchmark task, such as "narma10", split for training, validation and test.

    The laser series is a downloaded recording, so it ignores the seed.
    """
    if name not in STANDARD_TASKS:
        raise InputError(f"The task must be one of {', '.join(STANDARD_TASKS)}, not {name!r}.")
    task = STANDARD_TASKS[name]
    length = TRAINING_STEPS + VALIDATION_STEPS + task.test_steps
    example = task.generate(length, seed) if task.generate else generators.laser(data_dir)
    return TaskData.split(task, example)


def known_steps(targets: np.ndarray, start: int, end: int) -> np.ndarray:
    """Return the steps from ``start`` up to ``end`` that have a target."""
    return start + np.flatnonzero(~np.isnan(targets[start:end, 0]))


def _score(metric: str, blocks: np.ndarray) -> Row:
    error = float(blocks.mean())
    row = {"metric": metric, "error": error, "training_error": None}
    return row | {"nrmse": error**0.5 if metric == NMSE else None, "blocks": blocks.tolist()}


def _by_block(losses: np.ndarray) -> np.ndarray:
    """Cut per-step losses into ``TEST_BLOCKS`` consecutive blocks, and return each one's mean.

    The means are weighted so that they average to the overall mean.
    """
    sums = [block.sum() for block in np.array_split(losses, TEST_BLOCKS)]
    return np.array(sums) * TEST_BLOCKS / len(losses)
