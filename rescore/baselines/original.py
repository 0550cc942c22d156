"""A reconstruction of the excerpt's "original" system: distances to clusters, then perceptrons."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from rescore.baselines.gaussians import cluster_each_class
from rescore.baselines.near_misses import nearest_own_cluster, with_near_misses

# Keeps a direction in which a cluster hardly varies from swamping its Mahalanobis distance.
_LEAST_VARIANCE = 1e-3
_ITERATIONS = 200


@dataclass(frozen=True)
class Cluster:
    """A Gaussian within the subspace of its leading eigenvectors, the rows of ``axes``."""

    centre: np.ndarray
    axes: np.ndarray
    variances: np.ndarray

    @classmethod
    def fit(cls, images: np.ndarray, rank: int) -> Self:
        centre = images.mean(axis=0)
        _, values, axes = np.linalg.svd(images - centre, full_matrices=False)
        # With every direction kept, the second distance would be nothing but rounding.
        rank = min(rank, len(axes) - 1)
        variances = np.maximum(values[:rank] ** 2 / len(images), _LEAST_VARIANCE)
        return cls(centre, axes[:rank], variances)

    def distances(self, images: np.ndarray) -> np.ndarray:
        """(images, 2): the Mahalanobis distance within the subspace, and the Euclidean to it."""
        offsets = images - self.centre
        along = np.square(offsets @ self.axes.T)
        across = np.einsum("sf,sf->s", offsets, offsets) - along.sum(axis=1)
        return np.sqrt(np.column_stack([along @ (1 / self.variances), np.maximum(across, 0)]))


@dataclass(frozen=True)
class OriginalSystem:
    """One perceptron per class, on the distances to its own clusters and its near-miss ones."""

    clusters: list[Cluster]
    owners: np.ndarray  # the class of each cluster
    connections: list[np.ndarray]  # per class, the clusters that its perceptron reads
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
        """The default sizes are those that ``benchmarks/choose_original.py`` picks for USPS."""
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
        """(images, classes): each perceptron's output, above 0.5 where it accepts the image."""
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
