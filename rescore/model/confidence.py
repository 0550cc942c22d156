"""Turn a readout's scores into probabilities.

The probabilities are a softmax of the scores divided by a *temperature*. A higher temperature
makes them more even.
"""

from typing import NamedTuple, Self

import numpy as np

from rescore.readouts.weighting import ClassWeight, signal_weights


class Calibration(NamedTuple):
    """What is added to each class's score, the temperature, and how well the two then predict."""

    offsets: np.ndarray
    temperature: float
    loss: float  # the mean squared error of the held-out probabilities: the Brier score
    loss_error: float  # its standard error

    @classmethod
    def of(
        cls, scores: np.ndarray, classes: np.ndarray, rows: np.ndarray, class_weight: ClassWeight
    ) -> Self:
        """Fit them to the held-out ``scores`` of the training signals at ``rows``."""
        weights, truth = signal_weights(classes, class_weight)[rows], classes[rows]
        offsets = np.zeros(scores.shape[1])
        if class_weight == "balanced":
            offsets = balancing_offsets(scores, truth)
        temperature = fit_temperature(scores + offsets, truth, weights)
        errors = probabilities(scores + offsets, temperature) - np.eye(len(offsets))[truth]
        losses, shares = np.square(errors).sum(axis=1), weights / (weights.sum() or 1)
        loss = shares @ losses
        return cls(offsets, temperature, loss, float(np.linalg.norm(shares * (losses - loss))))


def fit_temperature(scores: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> float:
    """Return the softmax temperature that gives the lowest log loss on held-out class scores.

    The targets are softened as if one more signal had been wrong, by Laplace's rule: a few signals
    that are all right do not prove certainty.
    """
    gaps = scores - scores.max(axis=1, keepdims=True)
    if not gaps.any():
        return 1.0
    count, doubt = len(scores), 1 / (len(scores) + 2)
    others = np.where(classes[:, None] == np.arange(scores.shape[1]), -np.inf, gaps)
    aimed = weights @ ((1 - doubt) * gaps[np.arange(count), classes] + doubt * others.max(axis=1))
    # The loss is convex in 1 / T, and least where the expected score equals the one aimed at.
    low, high = np.log(-gaps.mean()) + np.array([-12, 5])
    for _ in range(20):
        middle = (low + high) / 2
        expected = weights @ (probabilities(gaps, np.exp(middle)) * gaps).sum(axis=1)
        low, high = (middle, high) if expected > aimed else (low, middle)
    return float(np.exp(high))


def probabilities(scores: np.ndarray, temperature: float) -> np.ndarray:
    """Return the (signals, classes) probabilities, which keep the order of a signal's scores."""
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)


def balancing_offsets(scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return an offset for each class's score, so that rare classes win as readily as common ones.

    A readout generalises less from a rare class, and so scores it low whatever its weight. For each
    class, take the midpoint between the held-out scores that its own signals and the other signals
    get for it. The offsets make these midpoints equal.
    """
    offsets, seen = np.zeros(scores.shape[1]), np.unique(classes)
    if len(seen) > 1:
        means = np.array([scores[classes == index][:, seen].mean(axis=0) for index in seen])
        means -= means.mean(axis=1, keepdims=True)
        midpoints = (
            means.diagonal() + (means.sum(axis=0) - means.diagonal()) / (len(seen) - 1)
        ) / 2
        offsets[seen] = midpoints.mean() - midpoints
    return offsets
