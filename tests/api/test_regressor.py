import json
import pickle
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.utils.estimator_checks import check_estimator

from rescore import EchoStateNetwork, InputError, Reservoir, ReservoirClassifier, TimeDelayReservoir
from rescore.api.regressor import SequenceRegressor
from rescore.sequences.generators import lorenz, narma10

INPUTS, TARGETS = narma10(2500)
TIME = np.arange(400)
WAVE = np.sin(TIME / 5) + 0.3 * np.sin(TIME / 2.1)
TWO = pd.DataFrame({"a": WAVE, "b": np.cos(TIME / 7)})
OLD = Path(__file__).parents[1] / "models" / "regressors"


class DelayLine(Reservoir):
    def __init__(self, nodes):
        self.nodes = nodes

    def step(self, state, inputs):
        return np.hstack([inputs, state[:, :-1]])


def esn(nodes=20, channels=1, alpha=0.5):
    drawn = {"radius": 0.9, "bias": 0.2, "input_weights": "uniform", "activation": "tanh"}
    return EchoStateNetwork.random(nodes, alpha, channels=channels, **drawn)


@pytest.mark.parametrize("reservoir", [esn(), TimeDelayReservoir.random(10), DelayLine(5)])
@pytest.mark.parametrize("washout", [0, 1100])
def test_the_weights_are_those_of_ridge_on_the_states_after_each_washout(reservoir, washout):
    inputs, targets = [INPUTS, INPUTS[:1200]], [TARGETS, TARGETS[:1200] ** 2]
    targets = [np.hstack([each, 5 - 3 * each**2]) for each in targets]
    model = SequenceRegressor(reservoir, washout=washout, ridge_lambda=0.01).fit(inputs, targets)

    states = [reservoir.states(each[None])[0] for each in inputs]
    kept = [np.vstack([each[washout:] for each in part]) for part in (states, targets)]
    expected = Ridge(0.01).fit(*kept)
    assert np.allclose(model.coef_, expected.coef_, atol=1e-7)
    assert np.allclose(model.intercept_, expected.intercept_, atol=1e-7)
    for outputs, own in zip(model.predict(inputs), states, strict=True):
        assert np.allclose(outputs, expected.predict(own))
    assert model.score(inputs, targets) == pytest.approx(expected.score(*kept))


def test_the_penalty_is_chosen_on_the_last_steps_and_the_weights_then_use_them_all():
    u = np.random.default_rng(0).normal(size=1000)
    late, early = u.copy(), u.copy()
    late[800:] *= -1  # what the first steps teach is wrong for the last fifth
    early[:200] *= -1
    fitted = [SequenceRegressor(DelayLine(1), washout=0).fit(u, y) for y in (late, early)]
    assert fitted[0].ridge_lambda_ > 1e4 > 1 > fitted[1].ridge_lambda_
    expected = Ridge(fitted[1].ridge_lambda_).fit(u[:, None], early)
    assert fitted[1].coef_ == pytest.approx(expected.coef_)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_choice_of_penalty_does_not_depend_on_units(unit):
    def outputs(scale):
        model = SequenceRegressor(DelayLine(12)).fit(scale * (INPUTS + 100), TARGETS / scale)
        return scale * model.predict(scale * (INPUTS + 100))[100:]

    assert np.allclose(outputs(unit), outputs(1))


@pytest.mark.parametrize("penalty", [None, 0])
def test_constant_states_and_targets_give_the_mean(penalty):
    model = SequenceRegressor(DelayLine(3), ridge_lambda=penalty)
    assert np.allclose(
        model.fit(np.ones(300), TARGETS[:300]).predict([1] * 9), TARGETS[100:300].mean()
    )
    assert np.allclose(model.fit(INPUTS, np.full(2500, 7)).predict(INPUTS), 7)


def test_a_forecast_is_prediction_fed_back_and_changes_nothing():
    inputs, targets = (part / 20 for part in lorenz(1500))
    model = SequenceRegressor(esn(60, channels=3)).fit(inputs[:1400], targets[:1400])
    before = pickle.dumps(model)
    forecast = model.forecast(inputs[:1400], steps=20)
    assert np.allclose(forecast, model.predict(np.vstack([inputs[:1400], forecast[:-1]]))[-20:])
    assert np.allclose(forecast, inputs[1400:1420], atol=0.05)
    assert model.forecast(inputs, steps=0).shape == (0, 3)
    assert pickle.dumps(model) == before


def test_a_forecast_that_runs_away_is_refused_or_with_a_given_penalty_held_back():
    growing = 1.5 ** np.arange(30)
    model = SequenceRegressor(DelayLine(1), washout=0).fit(growing[:-1], growing[1:])
    with pytest.raises(InputError, match="diverges"):
        model.forecast(growing, steps=1000)
    model.set_params(ridge_lambda=0).fit(growing[:-1], growing[1:])
    assert model.forecast(growing, steps=1000).max() < 2 * growing.max()


