"""Capacities of systems whose answer is known."""

import numpy as np
import pytest
from scipy.signal import lfilter, max_len_seq

from rescore import EchoStateNetwork, InputError, Reservoir, TimeDelayReservoir
from rescore.analysis.task_capacities import capacity_tables, measured_row
from rescore.api.capacity import capacity
from rescore.sequences.capacity import driven_with_noise

STEPS = 4000


class DelayLine(Reservoir):
    def __init__(self, nodes, channels=1):
        self.nodes, self.channels = nodes, channels

    def step(self, state, inputs):
        return np.hstack([inputs[:, :1], state[:, :-1]])


class Reader(Reservoir):
    nodes = channels = 2

    def step(self, state, inputs):
        return inputs


def delayed(u, delays):
    return np.column_stack([np.roll(u, delay) for delay in delays])


def noise(steps=STEPS):
    return np.random.default_rng(0).uniform(-1, 1, steps)


def test_a_delay_line_recalls_each_input_that_it_holds_and_nothing_else():
    table = capacity(DelayLine(8, channels=2), length=STEPS, by_delay=True)
    held = (table.degree == 1) & (table.delay < 8)
    assert table.capacity[held].tolist() == pytest.approx([1] * 8)
    assert not table.capacity[~held].any()


def test_one_linear_node_forgets_geometrically():
    esn = EchoStateNetwork([0.1], [[0.7]], "piecewise_linear")
    curve = capacity(esn, degree=1, length=20_000, by_delay=True).capacity[:5]
    assert curve.tolist() == pytest.approx(0.51 * 0.49 ** np.arange(5), abs=0.015)


@pytest.mark.parametrize("draw", ["uniform", "normal", "exponential"])
def test_a_recording_may_have_any_distribution_and_any_units(draw):
    u = getattr(np.random.default_rng(1), draw)(size=STEPS)
    z = u - u.mean()
    product = np.roll(z, 1) * np.roll(z, 4)
    states = np.column_stack([1e6 * np.roll(u, 3) + 5e7, 1e-9 * product, product, np.ones(STEPS)])
    table = capacity(inputs=u, states=states, degree=2)
    assert list(table.columns) == ["degree", "capacity", "low", "high"]
    assert table.capacity.tolist() == pytest.approx([1, 1], abs=0.03)


def test_a_binary_input_has_products_but_no_powers():
    u = np.sign(noise())
    parity = u * np.roll(u, 1) * np.roll(u, 2)
    table = capacity(inputs=u, states=np.column_stack([u, parity]))
    assert table.capacity.tolist() == pytest.approx([1, 0, 1], abs=0.01)


def test_noise_has_no_capacity_and_halves_that_of_a_node_of_equal_power():
    u, rng = noise(), np.random.default_rng(1)
    states = rng.normal(0, u.std(), (STEPS, 30))
    assert not capacity(inputs=u, states=states, degree=2).capacity.any()
    states[:, 0] += u
    assert capacity(inputs=u, states=states, degree=1).capacity[0] == pytest.approx(0.5, abs=0.03)


def test_a_device_that_is_stuck_has_no_capacity():
    assert not capacity(inputs=noise(), states=np.ones((STEPS, 3)), degree=1).capacity.any()


def test_a_tanh_network_needs_a_bias_for_even_degrees():
    def second_degree(bias):
        drawn = {"activation": "tanh", "input_weights": "uniform", "bias": bias}
        return capacity(EchoStateNetwork.random(10, **drawn), 2, length=STEPS).capacity[1]

    assert second_degree(0) == 0
    assert second_degree(0.5) > 1


@pytest.mark.parametrize("seed", range(2))
def test_the_total_never_exceeds_the_number_of_nodes(seed):
    rng = np.random.default_rng(seed)
    kind, nodes = [EchoStateNetwork, TimeDelayReservoir][seed % 2], int(rng.integers(3, 12))
    reservoir = kind.random(nodes, rng.uniform(0.1, 0.9), seed)
    inputs, states = driven_with_noise(reservoir, None, seed, STEPS)
    assert 1 < capacity(inputs=inputs, states=states).capacity.sum() <= nodes


def test_a_slow_device_is_followed_until_its_memory_has_faded():
    u, kept = noise(40_000), np.exp(-1 / np.geomspace(3, 200, 6))
    states = np.column_stack([lfilter([1], [1, -share], u) for share in kept])
    assert capacity(inputs=u, states=states, degree=1).capacity[0] == pytest.approx(6, abs=0.3)


