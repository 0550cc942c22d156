"""Gaussian RBF recognisers whose centres the support vector algorithm picks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.svm import SVC

from rescore.baselines.gaussians import gaussians


@dataclass(frozen=True)
class SupportVectorRbf:
    """One machine per class, against the rest. ``centres`` are the support vectors of them all."""

    centres: np.ndarray
    owners: np.ndarray  # the class of each centre
    variance: float
    weights: np.ndarray  # (centres, classes), zero where a machine does not use a centre
    biases: np.ndarray

    @classmethod
    def fit(
        cls, images: np.ndarray, classes: np.ndarray, variance: float = 38.4, penalty: float = 100.0
    ) -> Self:
        """From (images, features) in [-1, 1] and their classes, numbered from 0."""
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
        """How many support vectors each machine has, of any class (Table 3.4)."""
        return np.count_nonzero(self.weights, axis=0)

    @property
    def distinct_per_class(self) -> np.ndarray:
        """How many images of each class support any machine (Table 3.3)."""
        return np.bincount(self.owners, minlength=len(self.biases))

    def scores(self, images: np.ndarray) -> np.ndarray:
        """(images, classes): each machine's output, positive where it accepts the image."""
        return gaussians(images, self.centres, self.variance) @ self.weights + self.biases
