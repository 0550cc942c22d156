"""The support-vector RBF system, whose Gaussian kernels are centred on training images."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.svm import SVC

from rescore.paper.rbf.gaussians import gaussians


@dataclass(frozen=True)
class SupportVectorRbf:
    """One support vector machine for each class, trained against all other classes."""

    centres: np.ndarray  # the training images that are a support vector of at least one machine
    owners: np.ndarray  # the class of each of those images
    variance: float
    weights: np.ndarray  # (centres, classes), with zeros where a machine does not use a centre
    biases: np.ndarray

    @classmethod
    def fit(
        cls, images: np.ndarray, classes: np.ndarray, variance: float = 38.4, penalty: float = 100.0
    ) -> Self:
        """Train on pixels in [-1, 1]. The default ``variance`` is the published one for USPS."""
        kernel = gaussians(images, images, variance)
        count = classes.max() + 1
        weights, biases = np.zeros((len(images), count)), np.zeros(count)
        for target in range(count):
            machine = SVC(C=penalty, kernel="precomputed").fit(kernel, classes == target)
            weights[machine.support_, target] = machine.dual_coef_[0]
            biases[target] = machine.intercept_[0]
        used = weights.any(axis=1)
        return cls(images[used], classes[used], variance, weights[used], biases)

    @property
    def per_recogniser(self) -> np.ndarray:
        """The number of support vectors of each class's machine, whichever class they belong to."""
        return np.count_nonzero(self.weights, axis=0)

    @property
    def distinct_per_class(self) -> np.ndarray:
        """The number of each class's images that are a support vector of at least one machine."""
        return np.bincount(self.owners, minlength=len(self.biases))

    def scores(self, images: np.ndarray) -> np.ndarray:
        """Return each image's score for each class, as (images, classes). Above 0 means a match."""
        return gaussians(images, self.centres, self.variance) @ self.weights + self.biases
