"""Probabilities from scores, calibrated on training signals that a readout did not see."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rescore.features.encoded import Vectors

_FOLDS = 5
_ENOUGH = 200  # held-out signals; one number is fitted to them
_MOST = 1000


def held_out_scores(
    fit: Callable[[Vectors, np.ndarray], Any],
    vectors: Vectors,
    classes: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Rows, and their scores under readouts fitted without them, from as few folds as suffice."""
    folds = np.lexsort((rng.random(len(classes)), classes)).argsort() % _FOLDS
    folds[np.bincount(classes)[classes] == 1] = -1  # a class cannot spare its only signal
    rows, scores = [np.zeros(0, dtype=int)], [np.zeros((0, classes.max() + 1))]
    for fold in np.unique(folds[folds >= 0]):
        if sum(map(len, rows)) < _ENOUGH:
            rows.append(held := rng.permutation(np.flatnonzero(folds == fold))[:_MOST])
            kept = np.setdiff1d(np.arange(len(classes)), held)
            scores.append(fit(vectors[kept], classes[kept]).scores(vectors[held]))
    return np.concatenate(rows), np.concatenate(scores)


def fit_temperature(scores: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> float:
    """The one of least log loss on held-out scores.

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
    """A softmax, which keeps the order of a signal's scores."""
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)
