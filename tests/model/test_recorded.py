"""A device's states are classified by whichever features and readout suit them."""

import numpy as np
import pytest
from scipy.signal import lfilter

from rescore import ReservoirClassifier


def electrodes(rng):
    """The class is the node that responds, so the norm over the nodes tells nothing."""
    y, X = np.arange(160) % 4, rng.normal(0, 0.05, (160, 30, 4))
    X[np.arange(160), :, y] += 1
    return X, y


def pulses(rng):
    """One node with a large offset and a fading memory of four pulses."""
    y = np.arange(320) % 16
    played = np.repeat((y[:, None] >> np.arange(4)) & 1, 10, axis=1)
    return (100 + lfilter([1], [1, -0.9], played) + rng.normal(0, 0.05, played.shape))[..., None], y


def any_phase(rng):
    """The class is a frequency, which no linear function of the states tells."""
    y = np.arange(160) % 2
    angles = np.arange(60) * (0.3 + 0.4 * y[:, None]) + rng.uniform(0, 7, (160, 1))
    return np.sin(angles)[..., None] + rng.normal(0, 0.05, (160, 60, 1)), y


def two_units(rng):
    """The volts are noise, and the class is the strength of a few nanoamperes."""
    y, X = np.arange(160) % 2, rng.normal(size=(160, 40, 2))
    X[..., 1] *= 1e-9 * (1 + 3 * y[:, None])
    return X, y


def levels(rng):
    """The classes are four levels of one node, of which regression picks only the outer two."""
    y, X = np.arange(240) % 4, rng.normal(size=(240, 20, 3))
    X[:, 8:12, 2] += 3 * y[:, None]
    return X, y


@pytest.mark.parametrize("device", [electrodes, levels, pulses, any_phase, two_units])
def test_the_default_finds_where_the_class_is(device, tmp_path):
    X, y = device(np.random.default_rng(0))
    model = ReservoirClassifier(reservoir="recorded").fit(X[:-64], y[:-64])
    assert model.score(X[-64:], y[-64:]) > 0.95
    model.save(tmp_path / "model")
    loaded = ReservoirClassifier.load(tmp_path / "model")
    assert (loaded.choice_, loaded.features) == (model.choice_, "auto")


@pytest.mark.parametrize(("before", "after"), [(1, 1.1), ([1, 1e3, 1, 1], [1.1, 1e-9, 3, 1e4])])
@pytest.mark.parametrize("features", ["norms", "states"])
def test_neither_gain_nor_units_change_a_score(features, before, after):
    X, y = electrodes(np.random.default_rng(0))
    model = ReservoirClassifier(reservoir="recorded", features=features, readout="subspace")
    X, gained = X * before, X * after
    expected = model.fit(X, y).decision_function(X)
    np.testing.assert_allclose(model.fit(gained, y).decision_function(gained), expected, atol=1e-8)


def test_ridge_is_the_ordinary_one_unless_the_states_are_named_too():
    X, y = pulses(np.random.default_rng(0))
    for features, readout in [("auto", "ordinary_ridge"), ("states", "time_ridge")]:
        model = ReservoirClassifier(reservoir="recorded", features=features, readout="ridge")
        assert model.fit(X, y).choice_["readout"] == readout
