"""The bootstrap that connects a recogniser to the few foreign clusters that it needs."""

import numpy as np


def nearest_own_cluster(
    distances: np.ndarray, classes: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """Per image, the nearest cluster of its true class, from (images, clusters) distances."""
    return np.where(classes[:, None] == owners, distances, np.inf).argmin(axis=1)


def with_near_misses(own: np.ndarray, accepted: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """A recogniser's ``own`` clusters, and the ``nearest`` one of each image that it ``accepted``.

    Only false positives add anything: the nearest cluster of a true one is its own already.
    """
    return np.union1d(own, nearest[accepted])
