import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from waves import waves

from rescore import EchoStateNetwork, InputError, ReservoirClassifier
from rescore.readouts.subspace import SubspaceReadout, SubspaceSettings

RECIPES = [
    {},
    {"image_shape": (6, 6)},
    {"readout": "subspace", "nodes": 12},
    {"readout": "ridge", "nodes": 12},
    {"reservoir": "tdr", "nodes": 12, "norm": "squared"},
    {"reservoir": "tdr", "nodes": 12, "readout": "ridge"},
    {"reservoir": "bank", "readout": "subspace"},
    {"reservoir": "esn", "nodes": 12, "features": "pooled", "topology": "ring", "leak": 0.5},
]
each_recipe = pytest.mark.parametrize("recipe", RECIPES, ids=str)


@each_recipe
@pytest.mark.parametrize("channels, unit", [(1, 1), (3, 1e6)])
def test_it_learns_in_any_units(recipe, channels, unit):
    (train, labels), (test, _) = (waves(channels=channels, seed=seed) for seed in (0, 1))
    model = ReservoirClassifier(**recipe).fit(unit * (train + 50), labels)
    assert model.score(unit * (test + 50), labels) > 0.9


@each_recipe
def test_a_prediction_depends_on_the_seed_and_not_on_the_batch(recipe):
    (train, labels), (test, _) = waves(), waves(per_class=90, seed=1)
    first, again, other = (
        ReservoirClassifier(**recipe, random_state=s).fit(train, labels) for s in (0, 0, 1)
    )
    scores = first.decision_function(test)
    np.testing.assert_allclose(first.decision_function(test[260:261]), scores[260:261], atol=1e-9)
    assert np.array_equal(again.decision_function(test), scores)
    assert not np.array_equal(other.decision_function(test), scores)


@pytest.mark.filterwarnings("ignore:.*uneven")
@pytest.mark.parametrize("recipe", [r for r in RECIPES if "image_shape" not in r], ids=str)
def test_unequal_lengths_gaps_and_a_class_of_one(recipe):
    signals, labels = [], []
    for steps in (30, 36, 44):
        x, y = waves(per_class=4, steps=steps, seed=steps)
        x[:, 5] = np.nan
        signals += list(x[:, :, 0])
        labels += list(y)
    model = ReservoirClassifier(**recipe).fit([*signals, np.linspace(0, 1, 9)], [*labels, "ramp"])
    assert model.score(signals, labels) > 0.9
    padded = np.array([np.pad(x, (0, 44 - len(x)), constant_values=np.nan) for x in signals])
    assert np.array_equal(model.decision_function(padded), model.decision_function(signals))


def test_an_array_keeps_its_width_and_a_list_need_not():
    model, (longer, labels) = ReservoirClassifier(readout="subspace").fit(*waves()), waves(steps=50)
    assert model.score(list(longer), labels) > 0.9
    with pytest.raises(ValueError, match="50 features"):
        model.predict(longer)


@pytest.mark.filterwarnings("ignore:.*different label")
@pytest.mark.parametrize("reservoir", ["esn", "tdr"])
@pytest.mark.parametrize("readout", ["ridge", "subspace"])
def test_a_radius_of_zero_one_node_and_constant_signals(reservoir, readout):
    signals, labels = waves()
    for setting in ({"radius": 0}, {"alpha": 1}, {"nodes": 1}):
        model = ReservoirClassifier(reservoir=reservoir, readout=readout, **setting)
        assert model.fit(signals, labels).score(signals, labels) > 0.6
    assert np.isfinite(model.fit(np.ones_like(signals), labels).decision_function(signals)).all()


@pytest.mark.filterwarnings("ignore:Setting rank")
def test_recorded_states_give_what_the_simulation_gives():
    signals, labels = waves()
    esn = EchoStateNetwork.random(100, 0.5, 0)
    paper = {"features": "norms", "readout": "subspace", "rank": 3}
    simulated = ReservoirClassifier(scale="none", **paper).fit(signals, labels)
    recorded = ReservoirClassifier(reservoir="recorded", **paper)
    scores = recorded.fit(esn.states(signals), labels).decision_function(esn.states(signals))
    np.testing.assert_allclose(scores, simulated.decision_function(signals), atol=1e-6)
    classes, norms = np.unique(labels, return_inverse=True)[1], esn.norms(signals)
    readout = SubspaceReadout.fit(norms, classes, SubspaceSettings(rank=3), None)
    np.testing.assert_allclose(scores, readout.scores(norms))