@pytest.mark.parametrize("period", [50, 900])
def test_an_input_that_repeats_its_start_by_chance_or_by_period_still_follows(period):
    pump = np.resize(np.random.default_rng(0).integers(0, 2, period), 900)
    pump[700] = pump[0]
    level = np.convolve(pump, 0.9 ** np.arange(900))[:900]
    model = SequenceRegressor(DelayLine(99)).fit(pump[:700], level[:700])
    assert np.allclose(model.predict(pump[700:]), level[700:], atol=0.01)
    assert np.allclose(model.stream().push(pump[700]), level[700], atol=0.01)
    model.partial_fit(pump[700:701], level[700:701])
    assert np.allclose(model.predict(pump[701:]), level[701:], atol=0.01)


@pytest.mark.parametrize(
    "X, y, history, message",
    [
        (WAVE[:-3], WAVE[3:], WAVE, "3 steps ahead of the column 0"),
        (WAVE, WAVE**2, WAVE, "nothing to feed back"),
        (WAVE[:-1], WAVE[1:], WAVE[:3], "has 3 usable row.* needs 21"),
        (TWO[:-1], WAVE[1:], TWO, r"not fed back are \['b'\]"),
    ],
)
def test_a_forecast_that_cannot_be_right_says_why(X, y, history, message):
    model = SequenceRegressor("esn", nodes=10, washout=20).fit(X, y)
    with pytest.raises(InputError, match=message):
        model.forecast(history, steps=5)


def test_each_output_goes_back_to_its_own_column_and_the_others_are_continued():
    drive = np.random.default_rng(0).normal(size=400)
    level = np.convolve(drive, 0.8 ** np.arange(400))[:400]
    X = pd.DataFrame({"drive": drive[1:], "level": level[:-1], "wave": WAVE[:-1]})
    y = np.c_[WAVE[1:], level[1:]]
    model = SequenceRegressor(candidates="linear").fit(X[:300], y[:300])
    assert np.allclose(model.forecast(X[:320], 50, inputs=X[320:370]), y[319:369], atol=1e-6)


@pytest.mark.parametrize("settings", [{"candidates": "linear"}, {"nodes": 40, "washout": 50}])
def test_rows_that_follow_are_predicted_and_streamed_without_a_transient(settings):
    model = SequenceRegressor(**settings).fit(WAVE[:300], WAVE[1:301])
    whole = model.predict(WAVE)
    assert np.allclose(model.predict(WAVE[300:]), whole[300:])
    assert model.score(WAVE[300:310], WAVE[301:311]) > 0.999
    for start in (0, 300):
        live = model.stream()
        pushed = [live.push(rows) for rows in np.split(WAVE[start:], [1, 1, 8])]
        assert np.allclose(np.concatenate(pushed), whole[start:])


def test_learning_in_pieces_gives_the_same_weights_also_through_a_file(tmp_path):
    model = SequenceRegressor(esn(), ridge_lambda=0.01)
    whole = clone(model).fit(INPUTS, TARGETS)
    model.partial_fit(INPUTS[:500], TARGETS[:500]).save(tmp_path / "half.model")
    model = SequenceRegressor.load(tmp_path / "half.model")
    for rows in (slice(500, 501), slice(501, None)):
        model.partial_fit(INPUTS[rows], TARGETS[rows])
    assert np.allclose(model.coef_, whole.coef_)


def test_lost_rows_stay_gaps():
    series = pd.Series(WAVE, pd.date_range("2024", periods=400, freq="h"))
    series = series.drop(series.index[[50, *range(120, 150)]])
    model = SequenceRegressor(candidates="linear").fit(series[:-1], series[1:])
    assert np.allclose(model.predict(series[:-1])[-100:], series[-100:], atol=0.01)
    assert np.isnan(model.predict(series)[119])


@pytest.mark.parametrize("activation", ["tanh", "sin"])
def test_inputs_that_saturate_a_built_reservoir_are_refused(activation):
    built = EchoStateNetwork.random(30, activation=activation, input_weights="uniform")
    load = 12_000 + 2000 * WAVE
    with pytest.raises(InputError, match="saturate"):
        SequenceRegressor(built).fit(load[:-1], load[1:])
    named = SequenceRegressor("esn", nodes=30, activation=activation).fit(load[:-1], load[1:])
    assert named.score(load[:-1], load[1:]) > 0.99


@pytest.mark.parametrize("name", ["default", "two", "driven", "tdr", "own"])
def test_a_model_of_format_3_gives_the_outputs_that_it_gave(name):
    model = SequenceRegressor.load(OLD / f"{name}-3.model", DelayLine)
    X, gave = TWO if model.n_features_in_ == 2 else WAVE, (OLD / "outputs.json").read_text()
    predicted, forecast = json.loads(gave)[name].values()
    assert np.allclose(model.predict(X[299:])[::25], predicted, rtol=1e-5)
    if forecast:
        assert np.allclose(model.forecast(X[:300], 12)[::3], forecast, atol=1e-5)


