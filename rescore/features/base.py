"""The interface of every kind of features, and the settings that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import numpy as np

from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import BaseReservoir
from rescore.support.registry import Registry
from rescore.support.settings import TRUE_OR_FALSE, PartSettings, one_of, setting, whole_number

Norm = Literal["squared", "plain"]
Driven = TypeVar("Driven", bound=BaseReservoir)


@dataclass(frozen=True, kw_only=True)
class Features(PartSettings, ABC, Generic[Driven]):
    """Turns each signal into one vector, by driving a reservoir with it.

    A subclass defines ``of_pass``, and its fields are its settings. *Omega* is the paper's name for
    the times at which the state is read: here every ``omega_step``-th sample, from the first. A
    *pass* is one run of the reservoir over the signals, forwards or backwards.
    """

    omega_step: int = setting(
        1, whole_number(), "Read the reservoir's state at every so many samples, from the first."
    )
    bidirectional: bool = setting(
        False,
        TRUE_OR_FALSE,
        "Also drive the reservoir with each signal reversed, and keep the features of both passes.",
    )

    @abstractmethod
    def of_pass(self, reservoir: Driven, signals: np.ndarray, omega: np.ndarray) -> np.ndarray:
        """Run the reservoir once over the signals, and return their (signals, features) array.

        ``signals`` is (signals, time, channels), and ``omega`` lists the time steps at which the
        reservoir's state is read.
        """

    def vectors(self, reservoir: Driven, signals: np.ndarray) -> np.ndarray:
        """Return the (signals, features) array, with the features of a backward pass last."""
        each = [self.of_pass(reservoir, *driving) for driving in self._passes(signals)]
        return np.hstack(each) if self.bidirectional else each[0]

    def stream(self, reservoir: Reservoir, signals: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the reservoir's (nodes, signals) state at each of its readings, pass by pass."""
        for driving in self._passes(signals):
            yield from reservoir.stream(*driving)

    def weighted_sum(
        self, reservoir: Reservoir, weights: np.ndarray, signals: np.ndarray
    ) -> np.ndarray:
        """Sum the states times their (times, outputs, nodes) weights, into (signals, outputs)."""
        passes = self._passes(signals)
        pairs = zip(np.split(weights, len(passes)), passes, strict=True)
        return np.sum([reservoir.weighted_sum(own, *driving) for own, driving in pairs], axis=0)

    def omega(self, steps: int) -> np.ndarray:
        """Return the time steps at which the reservoir's state is read, out of ``steps``."""
        return np.arange(0, steps, self.omega_step)

    def _passes(self, signals: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        passes = [signals, signals[:, ::-1]] if self.bidirectional else [signals]
        return [(driving, self.omega(signals.shape[1])) for driving in passes]


@dataclass(frozen=True, kw_only=True)
class SquarableFeatures(Features[Reservoir]):
    """Base class for features whose values can be squared, as in the paper's Eq. 5."""

    norm: Norm = setting(
        "plain",
        one_of("plain", "squared"),
        "Whether the norms of the states are used as they are, or squared as in the paper's Eq. 5.",
    )


def norm_profile(norms: np.ndarray, norm: Norm) -> np.ndarray:
    """Return the norms of a reservoir's states as they are, or squared if ``norm`` is "squared".

    The paper's Eq. 5 squares them, while its abstract and Section 3 do not.
    """
    return np.square(norms) if norm == "squared" else norms


FEATURES: Registry[Features] = Registry("rescore.features")
