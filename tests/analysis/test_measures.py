import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from rescore.analysis.measures import Measures
from rescore.statistics.experiment import Experiment


def accuracy_interval(is_right, groups):
    _, low, high = Experiment([groups]).accuracy(is_right)
    return low / 100, high / 100


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("seed", range(5))
def test_the_measures_are_scikit_learn_s(seed):
    rng = np.random.default_rng(seed)
    labels, predicted = rng.choice(["2", "10", "1"], 40), rng.choice(["2", "10", "x"], 40)
    measures, order = Measures.of(labels, predicted), ["1", "2", "10", "x"]
    assert measures.classes == order
    assert np.array_equal(
        measures.counts, metrics.confusion_matrix(labels, predicted, labels=order)
    )
    rates = metrics.precision_recall_fscore_support(
        labels, predicted, labels=order, zero_division=np.nan
    )
    assert np.allclose(
        [measures.precision, measures.recall, measures.f1], rates[:3], equal_nan=True
    )
    assert np.isclose(
        measures.balanced_accuracy, metrics.balanced_accuracy_score(labels, predicted)
    )


@pytest.mark.parametrize("hits, count", [(0, 1), (0, 9), (7, 9), (9, 9), (143, 150)])
def test_independent_signals_get_wilson_s_interval(hits, count):
    interval = accuracy_interval(np.arange(count) < hits, np.arange(count))
    assert np.allclose(interval, binomtest(hits, count).proportion_ci(method="wilson"))


@pytest.mark.parametrize("people", [5, 20])
def test_the_interval_covers_the_next_person_where_one_over_signals_does_not(people):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        who = np.repeat(np.arange(people), rng.integers(50, 150, people))
        is_right = rng.random(len(who)) < rng.beta(7, 3, people)[who]
        intervals = [accuracy_interval(is_right, units) for units in (who, np.arange(len(who)))]
        covered.append([low < 0.7 < high for low, high in intervals])
    over_people, over_signals = np.mean(covered, axis=0)
    assert over_people > 0.95 and over_signals < 0.6
