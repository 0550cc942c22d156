"""Everything that shapes a model. The estimator, the command line and a study all fill these in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rescore.data.preparation import Scaling
from rescore.features.base import Norm


@dataclass(kw_only=True, eq=False, repr=False)
class EncoderSettings:
    """For the steps that see no labels. ``ReservoirClassifier`` describes each."""

    reservoir: Any = "auto"
    features: str = "auto"
    image_shape: tuple[int, int] | None = None
    nodes: int = 100
    alpha: float = 0.5
    radius: float | None = None
    beta: float | None = None
    activation: str = "sin"
    density: float = 0.2
    distribution: str = "normal"
    leak: float = 1.0
    topology: str = "random"
    mask: str = "binary"
    options: dict[str, Any] | None = None
    bidirectional: bool = False
    omega_step: int = 1
    norm: Norm = "plain"
    scale: Scaling = "range"
    front_end: str = "auto"
    sample_rate: float | None = None
    random_state: Any = 0
    trial: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Settings(EncoderSettings):
    readout: str = "auto"
    rank: int = 15
    ridge_lambda: float = 1e-4
    time_weights: Sequence[float] | None = None
    class_weight: str | dict[Any, float] | None = None
