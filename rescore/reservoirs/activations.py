"""The activation functions in NumPy. The kernels have their own, in ``kernels/activations.py``."""

from collections.abc import Callable

import numpy as np

FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "sin": np.sin,
    "tanh": np.tanh,
    "logistic": lambda x: (1 + np.tanh(x / 2)) / 2,  # Unlike 1 / (1 + exp(-x)), it cannot overflow.
    "piecewise_linear": lambda x: np.clip(x, -1, 1),
}
# The Lipschitz constant of an activation is its steepest slope.
LIPSCHITZ = {"sin": 1.0, "tanh": 1.0, "logistic": 0.25, "piecewise_linear": 1.0}
