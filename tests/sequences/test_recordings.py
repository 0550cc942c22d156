"""Tasks on a user's series, and on what was played into a device and measured."""

import numpy as np
import pandas as pd
import pytest

from rescore import InputError, tasks
from rescore.sequences.baselines import fit_undrawn
from rescore.sequences.played import PLAYED_TASKS, made_target, task_input
from rescore.sequences.recordings import OwnTask, Recording

PLAYED = np.random.default_rng(0).uniform(0.4, 1, 1000)


def chip(played):
    """Six noisy nodes that hold the last inputs and a cube."""
    states = np.column_stack([*(np.roll(played, lag) for lag in range(5)), played**3])
    return states + np.random.default_rng(1).normal(0, 0.002, states.shape)


def device_task(states, shift=None, played=PLAYED):
    recording = Recording(states, [f"e{node}" for node in range(states.shape[1])], shift)
    return OwnTask(played[:, None], 0, {"chip": recording})


def errors(data, most_features=1):
    winners = fit_undrawn(data, most_features).items()
    return {name: each.data.test(each.model)[0][0]["error"] for (name, _), each in winners}


def error_of(task):
    return errors(task.with_made_target("narma2"))["chip"]


def forecast_of(series, horizon, **options):
    return OwnTask(series[:, None], horizon, {}).with_target(series, **options)


@pytest.mark.parametrize("name", ["narma2", "narma5", "narma10", "parity"])
def test_a_made_target_is_that_of_the_standard_task_at_any_gain_and_offset(name):
    made, _ = made_target(name, 40 * task_input(name, 3000) - 7, order=3, delay=2)
    assert made[4:] == pytest.approx(getattr(tasks, name)(3000)[1][4:, 0], abs=0.002)


def test_narma2_follows_its_equation():
    u, y = (values[:, 0] for values in tasks.narma2(100))
    assert y[2:] == pytest.approx(0.4 * y[1:-1] + 0.4 * y[1:-1] * y[:-2] + 0.6 * u[2:] ** 3 + 0.1)


def test_narma10_has_no_target_where_it_diverges():
    played = np.concatenate([PLAYED, np.ones(40), PLAYED])
    target, _ = made_target("narma10", played, 0, 0)
    assert np.isnan(target[1000:1040]).all()
    assert np.isnan(target).sum() < 250
    assert np.nanmax(target) < 1


@pytest.mark.parametrize("period", [10, 23.7])
def test_the_square_and_the_sawtooth_follow_the_phase_of_the_input(period):
    phases = np.arange(600) % period / period
    played = (3 + np.sin(2 * np.pi * phases)).round(2)
    square, sawtooth = (made_target(name, played, 0, 0)[0] for name in ("square", "sawtooth"))
    assert np.mean(square == np.where(phases < 0.5, 1, -1)) > 0.99
    assert np.median(np.abs(sawtooth - (2 * phases - 1))) < 0.01


@pytest.mark.parametrize("levels", [127, 1e6])
def test_linear_taps_cannot_read_the_rounding_of_a_sine(levels):
    """A linear filter gives only the fundamental, which leaves 1 - 8 / pi² of a square."""
    played = np.round(levels * np.sin(2 * np.pi * np.arange(2000) / 20 + 0.1))
    data = device_task(chip(played), played=played).with_made_target("square")
    assert errors(data, 40)["linear taps"] == pytest.approx(0.18, abs=0.02)


def test_every_task_that_can_be_played_gives_data():
    for name in PLAYED_TASKS:
        played = task_input(name, 1200)
        assert (played.min(), played.max()) == (0, 1)
        table = tasks.compare(name, {}, baseline_features=1, inputs=played)
        assert np.isfinite(table.error).all()


def test_a_device_is_judged_by_its_states_and_the_baselines_by_the_input_alone():
    perfect = np.column_stack([PLAYED, made_target("narma10", PLAYED, 0, 0)[0]])
    contenders = {"perfect": perfect, "poor": chip(PLAYED)}
    table = tasks.compare("narma10", contenders, baseline_features=20, inputs=PLAYED)
    rows = table.set_index("reservoir")
    assert rows.error["perfect"] < 1e-12 < 0.05 < rows.error.drop("perfect").min()
    assert rows.verdict[["perfect", "poor"]].tolist() == ["better", "worse"]


def test_units_and_dead_electrodes_change_nothing():
    states = chip(PLAYED)
    stuck = np.where(np.arange(1000) < 850, states[:, 0] ** 2, 0)
    task = device_task(
        np.c_[states * [1, 1e-9, 1e4, 1, 1, 1], np.zeros(1000), PLAYED * np.nan, stuck]
    )
    assert error_of(task) == pytest.approx(error_of(device_task(states)), rel=0.05)
    assert "columns e6, e7, e8 are" in " ".join(task.notes)


