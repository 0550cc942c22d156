import numpy as np
import pytest
from scipy.stats import binomtest
from waves import waves

from rescore.analysis.comparison import error_row
from rescore.analysis.selection import Selection
from rescore.data.pool import Split
from rescore.readouts.decision import accuracy


def test_an_error_row_is_in_percent_with_wilsons_interval():
    classes = np.arange(40) % 2
    scores = np.eye(2)[classes]
    split = Split(scores, classes, scores, np.where(np.arange(40) < 3, 1 - classes, classes), [])
    row = error_row("original", lambda x: x, split, {"rank": 3})
    interval = 100 * np.array(binomtest(3, 40).proportion_ci(method="wilson"))
    assert (row["train_error"], row["test_error"], row["published_test_error"]) == (0, 7.5, 5.33)
    assert [row["test_low"], row["test_high"]] == pytest.approx(interval, abs=1e-4)


def test_selection_passes_over_settings_that_cannot_work():
    classes, test = np.repeat([0, 1, 2], 12), waves(seed=1)[0] + 1.5
    selection = Selection(waves()[0] + 1.5, classes, 0.25, seed=0)
    scores, chosen = selection.best_subspace(selection.no_reservoir(), [2, 36])
    assert chosen["rank"] == 2 and accuracy(scores(test), classes) == 1
    scores, chosen = selection.best_ridge(selection.reservoirs("tdr", [8], [0.5]), [1e30, 1e-4])
    assert chosen["lambda"] == 1e-4 and accuracy(scores(test), classes) == 1
