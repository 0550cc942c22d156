"""Compare reservoirs and baselines on sequence tasks: their mean errors, and each pair.

A normalised mean squared error (NMSE) can differ by orders of magnitude between trials and models.
So NMSEs are averaged in their logarithms and compared as ratios. The other metrics are compared as
differences.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rescore.io.tables import Row
from rescore.sequences.taps import BASELINES
from rescore.sequences.tasks import NMSE, SYMBOL_ERROR_RATE, TEST_BLOCKS, VALID_TIME
from rescore.statistics.experiment import Experiment
from rescore.statistics.intervals import Interval

BETTER, WORSE, UNDECIDED = "better", "worse", "undecided"

_SMALLEST_NMSE = 1e-20  # smaller errors come from rounding, and count as equal


@dataclass(frozen=True)
class Scores:
    """The scores of every reservoir and baseline on one metric of one sequence task.

    All were scored on the same consecutive blocks of the test sequence.
    """

    metric: str
    blocks: dict[str, np.ndarray]  # by model, its score on each block, with the trials end to end
    experiment: Experiment

    def mean(self, name: str) -> Interval:
        """Return a reservoir's or baseline's mean score, which is geometric for an NMSE."""
        effect, low, high = self._unlogged(self.experiment.mean_of(self.blocks[name]).interval())
        is_rate = self.metric == SYMBOL_ERROR_RATE
        return Interval(effect, max(low, 0.0), min(high, 1.0) if is_rate else high)

    def compare(self, name: str, other: str) -> Row:
        """Return the ratio or difference of two models' scores, with an interval and a verdict."""
        interval = self.experiment.mean_of(self.blocks[name] - self.blocks[other]).interval()
        verdict = UNDECIDED
        if interval.low > 0 or interval.high < 0:
            verdict = BETTER if (interval.low > 0) == (self.metric == VALID_TIME) else WORSE
        return {
            "compared_with": other,
            "measure": "ratio" if self.metric == NMSE else "difference",
            **self._unlogged(interval)._asdict(),
            "verdict": verdict,
        }

    def _unlogged(self, interval: Interval) -> Interval:
        values = np.exp(interval) if self.metric == NMSE else interval
        return Interval(*map(float, values))


def judge_tasks(
    block_rows: Sequence[Row], tasks: Sequence[Row], controls: Mapping[str, Sequence[str]]
) -> dict[str, list[Row]]:
    """Return each model's mean score on each sequence task, and how it compares with its rivals.

    These are the tables ``standings`` and ``comparisons``. Each of ``block_rows`` holds a ``task``,
    ``metric``, ``reservoir``, ``trial`` and ``blocks``, the scores on consecutive blocks of the
    test sequence. Each of ``tasks`` holds a task's ``name``, its sizes and ``is_generated``.
    ``controls`` maps each reservoir with a designed input mask to the names of its copies with a
    random mask.
    """
    standings, comparisons = [], []
    by_name = {task["name"]: task for task in tasks}
    for task, metric in dict.fromkeys((row["task"], row["metric"]) for row in block_rows):
        own = [row for row in block_rows if (row["task"], row["metric"]) == (task, metric)]
        scores = _scores(metric, own, by_name[task])
        for name in scores.blocks:
            opening = {"task": task, "metric": metric, "reservoir": name}
            others = [] if name in BASELINES else [*BASELINES, *controls.get(name, ())]
            pairs = [opening | scores.compare(name, other) for other in others]
            mean = dict(zip(("error", "low", "high"), scores.mean(name), strict=True))
            standings.append(opening | mean | {"verdict": _against_baselines(pairs)})
            comparisons += pairs
    return {"standings": standings, "comparisons": comparisons}


def _scores(metric: str, rows: Sequence[Row], task: Row) -> Scores:
    by_name: dict[str, list[np.ndarray]] = {}
    for row in sorted(rows, key=lambda row: row["trial"]):
        blocks = np.array(row["blocks"])
        by_name.setdefault(row["reservoir"], []).append(_logs(blocks) if metric == NMSE else blocks)
    joined = {name: np.concatenate(each) for name, each in by_name.items()}
    return Scores(metric, joined, _trials(len({row["trial"] for row in rows}), task))


def _logs(blocks: np.ndarray) -> np.ndarray:
    """Put the errors on blocks of a test sequence on a log scale, keeping the log of their mean.

    The mean of the result is the logarithm of the mean error, and its scatter gives the uncertainty
    of that logarithm.

    This is the delta method: near the mean m, the logarithm of b is log(m) + (b - m) / m.
    """
    floored = np.maximum(blocks, _SMALLEST_NMSE)
    return np.log(floored.mean()) + floored / floored.mean() - 1


def _trials(count: int, task: Row) -> Experiment:
    """Return which blocks of time each trial tested and trained on."""
    blocks = np.arange(TEST_BLOCKS)
    if task["is_generated"] and count > 1:
        # Each trial has new data, so the scatter between trials includes that of training.
        return Experiment([blocks + trial * TEST_BLOCKS for trial in range(count)])
    fitted = task["training_steps"] + task["validation_steps"]
    trained = TEST_BLOCKS + np.arange(np.ceil(TEST_BLOCKS * fitted / task["test_steps"]))
    return Experiment([blocks] * count, [trained])


def _against_baselines(pairs: Sequence[Row]) -> str | None:
    """Return "better" if a reservoir beats both baselines, and "worse" if either one beats it."""
    verdicts = {pair["verdict"] for pair in pairs if pair["compared_with"] in BASELINES}
    if not verdicts:
        return None
    if WORSE in verdicts:
        return WORSE
    return BETTER if verdicts == {BETTER} else UNDECIDED
