"""Compare reservoirs and baselines on sequence tasks.

A normalised mean squared error (NMSE) can differ by orders of magnitude between trials and models.
So NMSEs are averaged in their logarithms and compared as ratios. The other metrics are compared as
differences.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter

import numpy as np

from rescore.analysis.standings import BETTER, WORSE, Standings, verdict
from rescore.io.tables import Row
from rescore.sequences.tasks import BASELINE, NMSE, RECORDED, SYMBOL_ERROR_RATE, VALID_TIME
from rescore.statistics.experiment import Experiment
from rescore.statistics.intervals import LEVEL, Estimate, Interval, Noise, dependence_factor

_SMALLEST_NMSE = 1e-20  # smaller errors come from rounding, and count as equal


def judge_tasks(
    block_rows: Sequence[Row], tasks: Sequence[Row], controls: Mapping[str, Sequence[str]]
) -> dict[str, list[Row]]:
    """Return the tables ``standings`` and ``comparisons`` of some sequence tasks.

    Each of ``block_rows`` holds a ``task``, ``metric``, ``reservoir``, ``role``, ``trial`` and
    ``blocks``, the scores on consecutive blocks of the test steps. Each of ``tasks`` holds a task's
    ``name``, its sizes and ``is_generated``. ``controls`` maps each reservoir with a designed input
    mask to the names of its copies with a random mask.
    """
    tables: dict[str, list[Row]] = {"standings": [], "comparisons": []}
    for task in tasks:
        of_task = [row for row in block_rows if row["task"] == task["name"]]
        for rows in _grouped(of_task, "metric").values():
            for table, row in _judged(_Scores(task, _grouped(rows, "reservoir")), controls):
                tables[table].append(row)
    return tables


def add_training_errors(standings: list[Row], error_rows: Sequence[Row]) -> None:
    """Give each row of the standings its ``nrmse`` and its ``training_error`` over the trials."""
    trials = _grouped(error_rows, "task", "metric", "reservoir")
    for row in standings:
        errors = [
            own["training_error"] for own in trials[row["task"], row["metric"], row["reservoir"]]
        ]
        row |= {"nrmse": None, "training_error": None}
        if row["metric"] == NMSE:
            geometric_mean = np.exp(np.log(np.maximum(errors, _SMALLEST_NMSE)).mean())
            row |= {"nrmse": row["error"] ** 0.5, "training_error": geometric_mean}
        elif None not in errors:
            row["training_error"] = np.mean(errors)


def error_curves(rows: Sequence[Row], tasks: Sequence[Row], setting: str) -> list[Row]:
    """Return each reservoir's mean score at each value of a ``setting`` that the rows hold."""
    curves = []
    for (name, _, reservoir), own in _grouped(rows, "task", "metric", "reservoir").items():
        task = next(task for task in tasks if task["name"] == name)
        scores = _Scores(task, _by_value(own, setting))
        opening = scores.opening | {"reservoir": reservoir}
        curves += [opening | {setting: value} | scores.mean(value) for value in scores.rows]
    return curves


def matching_sizes(
    block_rows: Sequence[Row], size_rows: Sequence[Row], tasks: Sequence[Row]
) -> Iterator[Row]:
    """Yield how many ``nodes`` each simulated reservoir needs for the error of each recording."""
    recorded = [row for row in block_rows if row["role"] == RECORDED]
    simulated = _grouped(size_rows, "task", "metric", "reservoir")
    for (name, metric, device), own in _grouped(recorded, "task", "metric", "reservoir").items():
        task = next(task for task in tasks if task["name"] == name)
        for key in [key for key in simulated if key[:2] == (name, metric)]:
            sizes = _by_value(simulated[key], "nodes")
            scores = _Scores(task, sizes | {device: own})
            leads = {nodes: scores.lead(nodes, device).interval() for nodes in sizes}
            not_worse = min((n for n in sizes if verdict(leads[n]) != WORSE), default=np.inf)
            yield scores.opening | {
                "reservoir": device,
                "simulated": key[2],
                "nodes": min((n for n in sizes if leads[n].effect >= 0), default=None),
                "worse_up_to": max((n for n in sizes if n < not_worse), default=None),
                "better_from": min((n for n in sizes if verdict(leads[n]) == BETTER), default=None),
                "smallest": min(sizes),
                "largest": max(sizes),
            }


