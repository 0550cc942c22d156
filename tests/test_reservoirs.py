import literal
import numpy as np
import pytest

from rescore import EchoStateNetwork, InputError, TimeDelayReservoir
from rescore.reservoirs.activations import LIPSCHITZ
from rescore.reservoirs.esn import spectral_radius

KINDS = [EchoStateNetwork, TimeDelayReservoir]


def signals(count=35, steps=9, channels=1):
    return np.random.default_rng(0).normal(size=(count, steps, channels))


@pytest.mark.parametrize("activation", LIPSCHITZ)
@pytest.mark.parametrize(
    "nodes, channels, density", [(1, 1, 1), (7, 3, 1), (18, 1, 0.2), (9, 2, 0.3)]
)
def test_esn_follows_equation_1(activation, nodes, channels, density):
    options = {"activation": activation, "channels": channels, "density": density}
    esn, inputs = EchoStateNetwork.random(nodes, 0.4, 1, **options), 3 * signals(channels=channels)
    expected = [literal.esn_states(esn, signal) for signal in inputs]
    np.testing.assert_allclose(esn.states(inputs), expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("activation", LIPSCHITZ)
@pytest.mark.parametrize("nodes, channels", [(1, 1), (2, 1), (3, 2), (12, 1), (7, 3)])
def test_tdr_follows_equation_2(activation, nodes, channels):
    tdr = TimeDelayReservoir.random(nodes, 0.4, 1, activation=activation, channels=channels)
    inputs = 3 * signals(channels=channels)
    expected = [literal.tdr_states(tdr, signal)[:: len(tdr.mask)] for signal in inputs]
    np.testing.assert_allclose(tdr.states(inputs), expected, rtol=0, atol=1e-10)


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
        monkeypatch.setattr("rescore.threads.thread_count", lambda n=threads: n)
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


def test_states_that_cannot_fit_are_refused_with_their_size():
    with pytest.raises(InputError, match=r"80,000\.0 GB"):
        TimeDelayReservoir.random(10**6).states(np.zeros((10**4, 1000)))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda esn: esn.states([1.0, 2.0]), "shape"),
        (lambda esn: esn.states(np.ones((2, 3, 2))), "shape"),
        (lambda esn: esn.states([[1.0], [1.0, 2.0]]), "one length"),
        (lambda esn: esn.norms([[np.nan]]), "NaN"),
        (lambda esn: esn.norms([[1.0, 2.0]], omega=[1, 0]), "omega"),
        (lambda esn: esn.norms([[1.0, 2.0]], omega=[2]), "omega"),
        (lambda _: EchoStateNetwork([1, 1], [[0]]), "w_res"),
        (lambda _: EchoStateNetwork([1], [[0]], "relu"), "activation"),
        (lambda _: EchoStateNetwork.random(0), "nodes"),
        (lambda _: TimeDelayReservoir(4, 0.5, 0.5, [1, -1]), "mask"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call(EchoStateNetwork.random(4))
