"""Distances, spherical Gaussians and k-means, which the three systems share."""

import numpy as np
from sklearn.cluster import KMeans


def squared_distances(images: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(images, centres), built in place: between all USPS training images it takes 425 MB."""
    distances = images @ (-2.0 * centres.T)
    distances += np.square(images).sum(axis=1)[:, None]
    distances += np.square(centres).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def gaussians(images: np.ndarray, centres: np.ndarray, variance: float | np.ndarray) -> np.ndarray:
    """``exp(-d^2 / (2 variance))``, with one variance for all centres or one for each."""
    exponents = squared_distances(images, centres)
    exponents /= -2 * variance
    return np.exp(exponents, out=exponents)


def cluster_each_class(
    images: np.ndarray, classes: np.ndarray, counts: np.ndarray, seed: int
) -> tuple[list[np.ndarray], np.ndarray]:
    """The images of each cluster, and its class. Class k gets up to ``counts[k]`` clusters."""
    clusters, owners = [], []
    for owner, count in enumerate(counts):
        members = images[classes == owner]
        count = np.clip(count, 1, len(np.unique(members, axis=0)))
        assigned = KMeans(count, n_init=1, random_state=seed).fit_predict(members)
        for cluster in np.unique(assigned):
            clusters.append(members[assigned == cluster])
            owners.append(owner)
    return clusters, np.array(owners)
