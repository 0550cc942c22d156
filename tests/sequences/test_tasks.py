"""The baselines, the split and the metrics."""

import io
import itertools
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from rescore import InputError, tasks
from rescore.io.download import checksum
from rescore.sequences import generators
from rescore.sequences.baselines import Taps, fit_undrawn, tap_filters
from rescore.sequences.generators import ahead, narma10
from rescore.sequences.readout import SequenceModel
from rescore.sequences.tasks import STANDARD_TASKS, TaskData, best_of, standard_data

# Its one output is its one input.
REPEATER = SequenceModel(Taps((0,), (0,), 1), np.array([[0.0], [1.0]]), 0)


def split(inputs, targets, **task):
    steps = len(inputs)
    return TaskData(inputs, targets, steps // 10, steps * 3 // 5, steps * 4 // 5, **task)


def baseline_errors(data):
    winners = fit_undrawn(data, most_features=20)
    return {name: data.test(winner.model)[0][0]["error"] for (name, _), winner in winners.items()}


@pytest.mark.parametrize("lags, columns", [((0,), (1,)), ((0, 2, 5), (2, 0))])
def test_taps_hold_past_inputs_and_all_their_products_across_pieces(lags, columns):
    inputs = np.random.default_rng(0).normal(size=(9, 3))
    taps = Taps(lags, columns, degree=3)
    _, carried = taps.run(inputs[:8])
    states, _ = taps.run(inputs[8:], carried)
    values = [inputs[8 - lag, column] for lag in lags for column in columns]
    factors = (itertools.combinations_with_replacement(values, count) for count in (1, 2, 3))
    assert states.shape == (1, taps.nodes)
    assert sorted(states[0]) == pytest.approx(sorted(map(np.prod, itertools.chain(*factors))))


@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize("channels", [1, 3, 300])
def test_a_baseline_keeps_to_its_size_and_the_washout(degree, channels):
    data = replace(split(*narma10(500)), seasons=[7, 49])
    filters = list(tap_filters(data, list(range(channels)), degree, most_features=104))
    assert 50 < max(taps.nodes for taps in filters) <= 104
    assert max(max(taps.lags) for taps in filters) <= data.washout


def test_taps_find_the_columns_of_a_wide_table_that_matter():
    inputs = np.random.default_rng(0).normal(size=(600, 300))
    errors = baseline_errors(split(inputs, inputs[:, [250]] + inputs[:, [70]] ** 2))
    assert errors["quadratic taps"] < 1e-12


def test_strided_and_cubic_taps_reach_what_consecutive_ones_cannot():
    u = np.random.default_rng(0).normal(size=(600, 1))
    errors = baseline_errors(split(u, u * np.roll(u, 6) * np.roll(u, 12)))
    assert errors["cubic taps"] < 1e-12 < 0.5 < errors["quadratic taps"]


def test_a_long_series_is_searched_on_its_last_steps_and_fitted_on_all():
    u = np.random.default_rng(0).normal(size=(50_000, 1))
    targets = u + (np.arange(50_000) < 15_000)[:, None]
    winner = best_of([({}, split(u, targets), Taps((0,), (0,), 1))])
    assert winner.attempts[0]["loss"] < 1e-12
    assert winner.model.weights[0, 0] == pytest.approx(10_000 / 35_000, abs=0.01)


def test_the_blocks_average_to_the_nmse_of_the_test_steps_that_have_a_target():
    inputs, noise = np.random.default_rng(0).normal(size=(2, 1017, 1))
    noise[900:950] = np.nan
    (row,), _ = split(inputs, inputs + noise).test(REPEATER)

    def nmse(steps):
        return np.nanmean(noise[steps] ** 2) / np.nanvar((inputs + noise)[steps])

    assert np.mean(row["blocks"]) == pytest.approx(nmse(slice(813, None))) == row["nrmse"] ** 2
    assert row["training_error"] == pytest.approx(nmse(slice(101, 813)))


def test_a_symbol_is_wrong_if_another_lies_nearer():
    targets = np.resize([-3.0, -1, 1, 3], (500, 1))
    outputs = targets + np.resize([-9, 0.9, 1.1, 9], (500, 1))
    (row,), _ = split(outputs, targets, symbols=(-3, -1, 1, 3)).test(REPEATER)
    assert (row["metric"], row["error"]) == ("symbol_error_rate", pytest.approx(0.25))


def test_a_free_run_is_valid_until_it_strays():
    """On a ramp of 2000 steps, 0.4 standard deviations are 230.9."""
    ramp = ahead(np.arange(2101.0)[:, None], 1)

    def steps(slope):
        model = SequenceModel(Taps((0,), (0,), 1), np.array([[slope], [1.0]]), 0)
        return split(*ramp).valid_steps(model, np.array([100, 1600]), 2100).tolist()

    assert steps(slope=11) == [23, 23]
    assert steps(slope=1) == [1000, 500]  # a perfect run is cut off, at the latest by the end


def test_a_free_run_gets_a_penalty_that_keeps_it_stable():
    task = STANDARD_TASKS["lorenz"]
    data = TaskData(*task.generate(5000, 0), 200, 2500, 4000, 1, (), task.lyapunov_steps).scaled()
    (nmse, valid_time), _ = data.test(data.fit(Taps((0, 1), (0, 1, 2), 3)))
    assert nmse["error"] < 1e-8
    assert valid_time["error"] > 2


@pytest.mark.parametrize("name", sorted(STANDARD_TASKS.keys() - {"laser"}))
def test_each_generated_task_has_the_documented_split(name):
    sizes = standard_data(name, seed=0).sizes()
    assert sizes == {
        "horizon": STANDARD_TASKS[name].horizon,
        "washout": 200,
        "training_steps": 6000,
        "validation_steps": 2000 - STANDARD_TASKS[name].horizon,
        "test_steps": 50_000 if name == "channel" else 10_000,
    }


def test_the_laser_is_read_from_a_copy_whose_checksum_holds(tmp_path, monkeypatch):
    np.save(member := io.BytesIO(), np.array([[0], [51], [255]]))
    with zipfile.ZipFile(wheel := tmp_path / generators.LASER_WHEEL, "w") as bundle:
        bundle.writestr("reservoirpy/datasets/santafe_laser.npy", member.getvalue())
    with pytest.raises(InputError, match="checksum"):
        tasks.laser(tmp_path)
    monkeypatch.setattr(generators, "LASER_SHA256", checksum(wheel))
    assert np.array_equal(tasks.laser(tmp_path), [[[0], [0.2]], [[0.2], [1]]])


@pytest.mark.parametrize(
    "task, reservoirs, message",
    [
        ("narma", {}, "one of narma2"),
        ("parity", [], "must be a dict"),
        ("parity", {"mine": "esn"}, "must be a Reservoir"),
        ("parity", {"linear taps": []}, "belongs to a baseline"),
    ],
)
def test_a_comparison_that_cannot_run_says_why(task, reservoirs, message):
    with pytest.raises(InputError, match=message):
        tasks.compare(task, reservoirs)
