import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

import rescore
from rescore import EchoStateNetwork, InputError, SequenceRegressor
from rescore.sequences.forecasting.lagged import Lagged
from rescore.sequences.seasons import find_seasons

TIME = np.arange(624)
NOISE = np.random.default_rng(0).normal(size=624)
DAYS = np.sin(2 * np.pi * TIME / 24) + 0.02 * NOISE
LINEAR = {"candidates": "linear"}


def error(forecast, truth):
    return np.abs(np.asarray(forecast) - truth).mean()


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_a_trend_with_a_season_is_continued_in_any_units(unit):
    series = 500 + TIME / 50 + DAYS
    result = rescore.forecast(unit * series[:600], 24, **LINEAR)
    assert error(result.point / unit, series[600:]) < 0.03
    inside = (result.low < unit * series[600:]) & (unit * series[600:] < result.high)
    assert inside.mean() > 0.75 and error(result.low, result.high) < 0.2 * unit


@pytest.mark.parametrize("series", [np.full(40, 7.0), np.zeros(40), 3.0 * TIME[:40], TIME[:40] % 3])
def test_a_short_and_exact_series_is_continued_exactly(series):
    assert np.allclose(rescore.forecast(series[:20], 20).point, series[20:], atol=1e-6)


def test_a_random_walk_keeps_its_last_value_or_a_clear_drift_and_its_interval_widens():
    walk = NOISE.cumsum()
    result = rescore.forecast(walk, 400)
    assert np.allclose(result.point, walk[-1])
    assert rescore.forecast(walk + TIME, 1).point == pytest.approx(walk[-1] + 624, abs=0.1)
    widths = (result.high - result.point)[[0, 24, 399]] / (1.64 * np.sqrt([1, 25, 400]))
    assert (widths > 0.4).all() and (widths < 2.5).all()


def test_a_chaotic_map_gets_a_nonlinear_model():
    series = [0.3]
    for _ in range(209):
        series.append(3.9 * series[-1] * (1 - series[-1]))
    result = rescore.forecast(series[:200], 10)
    assert error(result.point, series[200:]) < 1e-3
    assert result.model.chosen_[0].startswith("polynomial")


@pytest.mark.slow
def test_a_plant_with_a_hidden_nonlinearity_is_simulated_from_its_input():
    drive = np.random.default_rng(1).normal(size=1700)
    output = lfilter([1], [1, -0.7], np.maximum(lfilter(np.ones(8), 1, drive), 0))
    result = rescore.forecast(output[:1500], 200, inputs=drive)
    assert error(result.point, output[1500:]) < 0.1 * output.std()


def test_a_frame_is_put_on_its_clock_and_gaps_up_to_its_end_are_forecast_across():
    hours = pd.date_range("2024-03-10", periods=624, freq="h", tz="Europe/Paris", name="time")
    frame = pd.DataFrame({"load": 100 + DAYS, "price": np.roll(DAYS, 5) ** 2}, hours)
    given = frame[:600].drop(hours[560:590]).sample(frac=1, random_state=0)
    given.loc[given.index >= hours[597], "load"] = np.nan
    point = rescore.forecast(given, 24, **LINEAR).point
    assert point.index.equals(hours[600:]) and list(point) == ["load", "price"]
    assert error(point, frame[600:].to_numpy()) < 0.04


def test_known_inputs_are_matched_by_their_index():
    heat = pd.Series(NOISE, TIME + 1900)
    result = rescore.forecast((5 + 3 * heat).iloc[100:600], 24, inputs=heat, **LINEAR)
    assert np.allclose(result.point, 5 + 3 * heat.iloc[600:])


def test_one_glitch_does_not_spoil_a_forecast():
    series = DAYS + 1000 * (TIME == 580)
    assert error(rescore.forecast(series[:600], 24, **LINEAR).point, DAYS[600:]) < 0.03


def test_intermittent_demand_is_forecast_as_its_mean_and_not_as_its_last_value():
    demand = np.r_[np.where(NOISE > 1, 6.0, 0), 6]
    assert error(rescore.forecast(demand, 14).point, demand.mean()) < 0.5


def test_a_floor_that_the_series_rests_on_is_kept():
    result = rescore.forecast(np.maximum(DAYS, 0), 48, **LINEAR)
    assert result.low.min() == 0 <= result.point.min()


@pytest.mark.parametrize(
    "series, arguments, message",
    [
        (DAYS[:5], {}, "5 complete row"),
        (np.where(TIME % 90 < 2, -9999, DAYS), {}, "holds -9999"),
        (DAYS, {"steps": 0}, "'steps'"),
        (DAYS, {"level": 90}, "'level'"),
        (DAYS, {"inputs": NOISE}, "so 627 and not 624"),
        (pd.Series(DAYS), {"inputs": pd.Series(NOISE)}, "no value for 624"),
    ],
)
def test_what_cannot_be_forecast_is_refused(series, arguments, message):
    with pytest.raises(InputError, match=message):
        rescore.forecast(series, **{"steps": 3} | arguments)


def test_a_history_that_follows_the_training_data_may_be_short():
    model = SequenceRegressor(**LINEAR).fit(DAYS[:500], DAYS[1:501])
    assert np.allclose(model.forecast(DAYS[500:502], 9), model.forecast(DAYS[:502], 9))


def test_seasons_are_found_where_there_are_any():
    week = np.where(np.arange(1680) // 24 % 7 < 5, 1, 0.3) * np.resize(DAYS, 1680)
    week[300:400] = np.nan
    assert [find_seasons(x) for x in (week, NOISE, NOISE.cumsum())] == [[24, 168], [], []]


def test_lagged_states_are_the_window_and_its_products_or_a_network_that_reads_it():
    inputs, axes = NOISE[:40].reshape(20, 2), NOISE[40:48].reshape(4, 2)
    window = np.array([np.r_[inputs[t], inputs[max(t - 3, 0)]] for t in range(20)])
    a, b = (window @ axes).T
    network = EchoStateNetwork.random(5, channels=4)
    products = np.c_[a * a, a * b, b * b, a**3, a * a * b, a * b * b, b**3]
    for lagged, extra in [
        (Lagged(2, (0, 3), axes=axes, degree=3), products),
        (Lagged(2, (0, 3), network), network.run(window[[0] * 100 + [*range(20)]])[0][100:]),
    ]:
        assert np.allclose(lagged.run(inputs)[0], np.hstack([window, extra]))
        state = lagged.step(lagged.run(inputs[:-1])[1][None], inputs[-1:])
        assert np.allclose(lagged.observe(state), np.r_[window[-1], extra[-1]])


def test_a_forecast_does_not_depend_on_the_threads_of_the_linear_algebra():
    def forecast_with(threads):
        with threadpool_limits(threads):
            return rescore.forecast(np.sin(TIME / 3) ** 3 + np.sin(TIME / 7), 24).point

    np.testing.assert_array_equal(forecast_with(1), forecast_with(2))
