"""Moving data in and out of a tile: the (rows, WIDTH) working set of ``WIDTH`` signals.

Lane ``j`` of a tile belongs to signal ``first + j``. Lanes past the last signal repeat it.
"""

import numpy as np

from rescore.kernels.compiler import inline
from rescore.kernels.lanes import Lanes, load, sqrt, store
from rescore.kernels.runtime import WIDTH


@inline
def gather_sample(signals: np.ndarray, first: int, time: int, tile: np.ndarray, row: int) -> None:
    """Put each channel of the signals at ``time`` into the tile, from ``row`` on."""
    for lane in range(WIDTH):
        signal = min(first + lane, len(signals) - 1)
        for channel in range(signals.shape[2]):
            tile[row + channel, lane] = signals[signal, time, channel]


@inline
def restore(state: np.ndarray, first: int, tile: np.ndarray) -> None:
    for node in range(len(state)):
        store(tile, node * WIDTH, load(state, node * state.shape[1] + first))


@inline
def save(tile: np.ndarray, state: np.ndarray, first: int) -> None:
    for node in range(len(state)):
        store(state, node * state.shape[1] + first, load(tile, node * WIDTH))


@inline
def record(
    tile: np.ndarray, squares: Lanes, first: int, slot: int, norms: np.ndarray, states: np.ndarray
) -> None:
    """Fill column ``slot`` of whichever output is not empty. The tile's last row is scratch."""
    store(tile, (len(tile) - 1) * WIDTH, sqrt(squares))
    for lane in range(min(WIDTH, len(norms) - first)):
        norms[first + lane, slot] = tile[len(tile) - 1, lane]
    for lane in range(min(WIDTH, len(states) - first)):
        for node in range(states.shape[2]):
            states[first + lane, slot, node] = tile[node, lane]
