"""The interface of the reservoir step, its shared settings, and the registry of built-in kinds.

There are two sorts of reservoir. A ``Reservoir`` (in base.py) shows its state at every time step;
the echo state network, the time-delay reservoir and a user's own are of that sort. A
``PoolingReservoir`` has too many states to show, and gives one summary per signal.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from rescore.data.preparation import Prepared
from rescore.kernels.interface import ACTIVATIONS
from rescore.support.registry import Registry
from rescore.support.settings import PartSettings, number, one_of, setting, whole_number


class BaseReservoir:
    """What a model may ask of any reservoir."""

    # A user's `step` may keep scratch space or a random generator, which threads cannot share.
    is_thread_safe: ClassVar[bool] = False
    signals_per_part: ClassVar[int] = 256  # the number that it should be given at a time

    @property
    def has_bounds(self) -> bool:
        """Whether the assumptions of the paper's Theorem 1 or Theorem 2 hold for this reservoir."""
        return False


class PoolingReservoir(BaseReservoir, ABC):
    """A reservoir that summarises its states as it runs, such as a bank or the image sweep."""

    @classmethod
    @abstractmethod
    def for_signals(cls, settings: Any, signals: Prepared, rng: np.random.Generator) -> Self:
        """Draw a reservoir that suits the training signals, without seeing their labels."""

    @abstractmethod
    def summaries(self, signals: np.ndarray) -> np.ndarray:
        """Return the (signals, features) summaries of (signals, time, channels) inputs."""


RESERVOIRS: Registry[BaseReservoir] = Registry("rescore.reservoirs")


@dataclass(frozen=True, kw_only=True)
class SizeAndGain(PartSettings):
    """The two settings that a study sweeps, which a user's own reservoir is given as well."""

    nodes: int = setting(100, whole_number(), "The number of nodes in the reservoir.")
    alpha: float = setting(
        0.5, number(at_least=0), "The input gain, which multiplies the signal as it enters."
    )


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(SizeAndGain):
    """The settings of both the echo state network and the time-delay reservoir."""

    activation: str = setting(
        "sin", one_of(*ACTIVATIONS), "The non-linear function that each node applies to its input."
    )
    radius: float | None = setting(
        None,
        number(at_least=0),
        "The strength of the feedback, as the spectral radius of an echo state network or in place "
        "of beta; by default 0.9999 (1 - alpha).",
    )
