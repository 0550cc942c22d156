"""The image recipe and its parts."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from rescore.model.model import Model
from rescore.model.settings import Settings
from rescore.readouts import local_subspace
from rescore.readouts.local_subspace import LocalSubspaceReadout
from rescore.reservoirs.sweep import views
from rescore.support.errors import InputError

DIGITS, LABELS = load_digits(return_X_y=True)
DIGITS = DIGITS.reshape(-1, 8, 8)


def fitted(images, classes, seed=0):
    settings = Settings(image_shape=images.shape[1:3], random_state=seed)
    return Model.fit(settings, as_signals(images), np.asarray(classes), calibrate=False)


def as_signals(images):
    return images.reshape(len(images), images.shape[1] * images.shape[2], -1)


@pytest.mark.parametrize(
    "change",
    [lambda x: x, lambda x: x.mT, lambda x: 255 - 15 * x, lambda x: np.kron(x, np.ones((5, 3)))],
    ids=["upright", "transposed", "dark on white", "40 x 24"],
)
def test_reads_unseen_digits(change):
    images = change(DIGITS[:800])
    scores = fitted(images[::2], LABELS[:800:2]).scores(as_signals(images[1::2]))
    assert np.mean(scores.argmax(axis=1) == LABELS[1:800:2]) > 0.95


def test_scores_depend_on_the_seed_but_not_on_the_batch():
    signals = as_signals(DIGITS[100:200])
    first, again, other = (fitted(DIGITS[:100], LABELS[:100], seed) for seed in (0, 0, 1))
    scores = first.scores(signals)
    np.testing.assert_array_equal(again.scores(signals), scores)
    np.testing.assert_allclose(first.scores(list(signals[70:71])), scores[70:71], atol=1e-6)
    assert not np.allclose(other.scores(signals), scores)


@pytest.mark.parametrize("shape", [(1, 2, 1), (2, 2, 1), (9, 1, 2), (5, 12, 3), (28, 28, 1)])
def test_tells_apart_place_and_blank_from_one_example_each(shape):
    images = np.zeros((3, *shape))
    images[1, 0, 0, -1] = images[2, -1, -1, -1] = 1
    scores = fitted(images, [0, 1, 2]).scores(as_signals(images))
    assert scores.argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.filterwarnings("ignore:.*different label")
def test_nothing_but_blank_images_gives_a_tie():
    images = np.zeros((4, 3, 3))
    scores = fitted(images, [0, 0, 1, 1]).scores(as_signals(images))
    np.testing.assert_allclose(scores, scores[0, 0], equal_nan=False)


def test_a_signal_of_the_wrong_length_is_refused():
    with pytest.raises(InputError, match="56 pixels, but a signal has length 64"):
        Model.fit(Settings(image_shape=(8, 7)), as_signals(DIGITS[:20]), LABELS[:20])
    with pytest.raises(InputError, match="length 63"):
        fitted(DIGITS[:20], LABELS[:20]).scores(as_signals(DIGITS[:2])[:, 1:])


def test_only_the_normalised_view_ignores_a_shift():
    images = np.zeros((2, 16, 16, 1))
    images[0, :8, :8, 0] = images[1, 5:13, 7:15, 0] = DIGITS[3]
    plain, normalised = views(images, 16, 0.25, 0.6).swapaxes(0, 1)
    np.testing.assert_allclose(plain, images, atol=1e-9)
    np.testing.assert_allclose(normalised[0], normalised[1], atol=1e-6)


def test_a_local_subspace_passes_between_the_members():
    members = np.array([[-1.0, 0], [1, 0], [0, 3]])
    readout = LocalSubspaceReadout(np.zeros(2), np.eye(2), members, np.array([2, 3]))
    # The squared distances 1 and 4, plus 0.1 |w|^2.
    np.testing.assert_allclose(readout.scores(np.array([[0, 1.0]])), [[-1.05, -4.1]])


def test_a_large_class_is_thinned(monkeypatch):
    monkeypatch.setattr(local_subspace, "_MOST_MEMBERS", 3)
    classes = np.array([1, 0, 1, 1, 1, 1])
    readout = LocalSubspaceReadout.fit(
        1.0 * classes[:, None], classes, None, np.random.default_rng(0)
    )
    assert (readout.members.ravel() * np.sign(readout.axes[0])).tolist() == [-1, 1, 1, 1]
    assert readout.ends.tolist() == [1, 4]
