import numpy as np
import pytest
from scipy.stats import binomtest
from waves import waves

from rescore.data.pool import Split
from rescore.data.splits import fold_rows
from rescore.model.selection import ReadoutSearch, best_model
from rescore.model.settings import Settings
from rescore.paper.comparison import error_row
from rescore.readouts.base import accuracy


def test_an_error_row_is_in_percent_with_wilsons_interval():
    classes = np.arange(40) % 2
    scores = np.eye(2)[classes]
    split = Split(scores, classes, scores, np.where(np.arange(40) < 3, 1 - classes, classes), [])
    row = error_row("original", lambda x: x, split, {"rank": 3})
    interval = 100 * np.array(binomtest(3, 40).proportion_ci(method="wilson"))
    assert (row["train_error"], row["test_error"], row["published_test_error"]) == (0, 7.5, 5.33)
    assert [row["test_low"], row["test_high"]] == pytest.approx(interval, abs=1e-4)


def test_selection_passes_over_settings_that_cannot_work():
    classes, train, test = np.repeat([0, 1, 2], 12), waves()[0] + 1.5, waves(seed=1)[0] + 1.5
    folds = fold_rows(classes, 3, seed=0)
    blind = ReadoutSearch(Settings(reservoir="tdr", nodes=8, alpha=0), ranks=[2])
    model, _ = best_model(
        [blind, ReadoutSearch(Settings(reservoir="none"), ranks=[2])], train, classes, folds
    )
    assert model.settings.reservoir == "none" and accuracy(model.scores(test), classes) == 1
    ridge = ReadoutSearch(Settings(reservoir="tdr", nodes=8, readout="ridge"), lambdas=[1e30, 1e-4])
    model, choice = best_model([ridge], train, classes, folds)
    assert choice == {"ridge_lambda": 1e-4} and accuracy(model.scores(test), classes) == 1


def test_validation_scores_only_what_a_fold_held_out():
    """Each vector is an axis of its own, so it can be recalled but never foreseen."""
    classes, vectors = np.arange(12) % 3, np.eye(12)
    candidates = ReadoutSearch(Settings(reservoir="none"), ranks=[4])
    assert accuracy(next(candidates.tried(vectors, classes, vectors)).scores, classes) == 1
    assert candidates.validated(vectors, classes, fold_rows(classes, 4, 0)) == [
        ({"rank": 4}, 1 / 3)
    ]
    # A class that a fold's training lacks must not shift the others' numbers.
    lacking = [(np.flatnonzero(classes > 0), np.arange(12))]
    assert candidates.validated(vectors, classes, lacking) == [({"rank": 4}, 2 / 3)]
