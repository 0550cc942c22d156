"""Refuse inputs that are too large for a reservoir that gets them unscaled."""

import numpy as np

from rescore.data.preparation import channel_statistics, without_gaps
from rescore.reservoirs.base import Reservoir
from rescore.support.errors import InputError


def refuse_saturation(reservoir: Reservoir, sequences: list[np.ndarray]) -> None:
    """Raise an ``InputError`` if the nodes would follow small inputs, but cannot follow these."""
    inputs = max(sequences, key=lambda own: np.fmax.reduce(np.abs(own), axis=None))
    sizes = np.fmax.reduce(np.abs(inputs))
    if not sizes.max() > 3:
        return
    sample = without_gaps(inputs[-300:])
    offset, spread, _ = channel_statistics(sample, "standard")
    if not _follows(reservoir, sample) and _follows(reservoir, (sample - offset) / spread / 2):
        raise InputError(
            f"The inputs saturate the reservoir: column {sizes.argmax()} of X reaches "
            f"{sizes.max():.4g}, and a reservoir that you built gets it as it is. Scale the inputs "
            'or lower the input gain, or name a kind such as `reservoir="esn"`, which scales them.'
        )


def _follows(reservoir: Reservoir, inputs: np.ndarray) -> bool:
    """Tell whether a small nudge to the inputs moves the states, without scrambling them."""
    states = reservoir.run(inputs)[0]
    moves = np.abs(reservoir.run(inputs + 0.01 * inputs.std(axis=0))[0] - states)
    spread = states.std(axis=0)
    is_stuck = moves <= 1e-5 * spread + 1e-12 * np.abs(states)
    return bool((is_stuck | (moves > 0.1 * spread)).mean() < 0.8)
