import literal
import numpy as np
import pytest

from rescore import EchoStateNetwork, Reservoir, TimeDelayReservoir
from rescore.reservoirs.compiled import LIPSCHITZ
from rescore.reservoirs.links import spectral_radius

KINDS = [EchoStateNetwork, TimeDelayReservoir]


def signals(count=35, steps=9, channels=1):
    return np.random.default_rng(0).normal(size=(count, steps, channels))


@pytest.mark.parametrize("activation", LIPSCHITZ)
@pytest.mark.parametrize(
    "nodes, channels, density", [(1, 1, 1), (7, 3, 1), (18, 1, 0.2), (9, 2, 0.3), (40, 1, 0.03)]
)
def test_esn_follows_equation_1(activation, nodes, channels, density):
    options = {"activation": activation, "channels": channels, "density": density}
    esn, inputs = EchoStateNetwork.random(nodes, 0.4, 1, **options), 3 * signals(channels=channels)
    expected = [literal.esn_states(esn, signal) for signal in inputs]
    np.testing.assert_allclose(esn.states(inputs), expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("activation", LIPSCHITZ)
@pytest.mark.parametrize("nodes, channels", [(1, 1), (2, 1), (3, 2), (4, 1), (12, 1), (7, 3)])
def test_tdr_follows_equation_2(activation, nodes, channels):
    tdr = TimeDelayReservoir.random(nodes, 0.4, 1, activation=activation, channels=channels)
    inputs = 3 * signals(channels=channels)
    expected = [literal.tdr_states(tdr, signal)[:: len(tdr.mask)] for signal in inputs]
    np.testing.assert_allclose(tdr.states(inputs), expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("beta", [0.5, -0.5, 1.5])
@pytest.mark.parametrize("size", [0.01, 1.06, 1.08, -3])
def test_the_tdr_skips_the_sines_reduction_only_where_that_changes_nothing(size, beta):
    tdr, inputs = TimeDelayReservoir.random(9, 1, beta=beta), np.full((2, 30, 1), float(size))
    alone = tdr.states(inputs[:1])[0]
    expected = literal.tdr_states(tdr, inputs[0])[:: len(tdr.mask)]
    np.testing.assert_allclose(alone, expected, rtol=0, atol=1e-12)
    inputs[1] = 100
    assert np.array_equal(tdr.states(inputs)[0], alone)


@pytest.mark.parametrize("seed", range(30))
def test_any_options_follow_the_equations(seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    nodes, alpha = int(rng.integers(2, 70)), pick(0, 0.3, 4)
    common = {"activation": pick(*LIPSCHITZ), "channels": pick(1, 2)}
    options = {"density": pick(0.1, 0.5, 1), "topology": pick("random", "random", "ring")}
    esn = EchoStateNetwork.random(
        nodes, alpha, rng, radius=0.8, leak=pick(0.2, 1), **common, **options
    )
    mask = pick("binary", "uniform", "mls")
    tdr = TimeDelayReservoir.random(nodes, alpha, rng, beta=pick(-0.5, 1.2), mask=mask, **common)
    inputs = signals(pick(1, 7, 9, 37), 4, common["channels"])
    for reservoir, expected in [
        (esn, [literal.esn_states(esn, signal) for signal in inputs]),
        (tdr, [literal.tdr_states(tdr, signal)[:: len(tdr.mask)] for signal in inputs]),
    ]:
        np.testing.assert_allclose(reservoir.states(inputs), expected, rtol=0, atol=1e-12)
        np.testing.assert_allclose(reservoir.norms(inputs), np.linalg.norm(expected, axis=2))
        by_step = [state.T for state in Reservoir._stream(reservoir, inputs, np.arange(4))]
        np.testing.assert_allclose(np.swapaxes(by_step, 0, 1), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("density", [0.3, 1])
def test_a_leaky_network_follows_its_equation(density):
    esn = EchoStateNetwork.random(9, 0.4, density=density, leak=0.3)
    expected = [literal.esn_states(esn, signal) for signal in signals()]
    np.testing.assert_allclose(esn.states(signals()), expected, rtol=0, atol=1e-12)
    np.testing.assert_allclose(esn.states([[1.0]]), 0.3 * np.sin(0.4))


@pytest.mark.parametrize("density", [0.3, 1])
def test_a_bias_reaches_the_states_the_norms_and_a_step(density):
    esn, inputs = (
        EchoStateNetwork.random(9, density=density, bias=0.4, channels=2),
        signals(5, 9, 2),
    )
    expected = np.array([literal.esn_states(esn, signal) for signal in inputs])
    np.testing.assert_allclose(esn.states(inputs), expected, rtol=0, atol=1e-12)
    np.testing.assert_allclose(esn.norms(inputs), np.linalg.norm(expected, axis=2))
    for count in (1, 5):
        stepped = esn.step(expected[:count, 3], inputs[:count, 4])
        np.testing.assert_allclose(stepped, expected[:count, 4], rtol=0, atol=1e-12)


def test_one_number_is_the_bias_of_every_node():
    esn = EchoStateNetwork(np.ones(2), np.eye(2), bias=0.3)
    np.testing.assert_allclose([esn.states([[0.0]])[0], esn.run([0.0])[0]], np.sin(0.3))


def test_biases_and_uniform_input_weights_fill_their_ranges_and_leave_the_links_alone():
    plain = EchoStateNetwork.random(200, 0.3)
    esn = EchoStateNetwork.random(200, 0.3, bias=0.2, input_weights="uniform")
    assert plain.bias is None and np.array_equal(esn.w_res, plain.w_res)
    for values in (esn.w_in / 0.3, esn.bias / 0.2):
        assert values.shape == (200,) and np.abs(values).max() <= 1
        np.testing.assert_allclose(np.quantile(values, [0, 0.25, 1]), [-1, -0.5, 1], atol=0.15)


def test_a_model_file_keeps_the_bias(tmp_path):
    from rescore import ReservoirClassifier

    inputs, labels = signals(20), np.arange(20) % 2
    settings = {"reservoir": "esn", "nodes": 5, "features": "pooled", "input_weights": "uniform"}
    plain, biased = (ReservoirClassifier(**settings, bias=b).fit(inputs, labels) for b in (0, 0.5))
    biased.save(tmp_path / "biased.model")
    scores = ReservoirClassifier.load(tmp_path / "biased.model").decision_function(inputs)
    assert np.array_equal(scores, biased.decision_function(inputs))
    assert not np.allclose(scores, plain.decision_function(inputs))


def test_a_network_without_weights_stays_at_rest():
    assert not EchoStateNetwork(np.zeros(3), np.zeros((3, 3))).states(signals()).any()


@pytest.mark.parametrize("activation", LIPSCHITZ)
def test_activations_are_accurate_at_any_size_and_have_their_lipschitz_constant(activation):
    f = EchoStateNetwork([1.0], [[0.0]], activation).states
    sizes = np.concatenate([np.logspace(-300, 300, 3001), np.logspace(-1, 13, 3001)])
    x = np.concatenate([sizes, -sizes, np.arange(-99, 99) * np.pi / 2])
    expected = list(map(literal.ACTIVATIONS[activation], x))
    np.testing.assert_allclose(f(x[:, None]).ravel(), expected, rtol=0, atol=1e-15)
    grid = np.linspace(-5, 5, 10001)
    slopes = np.abs(np.diff(f(grid[:, None]).ravel()) / np.diff(grid))
    assert slopes.max() == pytest.approx(LIPSCHITZ[activation], rel=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("omega", [None, [0], [1, 2, 7]])
def test_norms_sums_and_the_stream_agree_with_the_states(kind, omega):
    reservoir, inputs = kind.random(11, 0.3, 2), signals(count=150)
    states = reservoir.states(inputs)[:, omega or slice(None)]
    assert np.array_equal(reservoir.states(inputs, omega), states)
    assert np.array_equal(
        [x.copy() for x in reservoir.stream(inputs, omega)], states.transpose(1, 2, 0)
    )
    np.testing.assert_allclose(reservoir.norms(inputs, omega), np.linalg.norm(states, axis=2))
    weights = np.random.default_rng(0).normal(size=(states.shape[1], 6, 11))
    sums = reservoir.weighted_sum(weights, inputs, omega)
    np.testing.assert_allclose(sums, np.einsum("tkn,stn->sk", weights, states), atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_states_depend_on_neither_the_batch_nor_the_threads(kind, monkeypatch):
    reservoir, inputs = kind.random(11, 0.3, 2), signals(count=300)
    inputs[::7] *= 1e13  # neighbours that send the sine down its other branches
    alone = [reservoir.states(signal[None])[0] for signal in inputs]
    for threads in (1, 3):
        monkeypatch.setattr("rescore.support.threads.thread_count", lambda n=threads: n)
        assert np.array_equal(reservoir.states(inputs), alone)


def test_every_draw_has_the_papers_radius_even_if_the_first_has_no_cycle():
    for seed in range(60):
        esn = EchoStateNetwork.random(3, 0.3, seed)
        assert spectral_radius(esn.w_res) == pytest.approx(0.9999 * 0.7)
        assert np.array_equal(esn.w_res, EchoStateNetwork.random(3, 0.3, seed).w_res)


def test_a_draw_has_the_papers_weights():
    esn = EchoStateNetwork.random(100, 0.5, 0, distribution="uniform")
    assert np.all(esn.w_in == 0.5) and esn.w_res.min() == 0
    assert np.mean(esn.w_res != 0) == pytest.approx(0.2, abs=0.02)
    assert set(EchoStateNetwork.random(20, 0.5, 0, channels=2).w_in.ravel()) == {-0.5, 0.5}
    tdr = TimeDelayReservoir.random(100, 0.5, 0)
    assert tdr.mask.shape == (99,) and set(tdr.mask) == {-1, 1} and tdr.beta == 0.9999 * 0.5


def test_a_ring_feeds_each_node_from_the_one_before():
    esn = EchoStateNetwork.random(20, 2, topology="ring", radius=0.7)
    assert np.array_equal(esn.w_res @ np.arange(20), 0.7 * np.roll(np.arange(20), 1))
    assert set(esn.w_in.ravel()) == {-2, 2}


def test_a_uniform_mask_fills_its_range():
    mask = TimeDelayReservoir.random(2001, mask="uniform").mask
    np.testing.assert_allclose(np.quantile(mask, [0, 0.25, 0.5, 1]), [-1, -0.5, 0, 1], atol=0.06)


@pytest.mark.parametrize("nodes", [4, 16, 128])
def test_a_maximum_length_mask_is_unlike_each_of_its_shifts(nodes):
    masks = TimeDelayReservoir.random(nodes, channels=2, mask="mls").mask.T
    for mask in masks:
        correlations = [mask @ np.roll(mask, shift) for shift in range(nodes - 1)]
        assert correlations == [nodes - 1] + [-1] * (nodes - 2)
    assert masks[0] @ masks[1] == -1


class Halved(EchoStateNetwork):
    def step(self, state, inputs):
        return super().step(state, inputs) / 2


class Halving:
    def step(self, state, inputs):
        return np.sin(inputs * self.w_in + state @ self.w_res.T) / 2


class Mixed(Halving, EchoStateNetwork):
    pass


class Renamed(EchoStateNetwork):
    pass


@pytest.mark.parametrize("kind", [Halved, Mixed])
def test_a_subclass_is_driven_by_its_own_step(kind):
    esn, inputs = kind.random(7), signals()
    state, expected = np.zeros((len(inputs), 7)), []
    for sample in inputs.swapaxes(0, 1):
        expected.append(state := np.sin(sample * esn.w_in + state @ esn.w_res.T) / 2)
    np.testing.assert_allclose(esn.states(inputs).swapaxes(0, 1), expected, atol=1e-12)
    np.testing.assert_allclose(esn.norms(inputs).T, np.linalg.norm(expected, axis=2))
    np.testing.assert_allclose(list(esn.stream(inputs))[-1].T, state, atol=1e-12)
    sums = esn.weighted_sum(np.ones((9, 1, 7)), inputs)
    np.testing.assert_allclose(sums[:, 0], np.sum(expected, axis=(0, 2)), atol=1e-12)


def test_bounds_are_claimed_only_for_the_papers_equations():
    esn, tdr = EchoStateNetwork.random, TimeDelayReservoir.random
    held = [esn(5), esn(5, 2, radius=0.5, topology="ring"), Renamed.random(5), tdr(5, mask="mls")]
    assert all(reservoir.has_bounds for reservoir in held)
    others = [esn(5, leak=0.5), Halved.random(5), Mixed.random(5), tdr(5, beta=-0.5)]
    assert not any(reservoir.has_bounds for reservoir in others)


@pytest.mark.parametrize("kind", KINDS)
def test_no_signals_give_no_rows(kind):
    reservoir, none = kind.random(5), np.zeros((0, 4))
    assert reservoir.states(none).shape == (0, 4, 5) and reservoir.norms(none).shape == (0, 4)
    assert reservoir.weighted_sum(np.ones((4, 2, 5)), none).shape == (0, 2)
