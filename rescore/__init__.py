"""Reservoir classifiers for signals. The names in ``__all__`` are the public surface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rescore.errors import InputError
    from rescore.estimator import ReservoirClassifier
    from rescore.reservoirs.base import Reservoir
    from rescore.reservoirs.esn import EchoStateNetwork
    from rescore.reservoirs.tdr import TimeDelayReservoir
    from rescore.transformer import ReservoirTransformer

__all__ = [
    "EchoStateNetwork",
    "InputError",
    "Reservoir",
    "ReservoirClassifier",
    "ReservoirTransformer",
    "TimeDelayReservoir",
]

# Imported on first use: hundreds of workflow jobs need neither numba nor scikit-learn.
_HOMES = {
    "EchoStateNetwork": "rescore.reservoirs.esn",
    "InputError": "rescore.errors",
    "Reservoir": "rescore.reservoirs.base",
    "ReservoirClassifier": "rescore.estimator",
    "ReservoirTransformer": "rescore.transformer",
    "TimeDelayReservoir": "rescore.reservoirs.tdr",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rescore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
