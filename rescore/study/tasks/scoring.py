"""Tune the contenders of one trial of a sequence task, test them once, and make their rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rescore.io.tables import Row
from rescore.model.drawing import draw_reservoir
from rescore.model.settings import Settings
from rescore.sequences.recordings import fit_undrawn
from rescore.sequences.regressor import Runnable
from rescore.sequences.tasks import SIMULATED, TaskData, TuningData, Winner
from rescore.study.cell import Cell
from rescore.study.search.ranges import single_seed
from rescore.study.search.tuning import tune

TABLES = "errors", "blocks", "search", "search_attempts", "predictions", "noise", "sizes"

# Added to a trial's seed, so that its data and its noises are independent of its weights.
_DATA_STREAM, _MEASUREMENT_STREAM = 1, 2
_SPREAD_STEPS = 2000


@dataclass(frozen=True)
class Noisy:
    """A reservoir whose states are measured with Gaussian noise, which does not feed back."""

    reservoir: Runnable
    deviation: float
    rng: np.random.Generator

    @property
    def nodes(self) -> int:
        """The number of values that are measured."""
        return self.reservoir.nodes

    def run(
        self, inputs: np.ndarray, initial: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Run the reservoir, and add new noise to its states."""
        states, final = self.reservoir.run(inputs, initial)
        return states + self.deviation * self.rng.standard_normal(states.shape), final


def data_seed(seed: int, trial: int) -> int:
    """Return the seed with which a trial generates a task's data."""
    return single_seed([seed, trial, _DATA_STREAM])


def score_baselines(
    task: str, data: TaskData, most_features: int, trials: list[int]
) -> dict[str, list[Row]]:
    """Return the tables' rows for a task's baselines and recordings, in each of ``trials``.

    Nothing in these contenders is drawn, so trials that share their data share their rows.
    """
    tables: dict[str, list[Row]] = {table: [] for table in TABLES}
    for role, winners in fit_undrawn(data, most_features).items():
        for name, winner in winners.items():
            opening = {"task": task, "reservoir": name, "role": role}
            for table, rows in _result_rows(winner, data, opening, trials).items():
                tables[table] += rows
    return tables


def score_reservoir(
    task: str, data: TaskData, cells: list[Cell], trial: int, noise_levels: list[float]
) -> dict[str, Any]:
    """Tune a simulated reservoir over its cells, and return the tables' rows for the winner.

    The result also holds the winner's ``settings`` and ``channels``, which draw it again.
    """
    tuning = data.for_tuning()
    opening = {"task": task, "reservoir": cells[0].name, "role": SIMULATED, "trial": trial}

    def tested(settings: Settings, level: float = 0.0, **columns: float) -> list[Row]:
        scores, _ = data.test(tuning.fit(_measured(settings, tuning, level)))
        return [opening | columns | row for row in scores]

    winner, values, by_size = _tuned(cells, tuning, trial, 0.0)
    tables = {table: [] for table in TABLES} | _result_rows(winner, data, opening, [trial])
    if data.recordings and len(by_size) > 1:
        for nodes, settings in by_size.items():
            tables["sizes"] += tested(settings, nodes=nodes)
    for level in sorted({0.0, *noise_levels}) if noise_levels else ():
        chosen = _tuned(cells, tuning, trial, level)[1] if level else values
        tables["noise"] += tested(Settings(**chosen), level, measurement_noise=level)
    return tables | {"settings": values, "channels": tuning.channels}


def _tuned(
    cells: list[Cell], data: TuningData, trial: int, level: float
) -> tuple[Winner, Row, dict[int, Settings]]:
    """Return the winner at one level of noise, all its settings, and the best ones of each size."""
    searched = data.for_search()
    tried: list[tuple[int, float, Settings]] = []

    def loss(settings: Settings) -> float:
        model = searched.fit(_measured(settings, searched, level))
        tried.append((model.reservoir.nodes, model.validation_error, settings))
        return model.validation_error

    results, attempts = [], []
    for cell in cells:
        tuned = tune(cell, loss, trial, data.channels)
        error = tuned.loss if tuned.attempts else loss(Settings(**tuned.settings))
        own = {key: value for key, value in cell.columns.items() if key != "reservoir"}
        listed = [{"step": "listed", "attempt": 0, "loss": error}]
        attempts += [own | row for row in tuned.attempts or listed]
        results.append((error, own | tuned.chosen, tuned.settings))
    _, shown, values = min(results, key=lambda result: result[0])
    model = data.fit(_measured(Settings(**values), data, level))
    by_size: dict[int, Settings] = {}
    for nodes, _, settings in sorted(tried, key=lambda each: each[:2]):
        by_size.setdefault(nodes, settings)
    return Winner(model, shown, attempts), values, by_size


def _measured(settings: Settings, data: TuningData, level: float) -> Runnable:
    """Draw a reservoir, with noise of ``level`` times its nodes' root mean square deviation."""
    reservoir = draw_reservoir(settings, data.channels)
    if not level:
        return reservoir
    states = reservoir.run(data.inputs[: data.washout + _SPREAD_STEPS])[0][data.washout :]
    rng = np.random.default_rng([settings.random_state, settings.trial, _MEASUREMENT_STREAM])
    return Noisy(reservoir, level * states.var(axis=0).mean() ** 0.5, rng)


def _result_rows(
    winner: Winner, data: TaskData, opening: Row, trials: list[int]
) -> dict[str, list[Row]]:
    scores, outputs = data.test(winner.model)
    choice = {
        "evaluations": len(winner.attempts),
        "validation_nmse": winner.model.validation_error,
        "readout_size": winner.model.reservoir.nodes,
        "ridge_lambda": winner.model.penalty,
    }
    rows = {
        "errors": [{key: row[key] for key in row if key != "blocks"} for row in scores],
        "blocks": scores,
        "search": [choice | winner.settings],
        "search_attempts": winner.attempts,
    }
    tables = {
        table: [opening | {"trial": trial} | row for trial in trials for row in own]
        for table, own in rows.items()
    }
    if 0 in trials:
        steps = np.arange(data.test_start, len(data.targets))
        series = {"step": steps, "target": data.targets[steps, 0], "output": outputs[:, 0]}
        tables["predictions"] = [opening | {"trial": 0} | series]
    return tables
