"""Reservoir computing for signals: classify them, forecast them, and judge any reservoir.

A reservoir is a recurrent network with random, fixed weights. Only a simple readout of its states
is trained. Start with ``ReservoirClassifier``, or with ``SequenceRegressor`` if there is one target
per time step. The names in ``__all__`` are public, and every later release keeps them working.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rescore import tasks as tasks
    from rescore.api.capacity import capacity as capacity
    from rescore.api.classifier import ReservoirClassifier as ReservoirClassifier
    from rescore.api.forecasting import forecast as forecast
    from rescore.api.regressor import SequenceRegressor as SequenceRegressor
    from rescore.api.transformer import ReservoirTransformer as ReservoirTransformer
    from rescore.reservoirs.base import Reservoir as Reservoir
    from rescore.reservoirs.esn import EchoStateNetwork as EchoStateNetwork
    from rescore.reservoirs.tdr import TimeDelayReservoir as TimeDelayReservoir
    from rescore.support.errors import InputError as InputError

# Each is imported on first use, since a study's hundreds of short jobs do not need scikit-learn.
_MODULES = {
    "EchoStateNetwork": "rescore.reservoirs.esn",
    "InputError": "rescore.support.errors",
    "Reservoir": "rescore.reservoirs.base",
    "ReservoirClassifier": "rescore.api.classifier",
    "ReservoirTransformer": "rescore.api.transformer",
    "SequenceRegressor": "rescore.api.regressor",
    "TimeDelayReservoir": "rescore.reservoirs.tdr",
    "capacity": "rescore.api.capacity",
    "forecast": "rescore.api.forecasting",
}
__all__ = sorted([*_MODULES, "tasks"])


def __getattr__(name: str) -> object:
    if name == "tasks":
        return import_module("rescore.tasks")
    if name not in _MODULES:
        raise AttributeError(f"module 'rescore' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
