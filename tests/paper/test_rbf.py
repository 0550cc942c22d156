"""The three classical systems, on problems whose answer is known."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from rescore.paper.rbf.classical import ClassicalRbf
from rescore.paper.rbf.gaussians import (
    cluster_each_class,
    gaussians,
    nearest_own_cluster,
    with_near_misses,
)
from rescore.paper.rbf.original import Cluster, OriginalSystem
from rescore.paper.rbf.support_vector import SupportVectorRbf

SYSTEMS = {
    "support vector": lambda images, classes: SupportVectorRbf.fit(images, classes, variance=10),
    "classical": lambda images, classes: ClassicalRbf.fit(images, classes, [20] * 4, seed=0),
    "original": lambda images, classes: OriginalSystem.fit(images, classes, seed=0, rank=5),
}


def blobs(*specs):
    """Images and classes from (centre, deviation, count, class) per blob."""
    rng = np.random.default_rng(0)
    images = [
        rng.normal(centre, spread, (count, len(centre))) for centre, spread, count, _ in specs
    ]
    return np.vstack(images), np.concatenate([np.full(count, k) for _, _, count, k in specs])


@pytest.fixture(scope="module")
def digits():
    images, classes = load_digits(n_class=4, return_X_y=True)
    return images / 8 - 1, classes


@pytest.mark.parametrize("fit", SYSTEMS.values(), ids=SYSTEMS)
def test_each_system_reads_unseen_digits_and_repeats_itself(fit, digits):
    images, classes = digits
    scores, again = (fit(images[::2], classes[::2]).scores(images[1::2]) for _ in range(2))
    assert scores.shape == (len(images) // 2, 4)
    assert np.mean(scores.argmax(axis=1) == classes[1::2]) > 0.97
    np.testing.assert_allclose(scores, again, atol=1e-9)


@pytest.mark.parametrize("fit", SYSTEMS.values(), ids=SYSTEMS)
def test_classes_of_one_repeated_image_are_told_apart(fit):
    images, classes = np.repeat(2 * np.eye(4) - 1, 10, axis=0), np.repeat(np.arange(4), 10)
    assert (fit(images, classes).scores(images).argmax(axis=1) == classes).all()


def test_gaussians_take_a_variance_per_centre():
    values = gaussians(np.array([[3.0, 4.0]]), np.array([[0.0, 0.0], [3.0, 2.0]]), np.array([5, 1]))
    np.testing.assert_allclose(values, np.exp([[-2.5, -2.0]]))


def test_a_class_gets_at_least_one_cluster_and_no_more_than_it_has_distinct_images():
    images = np.array([[0.0], [0.0], [1.0], [5.0], [6.0]])
    clusters, owners = cluster_each_class(images, np.array([0, 0, 0, 1, 1]), np.array([9, 0]), 0)
    assert owners.tolist() == [0, 0, 1]
    assert sorted(cluster.ravel().tolist() for cluster in clusters) == [[0, 0], [1], [5, 6]]


def test_support_vector_scores_match_libsvms_own_kernel(digits):
    images, classes = digits
    system = SupportVectorRbf.fit(images, classes, variance=10, penalty=3)
    machine = SVC(C=3, gamma=1 / 20).fit(images, classes == 2)
    expected = machine.decision_function(images)
    np.testing.assert_allclose(system.scores(images)[:, 2], expected, atol=5e-3)


def test_support_vectors_are_the_images_that_face_another_class():
    images, classes = np.arange(9.0)[:, None], np.repeat([0, 1, 2], 3)
    system = SupportVectorRbf.fit(images, classes, variance=50, penalty=1e6)
    assert system.centres.ravel().tolist() == [2, 3, 5, 6]
    assert system.per_recogniser.tolist() == [2, 4, 2]
    assert system.distinct_per_class.tolist() == [1, 2, 1]


def test_a_false_positive_brings_the_nearest_cluster_of_its_true_class():
    owners, classes = np.array([0, 1, 1, 2, 2]), np.array([0, 1, 2])
    distances = np.array([[1, 0, 0, 0, 0], [0, 3, 2, 1, 1], [0, 0, 0, 1, 2]])
    nearest = nearest_own_cluster(distances, classes, owners)
    assert nearest.tolist() == [0, 2, 3]
    assert with_near_misses(np.array([0]), np.array([True, True, False]), nearest).tolist() == [
        0,
        2,
    ]


def test_classical_kernels_have_their_clusters_variance_but_at_least_the_median():
    images = np.array([[-1.0], [1.0], [97.0], [103.0], [200.0]])
    system = ClassicalRbf.fit(images, np.array([0, 0, 0, 0, 1]), [2, 1], seed=0)
    order = system.centres.ravel().argsort()
    np.testing.assert_allclose(system.centres[order].ravel(), [0, 100, 200])
    np.testing.assert_allclose(system.variances[order], [5, 9, 5])


def test_classical_recogniser_gains_only_the_kernel_of_its_false_positives():
    # Class 1 has one blob in the middle of class 0, and one far away.
    images, classes = blobs(((0, 0), 1, 200, 0), ((0, 0), 0.02, 40, 1), ((20, 0), 0.02, 200, 1))
    system = ClassicalRbf.fit(images, classes, [1, 2], seed=0)
    foreign = (system.owners == 1) & (system.weights[:, 0] != 0)
    np.testing.assert_allclose(system.centres[foreign], [[0, 0]], atol=0.02)
    spots = np.array([[0.0, 0.0], [0.5, 0.0], [20.0, 0.0]])
    assert (system.scores(spots)[:, 0] > 0).tolist() == [False, True, False]


def test_a_cluster_measures_within_its_subspace_and_to_it():
    images = np.array([[2.0, 0, 0], [-2, 0, 0], [2, 0, 0], [-2, 0, 0]]) + 7
    distances = Cluster.fit(images, rank=1).distances(np.array([[13.0, 10, 11]]))
    np.testing.assert_allclose(distances, [[3, 5]])


def test_original_recogniser_gains_only_the_near_miss_cluster():
    # Class 0 is two blobs. Class 1 is as far from their centre as they are, and class 2 is not.
    spots = [((1, 0), 100, 0), ((-1, 0), 100, 0), ((0, 1), 20, 1), ((9, 9), 50, 2)]
    images, classes = blobs(*((centre, 0.05, count, k) for centre, count, k in spots))
    system = OriginalSystem.fit(images, classes, 0, clusters_per_class=1, rank=0, decay=0.1)
    assert system.connections[0].tolist() == [0, 1]
    assert (system.scores(images).argmax(axis=1) == classes).all()
