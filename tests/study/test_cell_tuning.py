from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from snakemake.utils import update_config

from rescore.data.pool import Pool
from rescore.model.config import validated
from rescore.study.classification.cell_tuning import search_tables, validation_error
from rescore.study.classification.readouts import candidates_for
from rescore.study.classification.trial import Trial
from rescore.study.config.keys import Config
from rescore.study.plan.datasets import plans_of
from rescore.study.search.tuning import tune

STUDY = """
dataset: mine
datasets: {mine: {path: mine.csv}}
esn: null
tdr: null
ridge: {lambdas: [1.0e-4]}
subspace: {ranks: [1], headline_rank: 2, norms: [plain]}
validation: {folds: 2}
reservoirs: {x: %s}
"""
RANGES = "{kind: esn, nodes: 4, alphas: {low: 0.05, high: 1}, search: 4}"
MASK = "{kind: tdr, nodes: 5, mask: designed, search: 10, readout: subspace}"
SIGNALS, LENGTH, CHANNELS = 80, 8, 2


def noisy_trial():
    """Two classes that overlap, so that any change to the data shows in an accuracy."""
    classes = np.arange(SIGNALS) % 2
    signals = np.random.default_rng(0).normal(size=(SIGNALS, LENGTH, CHANNELS))
    signals[classes == 1, ::2] += 1
    pool = Pool(signals.reshape(-1, CHANNELS), np.full(SIGNALS, LENGTH), classes, ["a", "b"], None)
    return Trial.draw(pool, 0, {"seed": 0})


def with_other_signals(trial, rows):
    """Replace these signals by far larger noise, and swap their labels."""
    signals, classes = trial.pool.signals().copy(), trial.pool.classes.copy()
    signals[rows] = np.random.default_rng(1).normal(50, 100, signals[rows].shape)
    classes[rows] = 1 - classes[rows]
    pool = replace(trial.pool, samples=signals.reshape(-1, CHANNELS), classes=classes)
    return replace(trial, pool=pool)


def planned(entry):
    config = yaml.safe_load((Path(__file__).parents[2] / "config.yaml").read_text())
    update_config(config, yaml.safe_load(STUDY % entry))
    return plans_of(validated(Config, config))["mine"]


def tuned(entry, trial, number=0):
    """Return the chosen settings and the tables of the entry's cell of this number."""
    plan = planned(entry)
    cell = plan.cells[plan.tuned[number]]
    to_try = [plan.values_to_try(readout) for readout in cell.readouts]
    loss = validation_error(trial, to_try, trial.survey({}, {}), plan.folds)
    found = tune(cell, loss, trial.number, CHANNELS)
    return found.settings, search_tables(cell, found)


@pytest.mark.parametrize(("entry", "number"), [(RANGES, 0), (MASK, 0), (MASK, 1)])
def test_test_data_never_reaches_a_search_or_the_choice_of_a_mask(entry, number):
    trial = noisy_trial()
    found = tuned(entry, trial, number)
    assert len({row["validation"] for row in found[1]["search_attempts"]}) > 1
    np.testing.assert_equal(tuned(entry, with_other_signals(trial, trial.test_rows), number), found)
    # The same change to a few training signals does show, so the check above can fail.
    assert tuned(entry, with_other_signals(trial, trial.train_rows[:4]), number)[1] != found[1]


@pytest.mark.parametrize("entry", [RANGES, MASK])
def test_the_chosen_settings_validate_as_the_search_says(entry):
    trial, plan = noisy_trial(), planned(entry)
    values, tables = tuned(entry, trial)
    accuracies = []
    for readout in plan.cells[plan.tuned[0]].readouts:
        candidates = candidates_for(
            trial, values, plan.values_to_try(readout), trial.survey({}, {})
        )
        encoded = trial.encoder(candidates.settings).encode(trial.train)
        scored = candidates.validated(encoded, trial.classes, trial.folds(**plan.folds))
        accuracies += [accuracy for _, accuracy in scored]
    [row], attempts = tables["search"], tables["search_attempts"]
    assert row["validation"] == pytest.approx(max(accuracies))
    assert row["validation"] == max(attempt["validation"] for attempt in attempts)
    assert row["tried"] == len(attempts) == yaml.safe_load(entry)["search"]


def test_a_designed_mask_has_a_column_for_each_channel():
    assert tuned(MASK, noisy_trial())[0]["mask"].shape == (4, CHANNELS)
