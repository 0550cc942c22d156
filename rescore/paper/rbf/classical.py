"""The classical RBF system, which places Gaussian kernels by k-means and solves for weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rescore.paper.rbf.gaussians import (
    cluster_each_class,
    gaussians,
    nearest_own_cluster,
    squared_distances,
    with_near_misses,
)


@dataclass(frozen=True)
class ClassicalRbf:
    """Scores each class by a weighted sum of its own Gaussian kernels and its near misses'."""

    centres: np.ndarray  # (kernels, pixels)
    owners: np.ndarray  # the class that each kernel was made from
    variances: np.ndarray
    weights: np.ndarray  # (kernels, classes), with zeros where a recogniser does not use a kernel
    biases: np.ndarray

    @classmethod
    def fit(
        cls, images: np.ndarray, classes: np.ndarray, kernel_counts: ArrayLike, seed: int
    ) -> Self:
        """Train on (images, pixels), with ``kernel_counts[k]`` kernels for class k."""
        clusters, owners = cluster_each_class(images, classes, np.asarray(kernel_counts), seed)
        centres = np.array([cluster.mean(axis=0) for cluster in clusters])
        variances = _variances(clusters)
        nearest = nearest_own_cluster(squared_distances(images, centres), classes, owners)
        responses = gaussians(images, centres, variances)

        count = classes.max() + 1
        weights, biases = np.zeros((len(centres), count)), np.zeros(count)
        for target in range(count):
            own = np.flatnonzero(owners == target)
            own_weights, own_bias = _least_squares(responses[:, own], classes == target)
            accepted = responses[:, own] @ own_weights + own_bias > 0
            used = with_near_misses(own, accepted, nearest)
            weights[used, target], biases[target] = _least_squares(
                responses[:, used], classes == target
            )
        return cls(centres, owners, variances, weights, biases)

    def scores(self, images: np.ndarray) -> np.ndarray:
        """Return each image's score for each class, as (images, classes). Above 0 means a match."""
        return gaussians(images, self.centres, self.variances) @ self.weights + self.biases


def _variances(clusters: list[np.ndarray]) -> np.ndarray:
    """Return the variance of each cluster's kernel: the mean squared distance to its centre.

    Many clusters hold one image and would get a variance of zero. So no variance is allowed to fall
    below the median of the positive ones.
    """
    # Subtracting one member makes the variance of identical images exactly zero.
    variances = np.array([(cluster - cluster[0]).var(axis=0).sum() for cluster in clusters])
    return np.maximum(variances, np.median(variances[variances > 0]) if variances.any() else 1.0)


def _least_squares(responses: np.ndarray, is_target: np.ndarray) -> tuple[np.ndarray, float]:
    design = np.column_stack([responses, np.ones(len(responses))])
    solution = np.linalg.lstsq(design, np.where(is_target, 1.0, -1.0))[0]
    return solution[:-1], solution[-1]
