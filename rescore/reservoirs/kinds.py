"""The reservoirs that the paper's algorithms run on, by name."""

from typing import Any

import numpy as np

from rescore.reservoirs.esn import EchoStateNetwork
from rescore.reservoirs.recorded import RecordedStates
from rescore.reservoirs.tdr import TimeDelayReservoir

StateSource = EchoStateNetwork | TimeDelayReservoir | RecordedStates
KINDS = (EchoStateNetwork, TimeDelayReservoir, RecordedStates)


def draw_reservoir(
    kind: str, nodes: int, alpha: float, seed: Any, channels: int, **options: Any
) -> StateSource:
    """``options`` go to the ``random`` of an ``esn`` or a ``tdr``."""
    if kind == "recorded":
        return RecordedStates(channels)
    draw = EchoStateNetwork.random if kind == "esn" else TimeDelayReservoir.random
    return draw(nodes, alpha, np.random.default_rng(seed), channels=channels, **options)


def draw_for_cell(
    seed: int, channels: int, reservoir: str, nodes: int, alpha: float, trial: int, **options: Any
) -> StateSource:
    """A cell's draw depends on the seed, the trial and the cell, and on no other cell."""
    cell = int.from_bytes(f"{reservoir} {nodes} {alpha}".encode())
    return draw_reservoir(reservoir, nodes, alpha, [seed, trial, cell], channels, **options)
