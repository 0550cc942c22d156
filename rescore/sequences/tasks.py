"""Split a sequence task's time steps into training, validation and test, and score a model."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from rescore.io.tables import Row
from rescore.sequences import generators
from rescore.sequences.readout import Example, Runnable, SequenceModel
from rescore.support.errors import InputError

NMSE, SYMBOL_ERROR_RATE, VALID_TIME = "nmse", "symbol_error_rate", "valid_time"
BASELINE, RECORDED, SIMULATED = "baseline", "recorded", "simulated"  # the roles of contenders
WASHOUT, TRAINING_STEPS, VALIDATION_STEPS = 200, 6000, 2000
TEST_BLOCKS = 10  # consecutive blocks of the test steps, whose scatter gives the intervals

_SEARCH_STEPS = 20_000  # Candidates are compared on no more; only the winner is fitted on all.
_FREE_RUN_STEPS, _HISTORY_STEPS = 1000, 500  # the most of a free run, and the true ones before it
_VALID_ERROR = 0.4  # a free run is valid until its error passes this many standard deviations


class Task(NamedTuple):
    """How a standard task is generated, scaled and scored."""

    generate: Callable[[int, int], Example] | None  # from a length and a seed; None for the laser
    horizon: int = 0  # how far a predicted series' target lies ahead of the input
    is_scaled: bool = True  # whether each input channel is mapped to [0, 1]
    test_steps: int = 10_000
    symbols: tuple[float, ...] = ()  # the values that the target takes, if it takes only a few
    lyapunov_steps: float | None = None  # the steps per Lyapunov time, if a free run is scored


STANDARD_TASKS = {
    "narma2": Task(generators.narma2, is_scaled=False),
    "narma5": Task(generators.narma5, is_scaled=False),
    "narma10": Task(generators.narma10, is_scaled=False),
    "mackey_glass": Task(generators.mackey_glass, horizon=1),
    "mackey_glass_84": Task(functools.partial(generators.mackey_glass, horizon=84), horizon=84),
    "lorenz": Task(generators.lorenz, horizon=1, lyapunov_steps=generators.LORENZ_LYAPUNOV_STEPS),
    "laser": Task(None, horizon=1),
    "channel": Task(generators.channel, test_steps=50_000, symbols=generators.CHANNEL_SYMBOLS),
    "parity": Task(generators.parity, is_scaled=False, symbols=generators.BITS),
}


@dataclass(frozen=True)
class TaskData:
    """One sequence of a task, split in time into training, validation and test steps."""

    inputs: np.ndarray  # (time, channels)
    targets: np.ndarray  # (time, outputs), with NaN at a step that is neither fitted nor scored
    washout: int
    validation_start: int
    test_start: int
    horizon: int = 0
    symbols: tuple[float, ...] = ()
    lyapunov_steps: float | None = None
    # The rest is for a user's series.
    seasons: Sequence[int] = ()
    own_past: np.ndarray | None = None  # the predicted column's (time,) values, if it is an input
    played: np.ndarray | None = None  # the first input column as it was read
    recordings: dict[str, np.ndarray] = field(default_factory=dict)  # (time, nodes) states by name

    @property
    def validation_end(self) -> int:
        """Where fitting stops. The targets of the next steps are values from the test period."""
        return self.test_start - self.horizon

    def sizes(self) -> dict[str, int]:
        """Return the horizon, the washout, and how many steps of each part have a target."""
        return {
            "horizon": self.horizon,
            "washout": self.washout,
            "training_steps": len(self.known_steps(0, self.validation_start)),
            "validation_steps": len(self.known_steps(self.validation_start, self.validation_end)),
            "test_steps": len(self.known_steps(self.test_start, len(self.inputs))),
        }

    def scaled(self) -> Self:
        """Map each input's training range to [0, 1], and the targets too if they are fed back."""
        training = self.inputs[: self.validation_start]
        low, span = training.min(axis=0), np.ptp(training, axis=0)
        span = np.where(span > 0, span, 1)
        targets = (self.targets - low) / span if self.lyapunov_steps else self.targets
        return replace(self, inputs=(self.inputs - low) / span, targets=targets)

    def known_steps(self, start: int, end: int) -> np.ndarray:
        """Return the steps from ``start`` up to ``end`` that have a target."""
        return start + np.flatnonzero(~np.isnan(self.targets[start:end, 0]))

    def fit(self, reservoir: Runnable, is_search: bool = False) -> SequenceModel:
        """Fit a ridge readout on the training and validation steps, which choose its penalty.

        A search takes only the last of those steps, if there are many.
        """
        start, held_out, end = 0, self.validation_start, self.validation_end
        if is_search and len(known := self.known_steps(self.washout, end)) > _SEARCH_STEPS:
            start = known[-_SEARCH_STEPS] - self.washout
            held_out = max(held_out, known[-_SEARCH_STEPS // 4])
        example = self.inputs[start:end], self.targets[start:end]
        return SequenceModel.fit(reservoir, example, self.washout, held_out - start)

    def test(self, model: SequenceModel) -> tuple[list[Row], np.ndarray]:
        """Return a row for each of a model's metrics, and its outputs at the test steps.

        A row's ``error`` is the mean of its ``blocks``, the scores on consecutive blocks of time.
        """
        outputs = model.predict(self.inputs)
        losses = self.losses(outputs, self.test_start, len(outputs))
        sums = np.array([block.sum() for block in np.array_split(losses, TEST_BLOCKS)])
        metric = SYMBOL_ERROR_RATE if self.symbols else NMSE
        training_error = self.losses(outputs, self.washout, self.validation_end).mean()
        rows = [_score(metric, sums * TEST_BLOCKS / len(losses), training_error)]
        if self.lyapunov_steps:
            starts = self.test_start + len(losses) // TEST_BLOCKS * np.arange(TEST_BLOCKS)
            steps = self.valid_steps(self._fit_for_free_runs(model.reservoir), starts, len(outputs))
            rows.append(_score(VALID_TIME, steps / self.lyapunov_steps, None))
        return rows, outputs[self.test_start :]

    def losses(self, outputs: np.ndarray, start: int, end: int) -> np.ndarray:
        """Return the outputs' loss at each step with a target from ``start`` up to ``end``."""
        steps = self.known_steps(start, end)
        outputs, targets = outputs[steps], self.targets[steps]
        if self.symbols:
            nearest = np.take(self.symbols, np.abs(outputs - self.symbols).argmin(axis=1))
            return nearest != targets[:, 0]
        return (np.square(outputs - targets) / targets.var(axis=0)).mean(axis=1)

    def valid_steps(self, model: SequenceModel, starts: np.ndarray, end: int) -> np.ndarray:
        """Return how many steps before ``end`` a free run from each start stays near the truth."""
        variances = self.targets[starts[0] : end].var(axis=0)

        def from_start(start: int) -> int:
            truths = self.targets[start:end][:_FREE_RUN_STEPS]
            inputs, state = self.inputs[: start + 1][-_HISTORY_STEPS:], None
            for step, truth in enumerate(truths):
                states, state = model.reservoir.run(inputs, state)
                inputs = model.read_out(states[-1:])
                if not np.mean(np.square(inputs - truth) / variances) <= _VALID_ERROR**2:
                    return step
            return len(truths)

        return np.array([from_start(start) for start in starts])

    def _fit_for_free_runs(self, reservoir: Runnable) -> SequenceModel:
        """The penalty that is best one step ahead is often so small that a free run is unstable."""
        first, end = self.validation_start, self.validation_end
        starts = np.linspace(first, end - _FREE_RUN_STEPS, 3, dtype=int)

        def loss(model: SequenceModel) -> float:
            return -sum(self.valid_steps(model, starts, end))

        example = self.inputs[:end], self.targets[:end]
        return SequenceModel.fit(reservoir, example, self.washout, first, loss)


class Winner(NamedTuple):
    """A contender's model of lowest validation error, and a row for each that was tried."""

    data: TaskData  # whose inputs the model reads, which for a recording are its states
    model: SequenceModel
    settings: Row
    attempts: list[Row]


def best_of(candidates: Sequence[tuple[Row, TaskData, Runnable | SequenceModel]]) -> Winner:
    """Choose among (settings, data, reservoir), and fit the winner. A model is taken as it is."""
    errors = [
        data.losses(each.predict(data.inputs), data.validation_start, data.validation_end).mean()
        if isinstance(each, SequenceModel)
        else data.fit(each, is_search=True).validation_error
        for _, data, each in candidates
    ]
    attempts = [
        {"step": "settings", "attempt": number, **candidates[number][0], "loss": float(error)}
        for number, error in enumerate(errors)
    ]
    settings, data, best = candidates[int(np.argmin(errors))]
    model = best if isinstance(best, SequenceModel) else data.fit(best)
    return Winner(data, model, settings, attempts)


def standard_data(name: str, seed: int, data_dir: str = "data") -> TaskData:
    """Return the named standard task. The laser is a downloaded recording, and ignores the seed."""
    if name not in STANDARD_TASKS:
        raise InputError(f"The task must be one of {', '.join(STANDARD_TASKS)}, not {name!r}.")
    task, test_start = STANDARD_TASKS[name], TRAINING_STEPS + VALIDATION_STEPS
    length = test_start + task.test_steps
    example = task.generate(length, seed) if task.generate else generators.laser(data_dir)
    split = WASHOUT, TRAINING_STEPS, test_start
    data = TaskData(*example, *split, task.horizon, task.symbols, task.lyapunov_steps)
    return data.scaled() if task.is_scaled else data


def _score(metric: str, blocks: np.ndarray, training_error: float | None) -> Row:
    error = float(blocks.mean())
    row = {"metric": metric, "error": error, "training_error": training_error}
    return row | {"nrmse": error**0.5 if metric == NMSE else None, "blocks": blocks.tolist()}
