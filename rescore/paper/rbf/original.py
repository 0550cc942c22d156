"""The "original" RBF system, which feeds an image's distances to clusters into perceptrons.

Its source only outlines it, so this is a reconstruction. docs/rbf-systems.md lists our choices.
"""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from rescore.paper.rbf.gaussians import cluster_each_class, nearest_own_cluster, with_near_misses

# Keeps a direction in which a cluster hardly varies from swamping its Mahalanobis distance.
_LEAST_VARIANCE = 1e-3
_ITERATIONS = 200


@dataclass(frozen=True)
class Cluster:
    """A cluster of images, described by the few directions in which it varies most."""

    centre: np.ndarray
    axes: np.ndarray  # a row for each direction
    variances: np.ndarray

    @classmethod
    def fit(cls, images: np.ndarray, rank: int) -> Self:
        """Describe an (images, pixels) array by its mean and at most ``rank`` directions."""
        centre = images.mean(axis=0)
        _, values, axes = np.linalg.svd(images - centre, full_matrices=False)
        # If every direction were kept, a member's distance to the subspace would be mere rounding.
        rank = min(rank, len(axes) - 1)
        variances = np.maximum(values[:rank] ** 2 / len(images), _LEAST_VARIANCE)
        return cls(centre, axes[:rank], variances)

    def distances(self, images: np.ndarray) -> np.ndarray:
        """Return two distances from each image to the cluster, as an (images, 2) array.

        The first is the Mahalanobis distance within the subspace that the axes span. The second is
        the Euclidean distance to that subspace.
        """
        offsets = images - self.centre
        along = np.square(offsets @ self.axes.T)
        across = np.einsum("sf,sf->s", offsets, offsets) - along.sum(axis=1)
        return np.sqrt(np.column_stack([along @ (1 / self.variances), np.maximum(across, 0)]))


@dataclass(frozen=True)
class OriginalSystem:
    """A classifier that scores each class by a perceptron of its own, with one hidden layer.

    A perceptron reads an image's distances to the clusters of its own class, and to those clusters
    of other classes whose images it would otherwise accept by mistake.
    """

    clusters: list[Cluster]
    owners: np.ndarray  # the class of each cluster
    connections: list[np.ndarray]  # for each class, the clusters that its perceptron reads
    perceptrons: list[Pipeline]

    @classmethod
    def fit(
        cls,
        images: np.ndarray,
        classes: np.ndarray,
        seed: int,
        *,
        clusters_per_class: int = 2,
        rank: int = 20,
        hidden_units: int = 24,
        decay: float = 1.0,
    ) -> Self:
        """Train on an (images, pixels) array, whose classes are numbered from 0.

        ``rank`` is the number of directions kept for each cluster, and ``decay`` is the penalty on
        the perceptrons' weights. ``benchmarks/choose_original.py`` chose the defaults for USPS.
        """
        counts = np.full(classes.max() + 1, clusters_per_class)
        members, owners = cluster_each_class(images, classes, counts, seed)
        clusters = [Cluster.fit(cluster, rank) for cluster in members]
        distances = _distances(clusters, images)
        nearest = nearest_own_cluster(distances[:, :, 1], classes, owners)

        def trained(used: np.ndarray, target: int) -> Pipeline:
            network = MLPClassifier(
                hidden_units,
                "tanh",
                solver="lbfgs",
                alpha=decay,
                max_iter=_ITERATIONS,
                random_state=seed,
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                perceptron = make_pipeline(StandardScaler(), network)
                return perceptron.fit(_inputs(distances, used), classes == target)

        connections, perceptrons = [], []
        for target in range(len(counts)):
            own = np.flatnonzero(owners == target)
            accepted = trained(own, target).predict(_inputs(distances, own))
            connections.append(with_near_misses(own, accepted, nearest))
            perceptrons.append(trained(connections[-1], target))
        return cls(clusters, owners, connections, perceptrons)

    def scores(self, images: np.ndarray) -> np.ndarray:
        """Return each image's score for each class, as (images, classes). Over 0.5 is a match."""
        distances = _distances(self.clusters, images)
        outputs = [
            perceptron.predict_proba(_inputs(distances, used))[:, 1]
            for perceptron, used in zip(self.perceptrons, self.connections, strict=True)
        ]
        return np.column_stack(outputs)


def _distances(clusters: list[Cluster], images: np.ndarray) -> np.ndarray:
    return np.stack([cluster.distances(images) for cluster in clusters], axis=1)


def _inputs(distances: np.ndarray, used: np.ndarray) -> np.ndarray:
    return distances[:, used].reshape(len(distances), -1)
