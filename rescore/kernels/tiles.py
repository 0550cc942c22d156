"""Working on a tile: the (rows, WIDTH) state of ``WIDTH`` signals.

Lane ``j`` of a tile belongs to signal ``first + j``. Lanes past the last signal repeat it.
"""

import numpy as np

from rescore.kernels.compiler import inline
from rescore.kernels.interface import WIDTH
from rescore.kernels.lanes import STRIP, Lanes, fma, load, load_strip, sqrt, store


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
def dense_product(weights: np.ndarray, old: np.ndarray, new: np.ndarray) -> None:
    """``new = weights @ old``. Five rows share each load; rows past the last one repeat it."""
    last = len(weights) - 1
    for a in range(0, len(weights), 5):
        b, c, d, e = min(a + 1, last), min(a + 2, last), min(a + 3, last), min(a + 4, last)
        for lane in range(0, WIDTH, STRIP):
            sum_a = sum_b = sum_c = sum_d = sum_e = 0.0 * load_strip(old, lane)
            for column in range(weights.shape[1]):
                source = load_strip(old, column * WIDTH + lane)
                sum_a = fma(weights[a, column], source, sum_a)
                sum_b = fma(weights[b, column], source, sum_b)
                sum_c = fma(weights[c, column], source, sum_c)
                sum_d = fma(weights[d, column], source, sum_d)
                sum_e = fma(weights[e, column], source, sum_e)
            store(new, a * WIDTH + lane, sum_a)
            store(new, b * WIDTH + lane, sum_b)
            store(new, c * WIDTH + lane, sum_c)
            store(new, d * WIDTH + lane, sum_d)
            store(new, e * WIDTH + lane, sum_e)


@inline
def record(
    tile: np.ndarray,
    squares: Lanes,
    first: int,
    slot: int,
    norms: np.ndarray,
    states: np.ndarray,
    readout: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Note the state in whichever outputs are not empty. The tile's last row is scratch."""
    if len(norms):
        store(tile, (len(tile) - 1) * WIDTH, sqrt(squares))
        for lane in range(min(WIDTH, len(norms) - first)):
            norms[first + lane, slot] = tile[len(tile) - 1, lane]
    for lane in range(min(WIDTH, len(states) - first)):
        for node in range(states.shape[2]):
            states[first + lane, slot, node] = tile[node, lane]
    if len(sums):
        total, term = sums[first // WIDTH, 0], sums[first // WIDTH, 1]
        dense_product(readout[slot], tile, term)
        for offset in range(0, total.size, WIDTH):
            store(total, offset, load(total, offset) + load(term, offset))
