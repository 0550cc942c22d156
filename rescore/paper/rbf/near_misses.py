"""Choose the clusters of other classes that a one-class detector needs to reject similar images.

A *recogniser* is such a detector: it accepts or rejects an image as a member of its class. A *near
miss* is a training image of another class that it accepts by mistake.
"""

import numpy as np


def nearest_own_cluster(
    distances: np.ndarray, classes: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """Return, for each image, the nearest of the clusters that belong to its true class.

    ``distances`` is (images, clusters), and ``owners`` holds the class of each cluster.
    """
    return np.where(classes[:, None] == owners, distances, np.inf).argmin(axis=1)


def with_near_misses(own: np.ndarray, accepted: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """Return the clusters that one class's detector should use, as sorted indices.

    They are the class's ``own`` clusters and those of the training images that the detector
    accepted by mistake. For each image, ``accepted`` says whether the detector accepted it, and
    ``nearest`` is the nearest cluster of its true class.
    """
    return np.union1d(own, nearest[accepted])
