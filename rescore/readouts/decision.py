"""From scores to classes."""

import numpy as np


def settle_ties(scores: np.ndarray) -> np.ndarray:
    """Raise scores within rounding of a signal's best to that best.

    BLAS rounds a row differently in another batch, which must not decide between tied classes.
    """
    best = scores.max(axis=1, keepdims=True)
    return np.where(best - scores <= 1e-13 * np.maximum(np.abs(best), 1), best, scores)


def accuracy(scores: np.ndarray, classes: np.ndarray) -> float:
    return float(np.mean(decide(scores) == classes))


def decide(scores: np.ndarray) -> np.ndarray:
    """Each signal's class; the first of tied ones."""
    return settle_ties(scores).argmax(axis=1)
