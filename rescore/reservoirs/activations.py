"""The activations by name. Their code is in ``rescore/kernels/activations.py``."""

LIPSCHITZ = {"sin": 1.0, "tanh": 1.0, "logistic": 0.25, "piecewise_linear": 1.0}
