"""Gaussian RBF recognisers trained the classical way: k-means, then least squares."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rescore.baselines.gaussians import cluster_each_class, gaussians, squared_distances
from rescore.baselines.near_misses import nearest_own_cluster, with_near_misses


@dataclass(frozen=True)
class ClassicalRbf:
    """One recogniser per class, on that class's kernels and those its false positives lie near."""

    centres: np.ndarray
    owners: np.ndarray  # the class of each centre
    variances: np.ndarray
    weights: np.ndarray  # (centres, classes), zero where a recogniser does not use a kernel
    biases: np.ndarray

    @classmethod
    def fit(
        cls, images: np.ndarray, classes: np.ndarray, kernel_counts: ArrayLike, seed: int
    ) -> Self:
        """From (images, features), their classes numbered from 0, and the kernels per class."""
        clusters, owners = cluster_each_class(images, classes, np.asarray(kernel_counts), seed)
        centres = np.array([cluster.mean(axis=0) for cluster in clusters])
        variances = _variances(clusters)
        nearest = nearest_own_cluster(squared_distances(images, centres), classes, owners)
        responses = gaussians(images, centres, variances)

        count = classes.max() + 1
        weights, biases = np.zeros((len(centres), count)), np.zeros(count)
        for target in range(count):
            own = np.flatnonzero(owners == target)
            first, bias = _least_squares(responses[:, own], classes == target)
            used = with_near_misses(own, responses[:, own] @ first + bias > 0, nearest)
            weights[used, target], biases[target] = _least_squares(
                responses[:, used], classes == target
            )
        return cls(centres, owners, variances, weights, biases)

    def scores(self, images: np.ndarray) -> np.ndarray:
        """(images, classes): each recogniser's output, positive where it accepts the image."""
        return gaussians(images, self.centres, self.variances) @ self.weights + self.biases


def _variances(clusters: list[np.ndarray]) -> np.ndarray:
    """Mean squared distances to the centre, at least their median: many clusters hold one image."""
    variances = np.array([(cluster - cluster[0]).var(axis=0).sum() for cluster in clusters])
    return np.maximum(variances, np.median(variances[variances > 0]) if variances.any() else 1.0)


def _least_squares(responses: np.ndarray, is_target: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights and bias that come closest to +1 on the target class and -1 elsewhere."""
    design = np.column_stack([responses, np.ones(len(responses))])
    solution = np.linalg.lstsq(design, np.where(is_target, 1.0, -1.0))[0]
    return solution[:-1], solution[-1]