def test_the_washout_grows_until_the_states_have_settled():
    u = noise(12_000) + 4
    states = np.column_stack([lfilter([1], [1, -share], u) for share in (0.5, 0.9, 0.995)])
    assert capacity(inputs=u, states=states, degree=1).capacity[0] == pytest.approx(3, abs=0.25)


def test_a_product_of_bits_that_is_another_bit_is_not_counted():
    u = 2.0 * max_len_seq(15, length=5000)[0][1000:] - 1
    table = capacity(inputs=u, states=delayed(u, range(20)))
    assert table.capacity.tolist() == pytest.approx([20, 0, 0], abs=0.01)


def test_a_late_response_keeps_its_capacity():
    u = noise()
    states = np.roll(np.column_stack([u, u * np.roll(u, 3)]), 150, axis=0)
    table = capacity(inputs=u, states=states, degree=2)
    assert table.capacity.tolist() == pytest.approx([1, 1], abs=0.02)


def test_a_sequence_that_is_played_again_counts_once():
    u = np.tile(noise(1000), 4)
    table = capacity(inputs=u, states=delayed(u, range(4)), degree=1, by_delay=True)
    assert table.capacity[:4].sum() == pytest.approx(table.capacity.sum()) == pytest.approx(4)


def test_the_interval_covers_the_true_capacity():
    def covers(seed):
        u, added = np.random.default_rng(seed).uniform(-1, 1, (2, 1500))
        row = capacity(inputs=u, states=u + added, degree=1).iloc[0]
        return row.low < 0.5 < row.high < row.low + 0.15

    assert sum(map(covers, range(60))) >= 53


def test_the_effective_rank_counts_directions_of_equal_strength():
    u = noise()
    table = capacity(inputs=u, states=delayed(u, [0, 0, 1, 1, 2, 2]) * [1, 9, 1, 1, 5, 1], degree=1)
    assert table.attrs["effective_rank"] == pytest.approx(3, abs=0.01)


def test_a_study_drives_at_the_amplitude_of_its_task():
    like = np.array([[0, 2], [0.5, 4]])
    inputs, states = driven_with_noise(Reader(), like, seed=0, steps=500)
    assert (inputs.min(), inputs.max()) == pytest.approx((0, 0.5), abs=0.01)
    assert (states[:, 1] == 3).all()


def test_a_study_says_what_a_short_or_correlated_recording_cannot_show():
    u, rng = noise(500), np.random.default_rng(1)
    wide = delayed(u, range(3)) @ rng.normal(size=(3, 200)) + rng.normal(0, 0.01, (500, 200))
    wide[100:105] = np.nan
    rows = [
        {"task": "t", "reservoir": name, "role": "recorded"} | measured_row(played, wide, 50)
        for name, played in {"short": u, "smooth": u.cumsum()}.items()
    ]
    tables = capacity_tables(rows)
    short, smooth = tables["capacity_totals"]
    assert short["total"] == pytest.approx(3, abs=0.05)
    assert "lower bounds" in short["note"]
    assert smooth["total"] is None
    assert "correlation" in smooth["note"]
    assert 3 < smooth["effective_rank"] < 8
    assert {row["reservoir"] for row in tables["memory"]} == {"short"}


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({}, "either a Reservoir"),
        ({"reservoir": DelayLine(2), "inputs": noise()}, "either a Reservoir"),
        ({"reservoir": DelayLine(2), "degree": 0}, "'degree'"),
        ({"reservoir": DelayLine(2), "degree": 50}, "at most 9"),
        ({"reservoir": DelayLine(50), "length": 500}, "at least 1,200 steps"),
        ({"inputs": noise(), "states": np.ones((3, STEPS))}, "one row for each"),
        ({"inputs": np.ones((STEPS, 2)), "states": noise()}, "one value per time step"),
        ({"inputs": np.ones(STEPS), "states": noise()}, "constant"),
        ({"inputs": noise(STEPS // 2).repeat(2), "states": noise()}, "at lag 1"),
        ({"inputs": noise(), "states": delayed(noise(), range(-3, 4))}, "3 steps before"),
        ({"inputs": noise(), "states": delayed(noise(), [1500])}, "1500 steps after"),
        ({"inputs": noise(), "states": noise()[np.arange(STEPS) * 999 // 1000]}, "slip"),
    ],
)
def test_what_cannot_be_measured_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        capacity(**arguments)