@pytest.mark.parametrize("readout", ["ridge", "subspace"])
@pytest.mark.parametrize("features", ["norms", "states", "pooled", "last"])
def test_recorded_states_give_the_same_results_in_any_unit(readout, features):
    (train, labels), (test, _) = (waves(channels=4, seed=seed) for seed in (0, 1))
    train[0, 0, 0] = 1e4  # a spike must not decide the scale

    def results(unit):
        model = ReservoirClassifier(reservoir="recorded", readout=readout, features=features)
        model.fit(unit * (train + 5), labels)
        return model.predict_proba(unit * (test + 5)), model.score_samples(unit * (test + 5))

    for unit in (1e-12, 1e6):
        for found, expected in zip(results(unit), results(1), strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.filterwarnings("ignore:Copies")
@pytest.mark.parametrize("readout", ["ridge", "subspace"])
def test_copies_do_not_make_a_model_confident_about_noise(readout):
    noise, labels = np.random.default_rng(0).normal(size=(80, 30)), np.arange(40) % 2
    model = ReservoirClassifier(reservoir="bank", readout=readout)
    model.fit(np.tile(noise[:40], (3, 1)), np.tile(labels, 3))
    assert model.predict_proba(noise[40:]).max(axis=1).mean() < 0.7
    assert (model.score_samples(noise[40:]) < 0.05).mean() < 0.3


def test_masked_labels_are_refused():
    signals, labels = waves()
    with pytest.raises(InputError, match="labels in y are masked"):
        ReservoirClassifier().fit(signals, np.ma.masked_array(labels, np.arange(36) == 3))


def test_pipelines_searches_and_cross_validation():
    signals, labels = waves()
    pipeline = make_pipeline(StandardScaler(), ReservoirClassifier(reservoir="tdr"))
    search = GridSearchCV(pipeline, {"reservoirclassifier__readout": ["ridge", "subspace"]}, cv=3)
    assert search.fit(signals[:, :, 0], labels).best_score_ > 0.9
    ragged = [signal[: 33 + index % 4] for index, signal in enumerate(signals)]
    assert cross_val_score(ReservoirClassifier(), ragged, labels, cv=3).mean() > 0.9


@pytest.mark.parametrize(
    "recipe, setting",
    [
        ({}, {"nodes": 3}),
        ({}, {"scale": "none"}),
        ({}, {"omega_step": 2}),
        ({"readout": "ridge"}, {"image_shape": (6, 6)}),
        ({"readout": "ridge"}, {"rank": 3}),
        ({"readout": "ridge"}, {"norm": "squared"}),
        ({"readout": "subspace"}, {"ridge_lambda": 1}),
        ({"reservoir": "tdr"}, {"leak": 0.5}),
        ({"reservoir": "esn"}, {"mask": "mls"}),
        ({"reservoir": "esn"}, {"sample_rate": 50}),
        ({"reservoir": EchoStateNetwork.random(3)}, {"alpha": 0.1}),
    ],
)
def test_a_setting_without_effect_gets_a_warning(recipe, setting):
    with pytest.warns(UserWarning, match=f"Setting {next(iter(setting))} has no effect"):
        ReservoirClassifier(**recipe, **setting).fit(*waves(per_class=2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "setting",
    [
        {"omega_step": 2},
        {"density": 0.5},
        {"distribution": "uniform"},
        {"time_weights": np.arange(36)},
        {"leak": 0.3},
        {"topology": "ring"},
        {"alpha": 3, "radius": 0.5},
        {"bidirectional": True},
        {"trial": 0},
    ],
    ids=lambda setting: next(iter(setting)),
)
def test_each_setting_of_a_cell_has_an_effect(setting):
    signals, labels = waves()
    usual, other = (ReservoirClassifier(readout="ridge", nodes=8, **s) for s in ({}, setting))
    scores = [model.fit(signals, labels).decision_function(signals) for model in (usual, other)]
    assert not np.allclose(*scores) and other.score(signals, labels) > 0.9


def test_a_refit_that_fails_leaves_the_old_model_whole():
    signals, labels = waves()
    model = ReservoirClassifier().fit(signals, labels)
    before = model.decision_function(signals)
    with pytest.raises(InputError, match="one class"):
        model.fit(pd.DataFrame(signals[:, :20, 0]).add_prefix("t"), np.ones(36))
    assert np.array_equal(model.decision_function(signals), before)
    assert model.n_features_in_ == 36 and not hasattr(model, "feature_names_in_")


def test_data_frames_are_matched_by_column_name(tmp_path):
    signals, labels = waves(channels=3)
    frames = [pd.DataFrame(signal * [1, -2, 3], columns=list("xyz")) for signal in signals]
    ReservoirClassifier().fit(frames, labels).save(tmp_path / "model")
    model, turned = ReservoirClassifier.load(tmp_path / "model"), [f[list("zxy")] for f in frames]
    assert np.array_equal(model.decision_function(turned), model.decision_function(frames))
    mixed = ReservoirClassifier().fit([frames[0], *turned[1:]], labels)
    assert np.array_equal(mixed.decision_function(frames), model.decision_function(frames))
    with pytest.raises(InputError, match=r"X\[0\]: lacks the channel 'z'"):
        model.predict([frames[0].rename(columns={"z": "w"})])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e160, 1e-170])
def test_extreme_units_are_scaled_or_refused(unit):
    signals, labels = waves()
    for recipe in ({}, {"readout": "subspace", "scale": "standard"}):
        assert (
            ReservoirClassifier(**recipe).fit(unit * signals, labels).score(unit * signals, labels)
            == 1
        )
    with pytest.raises(InputError, match="too large"):
        ReservoirClassifier(reservoir="none", scale="none").fit(1e160 * signals, labels)


def test_mistakes_are_named():
    signals, labels = waves()
    with pytest.raises(InputError, match="one class"):
        ReservoirClassifier().fit(signals, np.ones(36))
    with pytest.raises(InputError, match="2 channels, but training had 1"):
        ReservoirClassifier().fit(signals, labels).predict(waves(channels=2)[0])
    with pytest.raises(InputError, match=r"X\[1\]"):
        ReservoirClassifier().fit([np.ones((3, 2)), np.ones((3, 1))], [0, 1])
    with pytest.raises(ValueError, match="'readout' parameter"):
        ReservoirClassifier(readout="svm").fit(signals, labels)
