import literal
import numpy as np
import pytest
from own import Ring

from rescore import EchoStateNetwork, InputError, Reservoir, TimeDelayReservoir
from rescore.kernels import packing
from rescore.kernels.interface import DENSE, SPARSE, WINDOWED
from rescore.reservoirs.compiled import LIPSCHITZ
from rescore.reservoirs.identity import Identity

KINDS = [EchoStateNetwork, TimeDelayReservoir]


def sequence(steps=150, channels=1):
    return np.random.default_rng(0).normal(size=(steps, channels))


class Halved(EchoStateNetwork):
    def step(self, state, inputs):
        return super().step(state, inputs) / 2


class Averaging(TimeDelayReservoir):
    def step(self, state, inputs):
        return self.beta * state + inputs


class InPlace(Reservoir):
    nodes = 3

    def step(self, state, inputs):
        inputs *= [0.5]
        state *= 0.9
        state += inputs
        return state


RESERVOIRS = {
    "esn": EchoStateNetwork.random(40, bias=0.3, leak=0.6, channels=2),
    "tdr": TimeDelayReservoir.random(20, channels=2),
    "logistic tdr": TimeDelayReservoir.random(5, activation="logistic"),
    "identity": Identity(2),
    "own": Ring(),
    "own, in place": InPlace(),
    "esn with its own step": Halved.random(7, bias=0.2),
    "tdr with its own step": Averaging.random(4),
}


@pytest.mark.parametrize("reservoir", RESERVOIRS.values(), ids=RESERVOIRS)
def test_pieces_give_exactly_the_states_of_the_whole(reservoir):
    inputs = sequence(channels=reservoir.channels)
    whole, last = reservoir.run(inputs)
    final, pieces = None, []
    for piece in np.split(inputs, [0, 1, 2, 2, 9, 140]):
        states, final = reservoir.run(piece, initial=final)
        pieces.append(states)
    assert np.array_equal(np.vstack(pieces), whole) and np.array_equal(final, last)
    np.testing.assert_allclose(reservoir.states([inputs, -inputs])[0], whole, rtol=0, atol=1e-13)


@pytest.mark.parametrize("reservoir", RESERVOIRS.values(), ids=RESERVOIRS)
def test_a_run_neither_changes_nor_shares_its_arguments(reservoir):
    inputs = sequence(5, reservoir.channels)
    initial = reservoir.run(inputs)[1]
    inputs.flags.writeable = initial.flags.writeable = False
    states, final = reservoir.run(inputs, initial)
    assert not any(np.shares_memory(final, other) for other in (states, inputs, initial))
    assert not np.shares_memory(states, inputs)
    assert np.array_equal(reservoir.run(inputs, initial.tolist())[0], states)


@pytest.mark.parametrize("steps", [0, 5, 70])
@pytest.mark.parametrize("reservoir", RESERVOIRS.values(), ids=RESERVOIRS)
def test_a_free_run_equals_single_steps_with_clipped_outputs_in_place_of_nan(reservoir, steps):
    rng, channels = np.random.default_rng(0), reservoir.channels
    starts = [reservoir.run(sequence(length, channels)) for length in (4, 9)]
    weights = rng.normal(0, 0.3, (2, 1 + reservoir.nodes, 3))
    inputs = rng.choice([np.nan, np.nan, 0.5, -1], (2, steps, channels))
    sources, low, high = (
        np.array([2, 0][:channels]),
        np.array([-0.2, -9, -9]),
        np.array([9, 9, 0.1]),
    )
    initial = np.array([final for _, final in starts])
    outputs = reservoir.free_run(initial, weights, inputs, sources, low, high)
    for (states, final), own, samples, found in zip(starts, weights, inputs, outputs, strict=True):
        expected = [np.clip(own[0] + states[-1] @ own[1:], low, high)]
        for sample in samples:
            fed = np.where(np.isnan(sample), expected[-1][sources], sample)
            states, final = reservoir.run([fed], final)
            expected.append(np.clip(own[0] + states[-1] @ own[1:], low, high))
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)
    assert np.array_equal(initial, [final for _, final in starts])


def test_a_free_run_refuses_inputs_with_other_channels():
    arguments = np.zeros((1, 4)), np.ones((1, 5, 1)), np.ones((1, 9, 2)), np.zeros(1, int), -1, 1
    with pytest.raises(InputError, match="do not fit"):
        EchoStateNetwork.random(4).free_run(*arguments)


