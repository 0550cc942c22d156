"""The time-delay reservoir's kernel: Eq. 2 for ``WIDTH`` signals at once."""

import numpy as np

from rescore.kernels.activations import activate
from rescore.kernels.compiler import inline
from rescore.kernels.interface import WIDTH
from rescore.kernels.lanes import Lanes, broadcast, fma, load, store
from rescore.kernels.tiles import gather_sample, record, restore, save


@inline
def _head(
    gains: np.ndarray, node: int, beta: float, delayed: Lanes, tile: np.ndarray, sample_row: int
) -> Lanes:
    total = fma(gains[node, 0], load(tile, sample_row * WIDTH), beta * delayed)
    for channel in range(1, gains.shape[1]):
        total = fma(gains[node, channel], load(tile, (sample_row + channel) * WIDTH), total)
    return total


def run(
    gains: np.ndarray,
    beta: float,
    activation: int,
    tile: np.ndarray,
    signals: np.ndarray,
    start: int,
    times: np.ndarray,
    state: np.ndarray,
    norms: np.ndarray,
    states: np.ndarray,
    readout: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Take nodes - 1 masked steps at once: none of them feeds another.

    Over those steps, X_n becomes f(gain_n z + beta X_{n+1}) and the last node becomes X_0.
    """
    nodes = len(state)
    for first in range(0, len(signals), WIDTH):
        slot = 0
        restore(state, first, tile)
        gather_sample(signals, first, max(start - 1, 0), tile, nodes)
        for time in range(start, times[-1] + 1):
            oldest, delayed = load(tile, 0), load(tile, min(1, nodes - 1) * WIDTH)
            squares = broadcast(0.0)
            if time > 0 and nodes > 1:
                for node in range(1, nodes - 1):
                    source = load(tile, (node + 1) * WIDTH)
                    value = activate(activation, _head(gains, node, beta, source, tile, nodes))
                    store(tile, node * WIDTH, value)
                    squares = fma(value, value, squares)
                store(tile, (nodes - 1) * WIDTH, oldest)
                squares = fma(oldest, oldest, squares)
            gather_sample(signals, first, time, tile, nodes)
            value = activate(activation, _head(gains, 0, beta, delayed, tile, nodes))
            store(tile, 0, value)
            if time == times[slot]:
                record(tile, fma(value, value, squares), first, slot, norms, states, readout, sums)
                slot += 1
        save(tile, state, first)