class _Scores:
    """Several models' scores on the same blocks of one task, from a row for each trial of each."""

    def __init__(self, task: Row, rows: Mapping) -> None:
        self.rows = {name: sorted(own, key=lambda row: row["trial"]) for name, own in rows.items()}
        trials = next(iter(self.rows.values()))
        self.metric, self.test_steps = trials[0]["metric"], task["test_steps"]
        self.opening = {"task": task["name"], "metric": self.metric}
        self.experiment = _experiment(task, len(trials), len(trials[0]["blocks"]))
        scaled = _logs if self.metric == NMSE else np.asarray
        self.blocks = {
            name: np.concatenate([scaled(row["blocks"]) for row in own])
            for name, own in self.rows.items()
        }

    def mean(self, name: object) -> Row:
        """Return a model's mean ``error``, which is geometric for an NMSE, and its interval."""
        error, low, high = self._unlogged(self._estimate(self.blocks[name]).interval())
        if self.metric == SYMBOL_ERROR_RATE:
            # Blocks without errors show no scatter, so the exact limit for no errors is the least.
            high = np.clip(high, 1 - (LEVEL / 2) ** (1 / self.test_steps), 1.0)
        return {"error": error, "low": max(low, 0.0), "high": float(high)}

    def lead(self, first: object, second: object) -> Estimate:
        gain = self.blocks[first] - self.blocks[second]
        return self._estimate(gain if self.metric == VALID_TIME else -gain)

    def effect(self, lead: Interval) -> Interval:
        """Return a lead as the first model's score divided by the second's, or minus it."""
        if self.metric != VALID_TIME:
            lead = Interval(0.0 - lead.effect, -lead.high, -lead.low)
        return self._unlogged(lead)

    def _estimate(self, blocks: np.ndarray) -> Estimate:
        """Return the mean of some blocks, which count for fewer if neighbours are alike."""
        estimate = self.experiment.mean_of(blocks)
        factor = dependence_factor(blocks.reshape(len(self.experiment.sizes), -1))
        return estimate.plus(*(Noise((factor - 1) * v, freedom) for v, freedom in estimate.noises))

    def _unlogged(self, interval: Interval) -> Interval:
        return Interval(*map(float, np.exp(interval) if self.metric == NMSE else interval))


def _judged(scores: _Scores, controls: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, Row]]:
    """Yield the rows for one metric of one task, each with the name of its table."""
    roles = {name: rows[0]["role"] for name, rows in scores.rows.items()}
    baselines = [name for name in roles if roles[name] == BASELINE]
    copies = set(itertools.chain(*controls.values()))
    standings = Standings(
        [n for n in roles if n not in {*baselines, *copies}], baselines, scores.lead
    )
    for name, role in roles.items():
        opening = scores.opening | {"reservoir": name}
        row = opening | scores.mean(name) | {"verdict": None, "role": role}
        if name in copies:
            row["role"] = "control"
        row |= dict.fromkeys(["best_baseline", "effect", "effect_low", "effect_high"])
        if role == BASELINE:
            yield "standings", row
            continue
        leads = {other: scores.lead(name, other).interval() for other in baselines}
        if baselines:
            lead = standings.over_baselines(name)
            row["verdict"] = verdict(lead)
            row["best_baseline"] = min(leads, key=lambda other: leads[other].effect)
            row["effect"], row["effect_low"], row["effect_high"] = scores.effect(lead)
        yield "standings", row
        leads |= {other: scores.lead(name, other).interval() for other in controls.get(name, ())}
        if name in standings.reservoirs:
            rivals = [other for other in standings.reservoirs if other != name]
            leads |= {other: standings.between(name, other) for other in rivals}
        measure = "ratio" if scores.metric == NMSE else "difference"
        for other, lead in leads.items():
            pair = {"compared_with": other, "measure": measure, **scores.effect(lead)._asdict()}
            yield "comparisons", opening | pair | {"verdict": verdict(lead)}


def _grouped(rows: Sequence[Row], *names: str) -> dict:
    groups = defaultdict(list)
    for row in rows:
        groups[itemgetter(*names)(row)].append(row)
    return groups


def _by_value(rows: Sequence[Row], setting: str) -> dict:
    """Return a row of each trial for each value of a setting, in rising order of the values.

    A search may try other values in each trial, so a trial's nearest lower value stands in.
    """
    trials = _grouped(sorted(rows, key=itemgetter(setting)), "trial").values()
    least = max(own[0][setting] for own in trials)
    return {
        value: [[row for row in own if row[setting] <= value][-1] for own in trials]
        for value in sorted({row[setting] for row in rows if row[setting] >= least})
    }


def _logs(blocks: Sequence[float]) -> np.ndarray:
    """Return values whose mean is the logarithm of the mean error, and whose scatter is its doubt.

    This is the delta method: near the mean m, the logarithm of b is log(m) + (b - m) / m.
    """
    floored = np.maximum(blocks, _SMALLEST_NMSE)
    return np.log(floored.mean()) + floored / floored.mean() - 1


def _experiment(task: Row, trials: int, blocks: int) -> Experiment:
    """Return which blocks of time each trial tested and trained on."""
    tested = np.arange(blocks)
    if task["is_generated"] and trials > 1:
        # Each trial has new data, so the scatter between trials includes that of training.
        return Experiment([tested + trial * blocks for trial in range(trials)])
    fitted = task["training_steps"] + task["validation_steps"]
    trained = blocks + np.arange(np.ceil(blocks * fitted / task["test_steps"]))
    return Experiment([tested] * trials, [trained])