def test_gaps_in_a_recording_are_not_scored():
    states, played = chip(PLAYED), PLAYED.copy()
    states[[300, 900, 901], 2] = states[850:860] = played[500] = np.nan
    assert error_of(device_task(states, played=played)) < 1.3 * error_of(device_task(chip(PLAYED)))


@pytest.mark.parametrize("shift", [-40, -1, 1, 7])
def test_a_shifted_recording_is_refused_with_the_shift_that_mends_it(shift):
    states = np.roll(chip(PLAYED), shift, axis=0)
    with pytest.raises(InputError, match=f"set `shift` to {shift}\\."):
        error_of(device_task(states))
    assert error_of(device_task(states, shift)) < 1.3 * error_of(device_task(chip(PLAYED)))


def test_a_glimpse_of_the_next_input_is_no_shift():
    states = np.c_[chip(PLAYED), PLAYED + 0.1 * np.roll(PLAYED, -1)]
    assert error_of(device_task(states)) < 1.1 * error_of(device_task(chip(PLAYED)))


@pytest.mark.parametrize("shift", [-10, 10])
def test_a_shift_is_noticed_on_a_smooth_input_too(shift):
    played = task_input("mackey_glass", 1100)
    states = np.tanh(played[50 - shift : 1050 - shift, None] * [1, 2, 3])
    with pytest.raises(InputError, match=f"set `shift` to {shift}\\."):
        tasks.compare("forecast", {"chip": states}, inputs=played[50:1050], horizon=10)


@pytest.mark.parametrize(
    "task, states, options, message",
    [
        ("narma2", chip(PLAYED)[:-1], {"inputs": PLAYED}, "999 rows, but 1,000 inputs"),
        ("narma2", np.ones(1000), {"inputs": PLAYED}, "No column"),
        ("narma2", chip(PLAYED), {}, "need the `inputs`"),
        ("narma2", chip(PLAYED), {"inputs": np.ones(1000)}, "which varies"),
        ("narma2", chip(PLAYED), {"inputs": PLAYED, "horizon": 3}, "no `horizon`"),
        ("narma2", np.delete(chip(PLAYED), 850, 0), {"inputs": PLAYED[:-1]}, "slip"),
        ("narma2", chip(PLAYED), {"inputs": np.where(PLAYED[9] == PLAYED, 50, PLAYED)}, "holds 50"),
        ("narma2", pd.DataFrame(chip(PLAYED))[::-1], {"inputs": PLAYED}, "order of time"),
        ("square", chip(PLAYED), {"inputs": PLAYED}, "periodic"),
        ("lorenz", chip(PLAYED), {"inputs": PLAYED}, "must be one of"),
        ("forecast", chip(PLAYED), {"inputs": PLAYED, "horizon": 95}, "at least 1145 steps"),
    ],
)
def test_a_recording_that_cannot_be_judged_says_why(task, states, options, message):
    with pytest.raises(InputError, match=message):
        tasks.compare(task, {"chip": states}, **options)


def test_each_horizon_of_a_list_gets_its_rows():
    played = task_input("mackey_glass", 400)
    table = tasks.compare("forecast", {}, baseline_features=2, inputs=played, horizon=[1, 5])
    repeated = table[table.reservoir == "persistence"]
    assert repeated.horizon.tolist() == [1, 5]
    assert repeated.error.is_monotonic_increasing


def test_nothing_for_tuning_comes_from_the_rows_of_the_test():
    data = forecast_of(np.arange(1005.0), 5)
    assert (data.validation_start, data.test_start) == (600, 800)
    assert data.targets[: data.validation_end].max() == 799
    assert (data.inputs[0], data.inputs[599]) == (0, 1)  # scaled by the training steps alone


def test_a_series_that_cannot_be_scored_is_refused():
    with pytest.raises(InputError, match="horizon of 1, it needs at least 111"):
        forecast_of(np.arange(50.0), 1)
    with pytest.raises(InputError, match="constant"):
        forecast_of(np.minimum(np.arange(500.0), 300), 1)


def test_a_filled_value_is_no_target_and_gives_nothing_away():
    series = np.arange(500.0)
    series[100:102] = series[200:210] = np.nan
    data = forecast_of(series, 1)
    unscored = np.flatnonzero(np.isnan(data.targets[:, 0])).tolist()
    assert unscored == [99, 100, *range(199, 220)]
    assert data.own_past[99:103].tolist() == [99, 99, 99, 102]


def test_the_last_value_and_the_last_season_are_repeated():
    rng = np.random.default_rng(0)
    series = np.tile(rng.normal(size=300), 8) + rng.normal(0, 0.1, 2400)
    data = forecast_of(series, 24)
    found = errors(data, 9)
    targets = series[data.test_start + 24 :]
    for name, age in {"persistence": 24, "seasonal repeat": 300}.items():
        repeated = np.roll(series, age)[data.test_start + 24 :]
        assert found[name] == pytest.approx(np.mean((repeated - targets) ** 2) / targets.var())
    assert found["linear taps"] < 1.05 * found["seasonal repeat"]
