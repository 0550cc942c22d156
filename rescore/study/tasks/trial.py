"""Tune a reservoir or a baseline on one trial of a sequence task, and test the best model once."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from rescore.io.tables import Row
from rescore.model.drawing import draw_reservoir
from rescore.model.settings import Settings
from rescore.reservoirs.base import Reservoir
from rescore.sequences.capacity import (
    USUAL_DEGREE,
    USUAL_STEPS,
    USUAL_WASHOUT,
    capacities,
    drive_with_noise,
)
from rescore.sequences.regressor import SequenceModel
from rescore.sequences.taps import tap_filters
from rescore.sequences.tasks import TaskData, TuningData
from rescore.study.config.values import Values, with_values
from rescore.study.search.ranges import single_seed
from rescore.study.search.tuning import Tuning, tune

# Added to a trial's seed, so that its data, its weights and its search are independent.
_DATA_STREAM, _WEIGHTS_STREAM, _NOISE_STREAM = 1, 2, 3


class Candidate(TypedDict):
    """One combination of the settings that the config lists for a reservoir, and what to search."""

    kind: str  # a built-in kind of reservoir, or "module:Class"
    values: Values
    tuning: Tuning | None


@dataclass(frozen=True)
class Winner:
    """The model with the lowest validation error on a sequence task, and all that were tried."""

    model: SequenceModel
    values: Values  # its settings, with a chosen mask as an array
    attempts: list[Row]  # one row for each model that was tried


def data_seed(seed: int, trial: int) -> int:
    """Return the seed with which a trial generates a task's data."""
    return single_seed([seed, trial, _DATA_STREAM])


def draw(kind: str, values: Values, channels: int, seed: int, trial: int) -> Reservoir:
    """Build a reservoir with the settings ``values``, and random weights for one trial.

    The random numbers depend only on ``seed`` and ``trial``, so all the settings that a search
    tries get the same ones.
    """
    rng = np.random.default_rng([seed, trial, _WEIGHTS_STREAM])
    return draw_reservoir(Settings(**with_values({"reservoir": kind}, values)), channels, rng)


def tune_reservoir(candidates: list[Candidate], data: TuningData, seed: int, trial: int) -> Winner:
    """Tune a reservoir at each listed combination of settings; return the best by validation."""
    winners = [_tuned(candidate, data, seed, trial) for candidate in candidates]
    best = min(winners, key=lambda winner: winner.model.validation_error)
    return Winner(best.model, best.values, [row for each in winners for row in each.attempts])


def tune_baseline(name: str, most_features: int, budget: int, data: TuningData) -> Winner:
    """Fit a baseline filter on the latest inputs at several lengths, and return the best.

    The best is the one with the lowest validation error. At most ``budget`` lengths are tried.
    """
    filters = tap_filters(name, data.channels, data.washout, most_features, budget)
    models = {taps.taps: data.fit(taps) for taps in filters}
    attempts = [
        {"step": "settings", "attempt": number, "taps": taps, "loss": model.validation_error}
        for number, (taps, model) in enumerate(models.items())
    ]
    best = min(models, key=lambda taps: models[taps].validation_error)
    return Winner(models[best], {"taps": best}, attempts)


def result_rows(winner: Winner, data: TaskData, opening: Row) -> dict[str, list[Row]]:
    """Test a tuned model on a sequence task, and return its rows for each result table.

    Every row starts with the columns in ``opening``.
    """
    scores, model = data.test(winner.model), winner.model
    choice = {
        "evaluations": len(winner.attempts),
        "validation_nmse": model.validation_error,
        "readout_size": model.reservoir.nodes,
        "ridge_lambda": model.penalty,
    }
    return {
        "errors": [
            opening | {"metric": metric, "error": blocks.mean()}
            for metric, blocks in scores.items()
        ],
        "blocks": [
            opening | {"metric": metric, "blocks": blocks.tolist()}
            for metric, blocks in scores.items()
        ],
        "search": [opening | choice | _shown(winner.values)],
        "search_attempts": [opening | attempt for attempt in winner.attempts],
    }


def measure_capacities(reservoir: Reservoir, seed: int, trial: int) -> np.ndarray:
    """Drive a reservoir with noise, and return how well its states give functions of past inputs.

    The result is a matrix of capacities, by polynomial degree and delay. ``seed`` and ``trial``
    determine the noise.
    """
    rng = np.random.default_rng([seed, trial, _NOISE_STREAM])
    inputs, states = drive_with_noise(reservoir, reservoir.channels, USUAL_STEPS, rng)
    return capacities(inputs, states, USUAL_DEGREE, USUAL_WASHOUT)


def _tuned(candidate: Candidate, data: TuningData, seed: int, trial: int) -> Winner:
    def fit(values: Values) -> SequenceModel:
        return data.fit(draw(candidate["kind"], values, data.channels, seed, trial))

    def loss(values: Values) -> float:
        return fit(values).validation_error

    tuned = tune(candidate["values"], candidate["tuning"], loss, [seed, trial], data.channels)
    model = fit(tuned.values)
    attempts = tuned.attempts or [{"step": "listed", "attempt": 0, "loss": model.validation_error}]
    return Winner(model, tuned.values, [_shown(candidate["values"]) | row for row in attempts])


def _shown(values: Values) -> Row:
    """Return settings as a table row, with a pointer to masks/ in place of a mask's array."""
    return {
        name: "see masks/" if isinstance(value, np.ndarray) else value
        for name, value in values.items()
    }
