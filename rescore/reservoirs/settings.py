"""The settings that several kinds of reservoir share."""

from dataclasses import dataclass

from rescore.kernels.interface import ACTIVATIONS
from rescore.support.settings import PartSettings, number, one_of, setting, whole_number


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
