import numpy as np
import pytest

from rescore.paper.separation import separation_replicates
from rescore.study.classification.outcomes import Outcomes


def test_balanced_accuracy_is_the_mean_recall_of_the_tested_classes():
    outcomes = Outcomes(
        {"trial": 0}, np.array([0, 0, 0, 2]), list("abc"), np.arange(4), np.arange(4, 9)
    )
    outcomes.add(np.eye(3)[[0, 0, 0, 1]])
    (row,) = outcomes.tables["accuracy"]
    assert (row["accuracy"], row["balanced_accuracy"]) == (0.75, 0.5)


def test_replicates_give_the_separation_ratios_own_spread():
    rng, classes = np.random.default_rng(0), np.arange(200) % 2
    points = rng.normal(size=(150, 200, 3)) + classes[:, None]
    each = np.array([separation_replicates(own, classes, np.arange(200)) for own in points])
    assert np.mean(9 * each.var(axis=1)) == pytest.approx(each.mean(axis=1).var(), rel=0.3)
    assert len(separation_replicates(points[0], classes, np.arange(200) // 50)) == 4
