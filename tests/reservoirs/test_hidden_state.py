"""A reservoir with hidden variables shows only what `observe` returns, wherever it is used."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import rescore
from rescore import EchoStateNetwork, InputError, Reservoir, TimeDelayReservoir

Ikeda = runpy.run_path(str(Path(__file__).parents[2] / "workflow/examples/ikeda.py"))["Ikeda"]
SIGNALS = np.random.default_rng(0).normal(size=(40, 12, 1))


class Probed(Reservoir):
    """A delay line of five samples, whose probes show twice the third and the fourth."""

    nodes, state_size = 2, 5

    def step(self, state, inputs):
        return np.hstack([inputs, state[:, :-1]])

    def observe(self, state):
        state *= 2
        return state[:, 2:4]


class Blind(Probed):
    def observe(self, state):
        return np.ones((len(state), 2))


def test_every_method_gives_the_observed_values():
    padded, probed = np.pad(2 * SIGNALS, [(0, 0), (3, 0), (0, 0)]), Probed()
    expected = np.concatenate([padded[:, 1:-2], padded[:, :-3]], axis=2)
    assert np.array_equal(probed.states(SIGNALS), expected)
    assert np.array_equal(list(probed.stream(SIGNALS)), expected.transpose(1, 2, 0))
    np.testing.assert_allclose(probed.norms(SIGNALS), np.linalg.norm(expected, axis=2))
    sums = probed.weighted_sum(np.ones((12, 1, 2)), SIGNALS)
    np.testing.assert_allclose(sums[:, 0], expected.sum(axis=(1, 2)))
    first, final = probed.run(SIGNALS[0, :7])
    assert final.tolist() == SIGNALS[0, 6:1:-1, 0].tolist()
    assert np.array_equal(np.vstack([first, probed.run(SIGNALS[0, 7:], final)[0]]), expected[0])


def test_a_saved_classifier_learns_nothing_from_hidden_values(tmp_path):
    labels = np.arange(40) % 2
    signals = SIGNALS + 5 * labels[:, None, None]
    for kind, accuracy in [(Probed, 1), (Blind, 0.5)]:
        model = rescore.ReservoirClassifier(reservoir=kind(), features="pooled")
        model.fit(signals, labels).save(tmp_path / "probed.model")
        loaded = rescore.ReservoirClassifier.load(tmp_path / "probed.model", reservoir=kind)
        assert np.mean(loaded.predict(signals) == labels) == accuracy


@pytest.mark.parametrize("kind", [EchoStateNetwork, TimeDelayReservoir])
def test_a_built_in_kind_can_be_given_another_detector(kind):
    class Intensity(kind):
        def observe(self, state):
            return super().observe(state) ** 2

    plain, squared = kind.random(6), Intensity.random(6)
    np.testing.assert_allclose(squared.states(SIGNALS), plain.states(SIGNALS) ** 2, atol=1e-14)
    np.testing.assert_allclose(squared.run(SIGNALS[0])[1], plain.run(SIGNALS[0])[1], atol=1e-14)
    assert not squared.has_bounds


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"observe": Reservoir.observe}, "must define `observe"),
        ({"observe": lambda self, state: state}, r"observe returned .* \(signals, nodes\)"),
        ({"observe": lambda self, state: state[:, :2] * np.nan}, "observe diverges at step 0"),
        ({"step": lambda self, state, inputs: state[:, :2]}, r"\(signals, state_size\)"),
        ({"state_size": 0}, "state_size"),
    ],
)
def test_a_mistake_in_the_class_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        type("Wrong", (Probed,), changes)().states(SIGNALS)


def test_a_memory_on_self_is_refused_but_scratch_space_and_noise_are_not():
    class Scratch(Reservoir):
        nodes = 1

        def __init__(self):
            self.rng, self.past = np.random.default_rng(0), []

        def step(self, state, inputs):
            self.past.append(inputs + self.rng.normal())
            return state / 2 + self.past[-1]

    class Unseeded(Scratch):
        def step(self, state, inputs):
            return inputs + np.random.default_rng().normal()

    class Delayed(Scratch):
        def step(self, state, inputs):
            return super().step(state, inputs) + self.past[max(len(self.past) - 9, 0)]

    used = Scratch()
    assert used.states(SIGNALS).shape == Unseeded().states(SIGNALS).shape == SIGNALS.shape
    assert len(used.past) == 12
    for call in (Delayed().states, lambda signals: Delayed().run(signals[0])):
        with pytest.raises(InputError, match=r"Delayed\.step keeps a memory"):
            call(SIGNALS)


def test_the_example_solves_the_ikeda_equation():
    nodes, inputs, ikeda = 3, [0.5, -1.0, 0.2, 0.9], Ikeda(3, 1.0, seed=0, channels=1)
    # One solution for each node's interval of time, the first nodes + 1 of which lie in the past.
    pieces = [lambda t: [0.0]] * (nodes + 1)
    for held in np.outer(inputs, ikeda.mask).ravel():

        def slope(t, x, delayed=pieces[-nodes - 1], held=held):
            return -x + 0.8 * np.sin(delayed(t)[0] + held + 0.6) ** 2

        pieces.append(solve_ivp(slope, (0, 2), pieces[-1](2), dense_output=True, rtol=1e-8).sol)
    expected = np.reshape([piece(2) for piece in pieces[nodes + 1 :]], (-1, nodes))
    np.testing.assert_allclose(ikeda.run(inputs)[0], expected, atol=2e-3)
