"""The compiled loop for rings that read a linear memory, as ``MemoryRings`` defines them."""

import numpy as np

from rescore.kernels.loops.bank import drive_ring
from rescore.kernels.loops.memory import STATE_SIZE, remember


def run(
    channels: int,
    rows: np.ndarray,
    is_new: np.ndarray,
    timing: np.ndarray,
    transitions: np.ndarray,
    coefficients: np.ndarray,
    steps: int,
    inputs: np.ndarray,
    states: np.ndarray,
    history: np.ndarray,
    summaries: np.ndarray,
) -> None:
    """Run every ring of nodes over each signal, and write per-node statistics to ``summaries``.

    ``inputs`` is (signals, rows, time), with zeros after the ``steps`` samples. ``states`` is room
    for one memory of each row, for two signals. Neighbouring rings share their memories, so one is
    run only where ``is_new[ring, channel]`` is 1. ``timing`` has a ring's lead, stride and delay.
    """
    # The memories of two signals run side by side, so that neither waits for its own last state.
    for first in range(0, len(inputs), 2):
        pair = inputs[first : first + 2]
        for ring in range(len(rows)):
            lead, stride, delay = timing[ring, 0], timing[ring, 1], timing[ring, 2]
            for channel in range(channels):
                if is_new[ring, channel]:
                    row = rows[ring, channel]
                    remember(transitions[ring], steps + lead, pair, row, states, row)
            layout = channels, rows[ring], (lead + 1) * STATE_SIZE, 1, stride * STATE_SIZE
            count, weights = (steps + stride - 1) // stride, coefficients[ring]
            for member in range(len(pair)):
                own = summaries[first + member]
                drive_ring(states[member], layout, count, delay, weights, history, own, ring)
