import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from waves import waves

from rescore import ReservoirClassifier
from rescore.readouts.tuned_ridge import PENALTIES, TunedRidge, TunedRidgeSettings

FLOOR = 0.01
CASES = [(20, 50, 0.1), (20, 50, 1.0), (40, 6, 0.0), (40, 6, 0.5), (30, 25, 0.4), (60, 10, 3.0)]


def problem(count, width, signal, seed=0):
    rng = np.random.default_rng(seed)
    classes = rng.permutation(count) % 4 % 3
    return rng.random((count, width)) + signal * rng.random((3, width))[classes], classes


def fit(features, classes, class_weight=None):
    settings = TunedRidgeSettings(spread_floor=FLOOR, class_weight=class_weight)
    return TunedRidge.fit(features, classes, settings, np.random.default_rng(0))


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("case", CASES)
def test_it_takes_the_penalty_that_refitting_without_each_signal_finds_best(case, class_weight):
    features, classes = problem(*case)
    weights = len(classes) / 3 / np.bincount(classes)[classes] if class_weight else 1 + 0 * classes
    scaled = (features - features.mean(axis=0)) / (features.std(axis=0) + FLOOR)
    spread = weights @ np.square(scaled - weights @ scaled / len(scaled)).sum(axis=1) / len(scaled)
    design, targets = np.column_stack([scaled, np.ones(len(scaled))]), np.eye(3)[classes]

    def solution(penalty, w):
        ridge = penalty * spread * np.diag([1] * scaled.shape[1] + [0])
        return np.linalg.solve(w * design.T @ design + ridge, w * design.T @ targets)

    def left_out(penalty):
        without = weights * (1 - np.eye(len(design)))
        return np.array([x @ solution(penalty, w) for x, w in zip(design, without, strict=True)])

    def error(penalty):
        scores = left_out(penalty)
        return weights @ np.square(np.maximum(np.where(targets, 1 - scores, scores), 0)).sum(axis=1)

    readout, best = fit(features, classes, class_weight), min(PENALTIES, key=error)
    assert_allclose(readout.scores(features), design @ solution(best, weights), atol=1e-9)
    assert_allclose(readout.held_out[1], left_out(best), atol=1e-8)


def test_one_signal_past_the_sample_changes_little(monkeypatch):
    features, classes = problem(300, 400, 0.2)
    whole = fit(features[:201], classes[:201]).scores(features[201:])
    monkeypatch.setattr("rescore.readouts.axes.MOST_SIGNALS", 200)
    assert_allclose(fit(features[:201], classes[:201]).scores(features[201:]), whole, atol=0.03)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize(("rank", "width"), [(5, 400), (5, 20), (20, 20)])
def test_a_sample_that_spans_all_signals_gives_the_fit_of_all(
    rank, width, class_weight, dtype, monkeypatch
):
    """With one penalty and a huge floor, the sample decides nothing but the axes."""
    monkeypatch.setattr("rescore.readouts.tuned_ridge.PENALTIES", PENALTIES[2:3])
    monkeypatch.setattr("rescore.readouts.axes._BLOCK", 64)
    points, classes = problem(200, rank, 0.5)
    features = (points @ np.random.default_rng(1).normal(size=(rank, width))).astype(dtype)
    settings = TunedRidgeSettings(spread_floor=1e6, class_weight=class_weight)
    whole = TunedRidge.fit(features, classes, settings, None)
    monkeypatch.setattr("rescore.readouts.axes.MOST_SIGNALS", 30)
    sampled = TunedRidge.fit(features, classes, settings, np.random.default_rng(0))
    rows, left_out = sampled.left_out_scores()
    assert_allclose(sampled.scores(features), whole.scores(features), atol=1e-3)
    assert_allclose(left_out, whole.left_out_scores()[1][rows], atol=1e-3)


@pytest.mark.filterwarnings("error")
def test_more_constant_signals_than_the_sample_give_the_class_shares(monkeypatch):
    monkeypatch.setattr("rescore.readouts.axes.MOST_SIGNALS", 3)
    readout = fit(np.full((4, 5), 0.7), np.array([0, 1, 1, 1]))
    assert_allclose(readout.scores(np.ones((1, 5))), [[0.25, 0.75]])


@pytest.mark.parametrize("readout", ["ridge", "subspace"])
@pytest.mark.slow
def test_many_signals_are_streamed_and_all_are_used(readout, monkeypatch):
    monkeypatch.setattr("rescore.readouts.axes.MOST_SIGNALS", 150)
    monkeypatch.setattr("rescore.readouts.axes._BLOCK", 128)
    monkeypatch.setattr("rescore.model.model._MOST_BYTES_KEPT", 0)
    monkeypatch.setattr("rescore.model.calibration._MOST_PER_FOLD", 100)
    signals, labels = waves(per_class=1400, steps=16)
    signals += np.random.default_rng(2).normal(0, 1, signals.shape)
    model, test = (
        ReservoirClassifier(reservoir="legendre", readout=readout),
        (signals[1::2], labels[1::2]),
    )
    few = model.fit(signals[::28], labels[::28]).score(*test)
    tracemalloc.start()
    model.fit(signals[::2], labels[::2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2100 * 12288 * 4 and model.score(*test) > few
    assert model.score(*waves(steps=16, seed=1)) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("floor", [0, FLOOR])
@pytest.mark.parametrize("classes", [[0], [0, 0, 0], [0, 1, 1, 1, 2, 2, 1]])
def test_constant_features_give_the_class_shares(floor, classes):
    classes = np.array(classes)
    settings = TunedRidgeSettings(spread_floor=floor)
    readout = TunedRidge.fit(np.full((len(classes), 5), 0.7), classes, settings, None)
    assert_allclose(readout.scores(np.ones((1, 5)))[0], np.bincount(classes) / len(classes))
