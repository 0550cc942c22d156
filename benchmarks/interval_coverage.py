"""How often the 95% intervals cover the truth, and how often a verdict is false or found.

Each simulation draws new data, splits it as rescore does, and fits real but small models. The
signals are noisy waves of three classes. Three sensors record them: A and B are equally noisy, so
neither is truly better, and C is less noisy. People differ in how well each sensor fits them.

    python benchmarks/interval_coverage.py --runs 100
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rescore.analysis.evidence import Evidence
from rescore.analysis.measures import Measures
from rescore.analysis.tables import Tables, frame
from rescore.data.splits import Fold, fold_rows, independent_units, split_rows
from rescore.model.model import Model
from rescore.model.settings import Settings
from rescore.statistics.intervals import Interval
from rescore.study.classification.outcomes import Outcomes

CLASSES, LENGTH, SIGNALS = ["a", "b", "c"], 12, 360
NOISE = {"A": 1.2, "B": 1.2, "C": 0.85}
ALPHAS, COMPARED_ALPHA = (0.3, 0.4, 0.5, 0.6, 0.7), 0.5
# Each contender reads one sensor, through a random reservoir with the given seed or through none.
CONTENDERS = {
    "device A": ("A", None),
    "device B": ("B", None),
    "device C": ("C", None),
    "ESN": ("A", 0),
    "ESN, other seed": ("A", 1),
    "ESN on C": ("C", 2),
}
KINDS = {name: "recorded" if seed is None else "esn" for name, (_, seed) in CONTENDERS.items()}
# What is compared: a contender, one that is truly as good, and one that is truly better.
COMPARED = {
    "device": ("device A", "device B", "device C"),
    "reservoir": ("ESN", "ESN, other seed", "ESN on C"),
}


@dataclass(frozen=True)
class Data:
    sensors: dict[str, np.ndarray]  # each of shape (signals, time, 1)
    classes: np.ndarray
    groups: np.ndarray | None


class Design(NamedTuple):
    """A fixed split has so many groups on each side, and a random one has so many in all."""

    is_fixed: bool
    groups: int | None

    def __str__(self) -> str:
        return f"{'fixed' if self.is_fixed else 'random'}, {self.groups or 'no'} groups"


def draw_data(
    rng: np.random.Generator, groups: int | None, count: int = SIGNALS, is_mostly_easy: bool = False
) -> Data:
    """Draw signals. If ``is_mostly_easy``, most people are classified perfectly and a few badly."""
    classes, person = np.arange(count) % 3, np.arange(count) * (groups or 1) // count
    waves = np.sin(np.outer(classes + 1, np.arange(LENGTH)) * np.pi / LENGTH)
    difficulty = np.exp(rng.normal(0, 0.4, groups)) if groups else np.ones(1)
    if is_mostly_easy:
        difficulty = rng.choice([0.1, 4], groups, p=[5 / 6, 1 / 6])
    sensors = {}
    for name, noise in NOISE.items():
        fit = np.exp(rng.normal(0, 0.2, groups)) if groups else np.ones(1)
        levels = noise * (difficulty * fit)[person, None]
        sensors[name] = (waves + levels * rng.normal(size=waves.shape))[:, :, None]
    return Data(sensors, classes, person if groups else None)


def model_settings(seed: int | None, trial: int = 0, alpha: float = COMPARED_ALPHA) -> Settings:
    """Return the settings of a six-node reservoir, or of no reservoir if there is no seed."""
    shared = {"scale": "none", "front_end": "none", "readout": "subspace", "rank": 2}
    if seed is None:
        return Settings(reservoir="none", features="states", **shared)
    drawn = {"random_state": seed, "trial": trial, "nodes": 6, "alpha": alpha, "density": 0.5}
    return Settings(reservoir="esn", features="states", **drawn, **shared)


def scores_on_test(settings: Settings, signals: np.ndarray, data: Data, split: Fold) -> np.ndarray:
    train, test = split
    model = Model.fit(settings, signals[train], data.classes[train], calibrate=False)
    return model.scores(signals[test])


def run_study(design: Design, seed: int) -> Tables:
    """Return the tables of a five-trial study whose first trial also sweeps alpha."""
    groups = design.groups and design.groups * (1 + design.is_fixed)
    data = draw_data(np.random.default_rng(seed), groups)
    units, _ = independent_units(SIGNALS, data.groups)
    given, tables = None, defaultdict(list)
    if design.is_fixed:  # Few training signals make their luck large.
        given = SIGNALS // 2 if groups else SIGNALS // 8
    for trial in range(5):
        train, test = split_rows(data.classes, given, seed, trial, groups=data.groups)
        for name, alpha, settings in _cells(seed, trial):
            cell = {"reservoir": name, "nodes": 6, "alpha": alpha, "trial": trial}
            outcomes = Outcomes(cell, data.classes[test], CLASSES, units[test], units[train])
            scores = scores_on_test(
                settings, data.sensors[CONTENDERS[name][0]], data, (train, test)
            )
            outcomes.add(scores, validation=1.0, classifier="subspace", features="states", rank=2)
            for table in ("accuracy", "hits", "validation", "units"):
                tables[table] += outcomes.tables[table]
    return {name: frame(rows) for name, rows in tables.items()}


def _cells(seed: int, trial: int) -> Iterator[tuple[str, float, Settings]]:
    for name, (_, offset) in CONTENDERS.items():
        if offset is None:
            yield name, COMPARED_ALPHA, model_settings(None)
            continue
        for alpha in ALPHAS if trial == 0 else [COMPARED_ALPHA]:
            yield name, alpha, model_settings(3 * seed + offset, trial, alpha)


def study_intervals(tables: Tables) -> Iterator[tuple[tuple[str, str], list[Interval]]]:
    """Yield, for each smaller study within this one, an accuracy, a null lead and a real lead."""
    for trials, alphas, compared in [
        ("1", [COMPARED_ALPHA], ["device", "reservoir"]),
        ("1, with 5 alphas", ALPHAS, ["reservoir"]),
        ("5", [COMPARED_ALPHA], ["device", "reservoir"]),
    ]:
        kept = {name: table[table.trial < int(trials[0])] for name, table in tables.items()}
        kept["hits"] = kept["hits"][kept["hits"].alpha.isin(alphas)]
        evidence = Evidence(kept, KINDS)
        rows = evidence.rows[evidence.rows.alpha == COMPARED_ALPHA]
        for what in compared:
            first, equal, better = (rows[rows.reservoir == name] for name in COMPARED[what])
            leads = [evidence.lead(other, first).interval() for other in (equal, better)]
            yield (trials, what), [evidence.accuracy(first), *leads]


def study_rates(design: Design, runs: int) -> Iterator[dict[str, object]]:
    """Yield the rates of one design. The truth is the mean over all of its five-trial studies."""
    found = defaultdict(list)
    for seed in range(runs):
        for key, intervals in study_intervals(run_study(design, seed)):
            found[key].append(intervals)
    for (trials, what), intervals in found.items():
        accuracy, null, real = np.transpose(intervals, (1, 2, 0))
        true_accuracy, _, true_lead = np.mean(found["5", what], axis=0)[:, 0]
        yield {
            "split": str(design),
            "trials": trials,
            "compared": what,
            "accuracy covered": _covered(accuracy, true_accuracy),
            "width": np.median(accuracy[2] - accuracy[1]),
            "false verdicts": 100 - _covered(null, 0),
            "true lead": true_lead,
            "lead covered": _covered(real, true_lead),
            "power": 100 * np.mean(real[1] > 0),
        }


def _covered(intervals: np.ndarray, truth: float | np.ndarray) -> float:
    _, low, high = intervals
    return 100 * np.mean((low <= truth) & (truth <= high))


def _interval(data: Data, rows: np.ndarray, predicted: np.ndarray, is_cross_validated: bool):
    groups = None if data.groups is None else data.groups[rows]
    labels = np.array(CLASSES)
    measures = Measures.of(
        labels[data.classes[rows]], labels[predicted], groups, is_cross_validated=is_cross_validated
    )
    return 100 * np.array([measures.accuracy, *measures.interval])


def score_intervals(groups: int | None, is_mostly_easy: bool, runs: int) -> tuple[np.ndarray, ...]:
    """Return the intervals of `score` for a few models, and each model's true accuracy."""
    rng, intervals, truths = np.random.default_rng(0), [], []
    people, each = 1000, 30
    for seed in range(-(-runs // 50)):
        count = SIGNALS + people * each
        data = draw_data(rng, groups and count // each, count, is_mostly_easy)
        split = np.arange(SIGNALS), np.arange(SIGNALS, count)
        predicted = scores_on_test(model_settings(seed), data.sensors["A"], data, split).argmax(
            axis=1
        )
        truth = 100 * np.mean(predicted == data.classes[SIGNALS:])
        for _ in range(50):
            drawn = rng.choice(people, groups or 4, replace=False)
            places = (each * drawn[:, None] + np.arange(each)).ravel()
            intervals.append(_interval(data, SIGNALS + places, predicted[places], False))
            truths.append(truth)
    return np.transpose(intervals), np.array(truths)


def evaluate_intervals(
    groups: int | None, is_mostly_easy: bool, runs: int
) -> tuple[np.ndarray, ...]:
    """Return the intervals of `evaluate` on new data each time, and the mean of its accuracies."""
    rng, intervals, settings = np.random.default_rng(0), [], model_settings(0)
    for seed in range(runs):
        count = 30 * groups if groups else 60
        data = draw_data(rng, groups, count, is_mostly_easy)
        predicted = np.zeros(count, dtype=int)
        for fold in fold_rows(data.classes, 5, seed, data.groups):
            predicted[fold[1]] = scores_on_test(settings, data.sensors["A"], data, fold).argmax(
                axis=1
            )
        intervals.append(_interval(data, np.arange(count), predicted, True))
    return np.transpose(intervals), np.mean(intervals, axis=0)[0]


def command_rates(runs: int) -> Iterator[dict[str, object]]:
    cases = [(None, False), *((n, easy) for easy in (False, True) for n in (3, 5, 20))]
    for command, simulate in [("score", score_intervals), ("evaluate", evaluate_intervals)]:
        for groups, is_mostly_easy in cases:
            intervals, truth = simulate(groups, is_mostly_easy, runs)
            people = "most are perfect" if is_mostly_easy else "unequal"
            yield {
                "command": command,
                "groups": f"{groups}, {people}" if groups else "none",
                "true accuracy": np.mean(truth),
                "covered": _covered(intervals, truth),
                "width": np.median(intervals[2] - intervals[1]),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=100, help="simulations of each study design")
    runs = parser.parse_args().runs
    warnings.simplefilter("ignore")
    print(pd.DataFrame(command_rates(3 * runs)).round(1).to_string(index=False), flush=True)
    designs = [Design(fixed, groups) for groups in (None, 3, 5, 20) for fixed in (False, True)]
    rates = [row for design in designs for row in study_rates(design, runs)]
    print(pd.DataFrame(rates).round(1).to_string(index=False))


if __name__ == "__main__":
    main()
