import numpy as np
import pytest
from numpy.testing import assert_allclose

from rescore.readouts.tuned_ridge import PENALTIES, SPREAD_FLOOR, TunedRidge


def problem(count, width, signal, seed):
    rng = np.random.default_rng(seed)
    classes = rng.permutation(count) % 3
    return rng.random((count, width)) + signal * rng.random((3, width))[classes], classes


def standardised(features):
    """With a column of ones, and the penalty matrices that leave that column free."""
    scaled = (features - features.mean(axis=0)) / (features.std(axis=0) + SPREAD_FLOOR)
    unit = np.diag([1.0] * scaled.shape[1] + [0.0]) * np.square(scaled).sum(axis=1).mean()
    return np.column_stack([scaled, np.ones(len(scaled))]), [unit * p for p in PENALTIES]


def solver(design, penalty):
    return np.linalg.solve(design.T @ design + penalty, design.T)


def streamed(features, classes):
    return TunedRidge.fit_streamed(np.array_split(features, 4), classes, features.shape[1])


CASES = [(20, 50, 0.1), (20, 50, 1.0), (40, 6, 0.0), (40, 6, 0.5), (30, 25, 0.4), (60, 10, 3.0)]


@pytest.mark.parametrize("case", CASES)
def test_fit_takes_the_penalty_that_refitting_without_each_signal_finds_best(case):
    features, classes = problem(*case, seed=0)
    (design, penalties), targets = standardised(features), np.eye(3)[classes]

    def error(penalty):
        left_out = np.array(
            [
                row @ solver(np.delete(design, i, 0), penalty) @ np.delete(targets, i, 0)
                for i, row in enumerate(design)
            ]
        )
        return np.square(np.maximum(np.where(targets, 1 - left_out, left_out), 0)).sum()

    expected = design @ solver(design, min(penalties, key=error)) @ targets
    assert_allclose(TunedRidge.fit(features.copy(), classes).scores(features), expected, atol=1e-9)


@pytest.mark.parametrize("case", CASES)
def test_streaming_takes_the_penalty_of_generalised_cross_validation(case):
    features, classes = problem(*case, seed=1)
    (design, penalties), targets = standardised(features), np.eye(3)[classes]

    def error(hat):
        return np.square(targets - hat @ targets).sum() / (len(hat) - hat.trace()) ** 2

    expected = min((design @ solver(design, p) for p in penalties), key=error) @ targets
    assert_allclose(streamed(features, classes).scores(features), expected, atol=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fit", [TunedRidge.fit, streamed])
@pytest.mark.parametrize("classes", [[0], [0, 0, 0], [0, 1, 1, 1, 2, 2, 1]])
def test_constant_features_give_the_class_shares(fit, classes):
    classes = np.array(classes)
    readout = fit(np.full((len(classes), 5), 0.7), classes)
    assert_allclose(readout.scores(np.ones((1, 5)))[0], np.bincount(classes) / len(classes))
