"""The steps that the kernels for many signals share.

These kernels work on one *tile* at a time. A tile is an array of shape (rows, WIDTH) with a column,
or lane, for each of ``WIDTH`` signals. Lane ``j`` belongs to signal ``first + j``, and lanes past
the last signal repeat it. The first rows hold the nodes' values, the next rows hold the channels of
the current sample, and the last row holds the squared norm of the state.
"""

import numpy as np

from rescore.kernels.access import STRIP, load, load_strip, prefetch, store, transpose_block
from rescore.kernels.compiler import inline
from rescore.kernels.interface import WIDTH
from rescore.kernels.lanes import BLOCK, fma, sqrt

# A two-dimensional array that is being prefetched, and the row and column to fetch next.
Cursor = tuple[np.ndarray, int, int]


@inline
def gather_sample(signals: np.ndarray, first: int, time: int, tile: np.ndarray, row: int) -> None:
    """Copy each signal's sample at ``time`` into the tile, with its channels from ``row`` on."""
    last = len(signals) - 1
    for channel in range(signals.shape[2]):
        samples, lanes = signals[:, time, channel], tile[row + channel]
        for lane in range(WIDTH):
            lanes[lane] = samples[np.uintp(min(first + lane, last))]


@inline
def restore(state: np.ndarray, first: int, tile: np.ndarray) -> None:
    """Copy the tile's columns of the (nodes, signals) ``state`` into the tile."""
    for node in range(len(state)):
        store(tile, node * WIDTH, load(state, node * state.shape[1] + first))


@inline
def save(tile: np.ndarray, state: np.ndarray, first: int) -> None:
    """Copy the tile back into its columns of ``state``."""
    for node in range(len(state)):
        store(state, node * state.shape[1] + first, load(tile, node * WIDTH))


@inline
def dense_product(weights: np.ndarray, old: np.ndarray, new: np.ndarray) -> None:
    """Write ``weights @ old`` into the first rows of ``new``.

    Five rows of the weights share each load from ``old``. Rows past the last one repeat it.
    """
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
def needed_next(first: int, slot: int, states: np.ndarray, readout: np.ndarray) -> Cursor:
    """Return a cursor for prefetching the readout weights or outputs that ``record`` uses next."""
    return (readout[slot] if len(readout) else states[first : first + WIDTH, slot]), 0, 0


@inline
def fetch_ahead(cursor: Cursor) -> Cursor:
    """Prefetch ``BLOCK`` cache lines, so that they arrive while the CPU computes, and move on."""
    rows, row, column = cursor
    if len(rows) and column < rows.shape[1]:
        for later in range(BLOCK):
            prefetch(rows[np.uintp(row + later)], column)
        row, column = (row + BLOCK, column) if row + BLOCK < len(rows) else (0, column + BLOCK)
    return rows, row, column


@inline
def _scatter(tile: np.ndarray, states: np.ndarray, slot: int) -> None:
    """Write the nodes' rows of the tile, transposed, into ``states[:, slot]``.

    The values are moved in squares of ``BLOCK`` by ``BLOCK``, the last of which may overlap.
    """
    signals, times, nodes = states.shape
    if min(signals, nodes) < BLOCK:
        for lane in range(signals):
            for node in range(nodes):
                states[lane, slot, node] = tile[node, lane]
        return
    for lanes in range(0, signals, BLOCK):
        for rows in range(0, nodes, BLOCK):
            lane, node = min(lanes, signals - BLOCK), min(rows, nodes - BLOCK)
            place = (lane * times + slot) * nodes + node
            transpose_block(tile, node * WIDTH + lane, states, place, times * nodes)


@inline
def record(
    tile: np.ndarray,
    first: int,
    slot: int,
    norms: np.ndarray,
    states: np.ndarray,
    readout: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Write the tile's states to each output that is not empty.

    ``slot`` counts the recorded times. ``reservoirs.compiled.Outputs`` describes the outputs.
    """
    if len(norms):
        store(tile[-1], 0, sqrt(load(tile[-1], 0)))
        for lane in range(min(WIDTH, len(norms) - first)):
            norms[first + lane, slot] = tile[len(tile) - 1, lane]
    if len(states):
        _scatter(tile, states[first : first + WIDTH], slot)
    if len(sums):
        total, term = sums[first // WIDTH, 0], sums[first // WIDTH, 1]
        dense_product(readout[slot], tile, term)
        for offset in range(0, total.size, WIDTH):
            store(total, offset, load(total, offset) + load(term, offset))
