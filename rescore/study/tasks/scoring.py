"""Tune the contenders of one trial of a sequence task, test them once, and make their rows."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from rescore.io.tables import Row
from rescore.model.drawing import draw_reservoir
from rescore.model.settings import Settings
from rescore.sequences.baselines import fit_undrawn
from rescore.sequences.readout import Runnable
from rescore.sequences.tasks import SIMULATED, TaskData, Winner
from rescore.study.cell import Cell
from rescore.study.search.tuning import tune

TABLES = "errors", "blocks", "search", "search_attempts", "predictions", "noise", "sizes"
# Added to a trial's seed, so that its data and its noise are independent of its weights.
DATA_STREAM, _NOISE_STREAM = 1, 2

_SPREAD_STEPS = 2000


def score_baselines(
    task: str, data: TaskData, most_features: int, trials: list[int]
) -> dict[str, list[Row]]:
    """Return the tables' rows for a task's baselines and recordings, alike in all ``trials``."""
    tables: dict[str, list[Row]] = {table: [] for table in TABLES}
    for (name, role), winner in fit_undrawn(data, most_features).items():
        _add_rows(tables, winner, {"task": task, "reservoir": name, "role": role}, trials)
    return tables


def score_reservoir(
    task: str, data: TaskData, cells: list[Cell], trial: int, noise_levels: list[float]
) -> dict[str, Any]:
    """Return the tables' rows for a simulated reservoir, and the ``settings`` of its winner."""
    opening = {"task": task, "reservoir": cells[0].name, "role": SIMULATED, "trial": trial}

    def tested(settings: Settings, level: float, **columns: float) -> list[Row]:
        scores, _ = data.test(data.fit(_measured(settings, data, level)))
        return [opening | columns | row for row in scores]

    winner, values, by_size = _tuned(cells, data, trial, 0.0)
    tables: dict[str, list[Row]] = {table: [] for table in TABLES}
    _add_rows(tables, winner, opening, [trial])
    if data.recordings and len(by_size) > 1:
        for nodes, settings in by_size.items():
            tables["sizes"] += tested(settings, 0.0, nodes=nodes)
    for level in sorted({0.0, *noise_levels}) if noise_levels else ():
        chosen = _tuned(cells, data, trial, level)[1] if level else values
        tables["noise"] += tested(Settings(**chosen), level, measurement_noise=level)
    return tables | {"settings": values, "channels": data.inputs.shape[1]}


def _tuned(
    cells: list[Cell], data: TaskData, trial: int, level: float
) -> tuple[Winner, Row, dict[int, Settings]]:
    """Return the winner at one level of noise, all its settings, and the best ones of each size."""
    tried: list[tuple[int, float, Settings]] = []

    def loss(settings: Settings) -> float:
        model = data.fit(_measured(settings, data, level), is_search=True)
        tried.append((model.reservoir.nodes, model.validation_error, settings))
        return model.validation_error

    results, attempts = [], []
    for cell in cells:
        tuned = tune(cell, loss, trial, data.inputs.shape[1])
        error = tuned.loss if tuned.attempts else loss(Settings(**tuned.settings))
        listed = [{"step": "listed", "attempt": 0, "loss": error}]
        attempts += [cell.columns | row for row in tuned.attempts or listed]
        results.append((error, cell.columns | tuned.chosen, tuned.settings))
    _, shown, values = min(results, key=lambda result: result[0])
    model = data.fit(_measured(Settings(**values), data, level))
    by_size: dict[int, Settings] = {}
    for nodes, _, settings in sorted(tried, key=lambda each: each[:2]):
        by_size.setdefault(nodes, settings)
    return Winner(data, model, shown, attempts), values, by_size


def _measured(settings: Settings, data: TaskData, level: float) -> Runnable:
    """Draw a reservoir whose states are read with noise of ``level`` times their mean spread."""
    reservoir = draw_reservoir(settings, data.inputs.shape[1])
    if not level:
        return reservoir
    training = data.inputs[: min(data.washout + _SPREAD_STEPS, data.validation_start)]
    deviation = level * reservoir.run(training)[0][data.washout :].var(axis=0).mean() ** 0.5
    rng = np.random.default_rng([settings.random_state, settings.trial or 0, _NOISE_STREAM])

    def run(inputs: np.ndarray, initial: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        states, final = reservoir.run(inputs, initial)
        return rng.normal(states, deviation), final

    return SimpleNamespace(nodes=reservoir.nodes, run=run)


def _add_rows(
    tables: dict[str, list[Row]], winner: Winner, opening: Row, trials: list[int]
) -> None:
    data, model, settings, attempts = winner
    scores, outputs = data.test(model)
    choice = {
        "evaluations": len(attempts),
        "validation_nmse": min(attempt["loss"] for attempt in attempts),
        "readout_size": model.reservoir.nodes,
        "ridge_lambda": model.penalty,
    }
    steps = np.arange(data.test_start, len(data.targets))
    series = {"step": steps, "target": data.targets[steps, 0], "output": outputs[:, 0]}
    for trial in trials:
        own = {
            "errors": [{key: row[key] for key in row if key != "blocks"} for row in scores],
            "blocks": scores,
            "search": [choice | settings],
            "search_attempts": attempts,
            "predictions": [series] if trial == 0 else [],
        }
        for table, rows in own.items():
            tables[table] += [opening | {"trial": trial} | row for row in rows]
