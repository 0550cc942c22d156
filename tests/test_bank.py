import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from waves import waves

from rescore.recipes import bank as recipe_module
from rescore.recipes.bank import BankRecipe
from rescore.reservoirs.bank import DIFFERENCE, SIGNAL, TAPS, RingBank

pytestmark = pytest.mark.filterwarnings("error")


def literal_summaries(bank, signal):
    steps = len(signal)

    def sample(view, time, channel):
        if view == DIFFERENCE:
            return signal[time, channel] - signal[time - 1, channel] if 0 < time < steps else 0.0
        return signal[time, channel] if 0 <= time < steps else 0.0

    states = np.zeros((steps, *bank.biases.shape))
    for ring, (delay, view) in enumerate(zip(bank.delays, bank.views, strict=True)):
        for t in range(steps):
            u = [sample(view, t + k * delay, c) for c in bank.channels[ring] for k in range(-3, 4)]
            for i in range(bank.biases.shape[1]):
                echo = states[t - delay, ring, i - 1] if t >= delay else 0.0
                total = bank.weights[ring, :, i] @ u + bank.biases[ring, i]
                states[t, ring, i] = min(max(total + bank.feedback[ring, i] * echo, 0), 1)
    return np.sqrt([(states > 0).mean(axis=0), states.mean(axis=0)]).ravel()


def drawn(steps, channels, rings=9):
    rng = np.random.default_rng(steps)
    signals = rng.normal(size=(20, steps, channels))
    return RingBank.random(rings, steps, channels, rng).calibrated(signals, rng), signals


def problem(**options):
    signals, labels = waves(**options)
    return signals, np.unique(labels, return_inverse=True)[1]


def accuracy(recipe, signals, classes):
    return np.mean(recipe.scores(signals).argmax(axis=1) == classes)


@pytest.mark.parametrize(("steps", "channels"), [(1, 1), (2, 3), (13, 2), (61, 1), (40, 5)])
def test_kernel_follows_the_equation(steps, channels):
    bank, signals = drawn(steps, channels)
    expected = [literal_summaries(bank, signal) for signal in signals[:2]]
    assert_allclose(bank.summaries(signals[:2]), expected, rtol=0, atol=1e-10)


def test_delays_run_from_one_step_to_the_whole_signal():
    bank, _ = drawn(601, 1, rings=192)
    assert bank.delays.min() == 1
    assert 570 < bank.delays.max() * (TAPS - 1) <= 600


def test_calibration_spreads_the_thresholds_over_the_examples():
    bank, signals = drawn(100, 1, rings=30)
    active = np.square(np.hsplit(bank.summaries(signals), 2)[0]).mean(axis=0)
    assert_allclose(np.quantile(active, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], atol=0.06)


@pytest.mark.parametrize("view", [SIGNAL, DIFFERENCE])
def test_only_the_difference_hides_the_level(view):
    bank, signals = drawn(50, 2)
    bank = replace(bank, views=np.full_like(bank.views, view))
    assert np.allclose(bank.summaries(signals + 3), bank.summaries(signals)) == (view == DIFFERENCE)


def test_taps_outside_the_signals_never_reach_the_kernel():
    bank, signals = drawn(20, 2)
    with pytest.raises(ValueError, match="invalid entry"):
        replace(bank, channels=bank.channels + 1).summaries(signals)


@pytest.mark.parametrize("channels", [1, 3, 300])
def test_learns_waves(channels):
    recipe = BankRecipe.fit(*problem(channels=channels), seed=0)
    assert accuracy(recipe, *problem(channels=channels, seed=1)) == 1


@pytest.mark.parametrize("steps", [1, 2, 30])
def test_learns_levels(steps):
    classes = np.arange(60) % 3
    signals = classes[:, None, None] + np.random.default_rng(0).normal(0, 0.05, (60, steps, 1))
    recipe = BankRecipe.fit(signals[:30], classes[:30], seed=0)
    assert accuracy(recipe, signals[30:], classes[30:]) == 1


def test_learns_from_one_example_of_each_class():
    assert accuracy(BankRecipe.fit(*problem(per_class=1), seed=0), *problem(seed=1)) == 1


def test_takes_gaps_and_unequal_lengths():
    signals, classes = problem(steps=60)
    signals[::2, 10:13] = np.nan
    ragged = [signal[:: 1 + index % 3] for index, signal in enumerate(signals)]
    assert accuracy(BankRecipe.fit(ragged, classes, seed=0), *problem(steps=45, seed=1)) == 1


@pytest.mark.parametrize("classes", [[0], [0, 0], [0, 1, 1, 1]])
@pytest.mark.parametrize("value", [0.0, 0.1, 1e9 + 0.1])
def test_constant_training_signals_give_the_class_shares(classes, value):
    recipe = BankRecipe.fit(np.full((len(classes), 9, 1), value), np.array(classes), seed=0)
    assert_allclose(recipe.scores(problem()[0]) - np.bincount(classes) / len(classes), 0, atol=1e-9)


@pytest.mark.parametrize(("unit", "offset"), [(1e9, 0), (1e-9, 0), (1, 1e9)])
def test_units_and_offsets_do_not_matter(unit, offset):
    signals, classes = problem()
    moved = unit * signals + offset
    expected = BankRecipe.fit(signals, classes, seed=0).scores(signals)
    assert_allclose(BankRecipe.fit(moved, classes, seed=0).scores(moved), expected, atol=1e-3)


def test_scores_depend_on_the_seed_but_not_on_the_batch():
    signals, classes = problem()
    first, again, other = (BankRecipe.fit(signals, classes, seed) for seed in (0, 0, 1))
    one_by_one = np.concatenate([again.scores([signal]) for signal in signals])
    assert_array_equal(first.scores(signals), one_by_one)
    assert not np.allclose(other.scores(signals), one_by_one)


def test_many_signals_are_streamed(monkeypatch):
    monkeypatch.setattr(recipe_module, "STREAMED_RINGS", 6)
    signals, classes = problem(per_class=10_000, steps=16)
    tracemalloc.start()
    recipe = BankRecipe.fit(signals, classes, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(signals) * recipe.bank.width * 8 / 3
    assert accuracy(recipe, *problem(steps=16, seed=1)) == 1