def test_memory_does_not_grow_with_the_sequence():
    def peak(steps):
        inputs = np.resize(INPUTS, (steps + 1, 1))
        tracemalloc.start()
        model.fit(inputs[:-1], inputs[1:]).predict(inputs)
        model.forecast(inputs, steps=2)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    model = SequenceRegressor(esn(40)).fit(INPUTS, TARGETS)
    assert peak(40_000) - peak(4000) < 12 * 8 * 36_000  # a few numbers per step, and not forty


def test_outputs_have_the_form_of_the_targets():
    model = SequenceRegressor(esn())
    flat = model.fit(INPUTS[:, 0], pd.Series(TARGETS[:, 0])).predict(INPUTS)
    assert flat.shape == (2500,)
    assert np.array_equal(model.fit(INPUTS.tolist(), TARGETS).predict(INPUTS), flat[:, None])
    stacked = model.fit(INPUTS.reshape(5, 500, 1), TARGETS.reshape(5, 500))
    assert np.shape(stacked.predict(INPUTS.reshape(5, 500, 1))) == (5, 500)


@pytest.mark.parametrize("reservoir", [None, "tdr", TimeDelayReservoir.random(10), DelayLine(5)])
def test_a_saved_model_gives_the_same_outputs(reservoir, tmp_path):
    frame, path = pd.DataFrame({"volts": INPUTS[:300, 0]}), tmp_path / "narma.model"
    model = SequenceRegressor(reservoir, washout=np.int64(50), validation_fraction=0.3)
    model.fit(frame, TARGETS[:300, 0]).save(path)
    loaded = SequenceRegressor.load(path, reservoir=DelayLine)
    assert np.array_equal(loaded.predict(frame), model.predict(frame))
    assert np.array_equal(clone(loaded).fit(frame, TARGETS[:300, 0]).coef_, model.coef_)
    assert all(name.endswith((".npy", ".json")) for name in zipfile.ZipFile(path).namelist())
    with pytest.raises(ValueError, match="volts"):
        loaded.predict(frame.rename(columns={"volts": "amps"}))


def test_a_file_that_cannot_be_loaded_says_why(tmp_path):
    path = tmp_path / "narma.model"
    with pytest.raises(NotFittedError):
        SequenceRegressor().save(path)
    SequenceRegressor(DelayLine(3)).fit(INPUTS, TARGETS).save(path)
    with pytest.raises(InputError, match="reservoir=DelayLine"):
        SequenceRegressor.load(path)
    with pytest.raises(InputError, match=r"SequenceRegressor\.load"):
        ReservoirClassifier.load(path)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="damaged"):
        SequenceRegressor.load(path, DelayLine)


@pytest.mark.parametrize(
    "settings, X, y, message",
    [
        ({}, INPUTS[:100], TARGETS[:100], "`washout` of 100 leaves none"),
        ({}, INPUTS[:102], TARGETS[:102], "too few to choose the penalty"),
        ({}, INPUTS, TARGETS[1:], "one row for each step"),
        ({}, [INPUTS, INPUTS], [TARGETS], "X holds 2 sequences, but y holds 1"),
        ({}, [INPUTS, INPUTS * np.inf], [TARGETS, TARGETS], r"X\[1\] has inf in row 0"),
        ({}, TWO.a[::-1], WAVE, "out of order: row 1"),
        ({}, TWO.assign(b="text"), WAVE, "column 'b'"),
        ({}, np.hstack([INPUTS, INPUTS]), TARGETS, "`channels` = 1"),
        ({}, INPUTS * 1j, TARGETS, "Complex"),
        ({}, [], [], "0 sample"),
        ({"washout": -1}, INPUTS, TARGETS, "'washout'"),
        ({"ridge_lambda": -1}, INPUTS, TARGETS, "'ridge_lambda'"),
        ({"reservoir": "bank"}, INPUTS, TARGETS, "'(bank|reservoir)'"),
    ],
)
def test_a_fit_that_fails_says_why_and_keeps_the_earlier_fit(settings, X, y, message):
    model = SequenceRegressor(esn(5)).fit(INPUTS[:200], TARGETS[:200])
    before = model.predict(INPUTS[:5])
    with pytest.raises(InputError, match=message):
        model.set_params(**settings).fit(X, y)
    assert np.array_equal(model.predict(INPUTS[:5]), before)


def test_scikit_learn_can_search_over_reservoirs():
    grid = [{"reservoir": [esn(2)]}, {"nodes": [3, 100]}]
    search = GridSearchCV(SequenceRegressor(), grid, cv=TimeSeriesSplit(2)).fit(INPUTS, TARGETS)
    assert search.best_estimator_.reservoir_.nodes == 100


@pytest.mark.slow
def test_scikit_learn_conventions():
    ordered = "the rows are the steps of one sequence, so their order matters"
    one_channel = "a one-dimensional X is a sequence of one channel"
    exceptions = {
        "check_methods_sample_order_invariance": ordered,
        "check_methods_subset_invariance": ordered,
        "check_fit1d": one_channel,
    }
    check_estimator(SequenceRegressor(candidates="linear"), expected_failed_checks=exceptions)
