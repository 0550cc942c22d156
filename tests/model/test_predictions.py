"""Probabilities, typicality, added classes and rare classes."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits
from waves import waves

from rescore import InputError, ReservoirClassifier
from rescore.model.calibration import fit_temperature, probabilities

SUBSPACES = [
    {"reservoir": "bank", "readout": "subspace"},
    {"readout": "subspace", "nodes": 12},
    {"image_shape": (8, 8)},
]
RECIPES = [{}, {"readout": "ridge", "nodes": 12}, *SUBSPACES]
DIGITS, LABELS = load_digits(return_X_y=True)
ORDER = np.random.default_rng(0).permutation(len(LABELS))
TRAIN, TEST = ((DIGITS[rows], LABELS[rows]) for rows in (ORDER[:300], ORDER[300:800]))


@pytest.mark.parametrize("recipe", RECIPES, ids=str)
@pytest.mark.slow
def test_confidence_matches_accuracy_and_strange_signals_are_flagged(recipe, tmp_path):
    ReservoirClassifier(**recipe).fit(*TRAIN).save(tmp_path / "model")
    model, (signals, labels) = ReservoirClassifier.load(tmp_path / "model"), TEST
    shares = model.predict_proba(signals)
    assert np.array_equal(shares.argmax(axis=1), model.predict(signals))
    assert shares.max(axis=1).mean() == pytest.approx(model.score(signals, labels), abs=0.06)
    assert 0.015 < np.mean(model.score_samples(signals) < 0.05) < 0.09
    noise = np.random.default_rng(0).normal(signals.mean(), signals.std(), (100, 64))
    for strange in (noise, noise[:, [0] * 64]):
        assert np.mean(model.score_samples(strange) < 0.05) >= 0.95


def test_the_temperature_of_a_true_softmax_is_recovered():
    rng = np.random.default_rng(0)
    scores = 1e-3 * rng.normal(size=(4000, 4))
    classes = rng.multinomial(1, probabilities(scores, 5e-4)).argmax(axis=1)
    assert fit_temperature(scores, classes, np.ones(4000)) == pytest.approx(5e-4, rel=0.07)


def test_a_few_right_answers_do_not_prove_certainty():
    scores = np.eye(2)[classes := np.arange(8) % 2]
    temperature = fit_temperature(scores, classes, np.ones(8))
    assert_allclose(probabilities(scores, temperature).max(axis=1), 0.9, atol=1e-3)


def test_calibration_keeps_groups_whole():
    """Each group repeats one random signal, so nothing carries over to a new group."""
    rng, groups = np.random.default_rng(0), np.arange(240) // 6
    signals, new = rng.normal(size=(2, 40, 30, 1))
    copies = signals[groups] + rng.normal(0, 0.01, (240, 30, 1))
    model = ReservoirClassifier().fit(copies, groups % 2, groups)
    assert model.predict_proba(new).max(axis=1).mean() < 0.7
    assert np.mean(model.score_samples(new) < 0.05) < 0.2


def test_a_training_set_too_small_for_the_threshold_says_so():
    model = ReservoirClassifier().fit(*waves(per_class=6))
    with pytest.warns(UserWarning, match="too small to flag"):
        assert model.score_samples(np.zeros((1, 36))) == pytest.approx(1 / 19)


@pytest.mark.parametrize("method", ["predict_proba", "score_samples"])
def test_a_model_of_format_1_asks_for_a_new_fit(method):
    model = ReservoirClassifier.load(Path(__file__).parents[1] / "models/signal-1.model")
    with pytest.raises(InputError, match="need a new fit"):
        getattr(model, method)(waves(channels=2)[0])


@pytest.mark.parametrize("recipe", SUBSPACES, ids=str)
@pytest.mark.slow
def test_added_classes_leave_the_others_alone_and_lose_little(recipe, tmp_path):
    (signals, labels), is_old = TRAIN, ~np.isin(TRAIN[1], [0, 4])
    model = ReservoirClassifier(**recipe).fit(signals[is_old], labels[is_old])
    old, before, fours = model.classes_, model.decision_function(TEST[0]), TEST[0][TEST[1] == 4]
    unfamiliar = model.score_samples(fours).mean()
    for label in (4, 0):
        assert model.add_class(signals[labels == label], label) is model
    model.save(tmp_path / "model")
    model = ReservoirClassifier.load(tmp_path / "model")
    assert model.classes_.tolist() == list(range(10))
    assert_allclose(model.decision_function(TEST[0])[:, old], before, atol=1e-9)
    assert model.score(*TEST) > ReservoirClassifier(**recipe).fit(*TRAIN).score(*TEST) - 0.03
    assert unfamiliar < 0.25 < model.score_samples(fours).mean()


@pytest.mark.parametrize(
    "readout, label, message",
    [("ridge", 11, "cannot add"), ("subspace", 3, "already has"), ("subspace", "x", "numbers")],
)
def test_a_class_that_cannot_be_added_is_refused(readout, label, message):
    model = ReservoirClassifier(readout=readout, nodes=3).fit(*TRAIN)
    with pytest.raises(InputError, match=message):
        model.add_class(TEST[0][:5], label)
    assert len(model.classes_) == 10


@pytest.mark.parametrize("recipe", RECIPES[:3], ids=str)
def test_balancing_finds_a_rare_class(recipe):
    def problem(rare, common, seed):
        labels = np.repeat([0, 1], [rare, common])
        wave = np.sin(np.arange(40) * np.array([0.5, 0.62])[labels, None])
        return wave + np.random.default_rng(seed).normal(0, 1.3, wave.shape), labels

    train, (signals, labels) = problem(8, 300, 0), problem(200, 200, 1)
    with pytest.warns(UserWarning, match="uneven: class 0 has 8"):
        plain = ReservoirClassifier(**recipe).fit(*train)
    balanced = ReservoirClassifier(**recipe, class_weight="balanced").fit(*train)
    found = [np.mean(model.predict(signals[:200]) == 0) for model in (plain, balanced)]
    assert found[1] > max(found[0] + 0.2, 0.6) and balanced.score(signals, labels) > 0.7


@pytest.mark.filterwarnings("ignore:.*uneven")
@pytest.mark.parametrize("weight", [None, "balanced"])
@pytest.mark.parametrize("recipe", RECIPES[:4], ids=str)
@pytest.mark.slow
def test_a_class_of_one_does_not_drag_the_others_down(recipe, weight):
    model = ReservoirClassifier(**recipe, class_weight=weight)
    alone = model.fit(*TRAIN).score(*TEST)
    model.fit(np.vstack([TRAIN[0], DIGITS[0, ::-1]]), [*TRAIN[1], 10])
    assert model.score(*TEST) > alone - 0.02