def test_the_final_of_a_delay_reservoir_ends_in_its_last_sample():
    states, final = RESERVOIRS["tdr"].run(sequence(9, 2))
    assert final.tolist() == [*states[-1], *sequence(9, 2)[-1]]


@pytest.mark.parametrize("seed", range(24))
def test_any_options_follow_the_equations_and_match_a_batch_to_the_last_bit(seed):
    rng = np.random.default_rng(seed)
    nodes = [1, 2, 3, 15, 16, 17, 33, 70][seed % 8]
    options = {"activation": rng.choice(list(LIPSCHITZ)), "channels": rng.choice([1, 3])}
    esn = EchoStateNetwork.random(
        nodes,
        density=rng.choice([0.1, 0.3, 1]),
        leak=rng.choice([0.3, 1]),
        bias=rng.choice([0, 0.5]),
        input_weights=rng.choice(["constant", "uniform"]),
        **options,
    )
    tdr = TimeDelayReservoir.random(nodes, mask="uniform", **options)
    inputs = 3 * sequence(70, options["channels"])
    for reservoir, expected in [
        (esn, literal.esn_states(esn, inputs[:9])),
        (tdr, literal.tdr_states(tdr, inputs[:9])[:: len(tdr.mask)]),
    ]:
        states, _ = reservoir.run(inputs)
        np.testing.assert_allclose(states[:9], expected, rtol=0, atol=1e-12)
        assert np.array_equal(states, reservoir.states([inputs] * 5)[4])


@pytest.mark.parametrize("layout", [DENSE, SPARSE, WINDOWED])
@pytest.mark.parametrize("nodes, density", [(1, 1), (16, 0), (37, 0.02), (37, 1), (300, 0.2)])
def test_every_layout_of_the_weights_gives_the_same_states(layout, nodes, density, monkeypatch):
    rng = np.random.default_rng(0)
    links = rng.normal(size=(nodes, nodes)) * (rng.random((nodes, nodes)) < density)
    esn = EchoStateNetwork(rng.normal(size=nodes), links, "tanh")
    expected = esn.states([sequence(5)])[0]
    packed = packing.packed(packing.Links.of(links), layout)
    monkeypatch.setattr("rescore.reservoirs.esn.packed_for", lambda *_: packed)
    assert np.array_equal(esn.run(sequence(5))[0], expected)


def test_zeros_are_left_out_only_if_they_are_many():
    assert packing.packed_for(np.eye(200)).layout in (SPARSE, WINDOWED)
    assert packing.packed_for(np.ones((200, 200))).layout == DENSE


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("omega", [None, range(1000)])
def test_a_few_long_signals_get_the_states_that_they_get_in_a_large_batch(kind, omega):
    reservoir, signals = kind.random(9), sequence(6 * 1001).reshape(6, -1)
    expected = reservoir.states(signals, omega)[:2]
    assert np.array_equal(reservoir.states(signals[:2], omega), expected)


def test_weights_that_were_changed_in_place_are_used_by_the_next_run():
    esn = EchoStateNetwork.random(6, bias=0.1)
    esn.run(sequence())
    esn.w_res *= 0.5
    esn.bias[0] = 1
    np.testing.assert_allclose(esn.run(sequence())[0], literal.esn_states(esn, sequence()))


@pytest.mark.parametrize("reservoir", RESERVOIRS.values(), ids=RESERVOIRS)
@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda inputs, final: (inputs[None], final), "one sequence of the shape"),
        (lambda inputs, final: (np.tile(inputs, 3), final), "one sequence of the shape"),
        (lambda inputs, final: (1.0, final), "one sequence of the shape"),
        (lambda inputs, final: (inputs * np.nan, final), "`inputs` holds NaN"),
        (lambda inputs, final: (inputs * 1j, final), "`inputs` holds complex"),
        (lambda inputs, final: (inputs, final[1:]), "`initial` must have the shape"),
        (lambda inputs, final: (inputs, final * np.nan), "`initial` holds NaN"),
        (lambda inputs, final: (inputs, final * 1j), "`initial` holds complex"),
    ],
)
def test_bad_arguments_are_named(reservoir, spoil, message):
    inputs = sequence(4, reservoir.channels)
    with pytest.raises(InputError, match=message):
        reservoir.run(*spoil(inputs, reservoir.run(inputs)[1]))


def test_a_run_that_cannot_fit_in_memory_is_refused():
    with pytest.raises(InputError, match=r"8,000\.0 GB.*in pieces"):
        TimeDelayReservoir.random(10**6).run(np.zeros(10**6))
