"""Distances, Gaussian kernels and k-means clustering, which the three RBF systems share."""

import numpy as np
from sklearn.cluster import KMeans


def squared_distances(images: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return the squared distance from each image to each centre, as (images, centres)."""
    # The result is built in place, because between all USPS training images it takes 425 MB.
    distances = images @ (-2.0 * centres.T)
    distances += np.square(images).sum(axis=1)[:, None]
    distances += np.square(centres).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def gaussians(images: np.ndarray, centres: np.ndarray, variance: float | np.ndarray) -> np.ndarray:
    """Return ``exp(-d^2 / (2 variance))`` of each image's distance d to each centre."""
    exponents = squared_distances(images, centres)
    exponents /= -2 * variance
    return np.exp(exponents, out=exponents)


def cluster_each_class(
    images: np.ndarray, classes: np.ndarray, counts: np.ndarray, seed: int
) -> tuple[list[np.ndarray], np.ndarray]:
    """Cluster each class by k-means, and return the images and the class of every cluster.

    Class k gets ``counts[k]`` clusters, but at least one and no more than it has distinct images.
    """
    clusters, owners = [], []
    for owner, count in enumerate(counts):
        members = images[classes == owner]
        count = np.clip(count, 1, len(np.unique(members, axis=0)))
        assigned = KMeans(count, n_init=1, random_state=seed).fit_predict(members)
        for cluster in np.unique(assigned):
            clusters.append(members[assigned == cluster])
            owners.append(owner)
    return clusters, np.array(owners)


def nearest_own_cluster(
    distances: np.ndarray, classes: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """Return the nearest cluster of each image's class, from (images, clusters) distances."""
    return np.where(classes[:, None] == owners, distances, np.inf).argmin(axis=1)


def with_near_misses(own: np.ndarray, accepted: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """Return a class's ``own`` clusters, and the ``nearest`` of each image that it ``accepted``.

    With those of the images that it accepted by mistake, a recogniser can learn to reject them.
    """
    return np.union1d(own, nearest[accepted])
