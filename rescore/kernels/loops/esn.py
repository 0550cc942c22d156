"""The compiled loop of an echo state network (the paper's Eq. 1), for many signals at once."""

import numpy as np

from rescore.kernels.access import PAIR_STRIP, load, load_pair_strip, store
from rescore.kernels.activations import activate, leaked
from rescore.kernels.compiler import inline
from rescore.kernels.interface import WIDTH
from rescore.kernels.lanes import broadcast, fma, join, split
from rescore.kernels.tiles import (
    Cursor,
    dense_product,
    fetch_ahead,
    gather_sample,
    needed_next,
    record,
    restore,
    save,
)


@inline
def _sparse_step(
    pairs: np.ndarray,
    offsets: np.ndarray,
    values: np.ndarray,
    activation: int,
    leak: float,
    old: np.ndarray,
    new: np.ndarray,
    upcoming: Cursor,
) -> None:
    # Two nodes are summed at once, because each addition to a sum must wait for the one before.
    for lane in range(0, WIDTH, PAIR_STRIP):
        entry, source = np.uintp(0), old[0, lane:]
        for pair in range(len(pairs)):
            one, other, end = pairs[pair, 0] + lane, pairs[pair, 1] + lane, pairs[pair, 2]
            a = b = broadcast(0.0, load_pair_strip(old, 0))
            while entry < np.uintp(end):
                both, at = offsets[entry], entry + entry
                a = fma(values[at], load_pair_strip(source, both & 0xFFFFFFFF), a)
                b = fma(values[at + np.uintp(1)], load_pair_strip(source, both >> 32), b)
                entry += np.uintp(1)
            upcoming = fetch_ahead(upcoming)
            a, b = split(activate(activation, join(a, b)))
            store(new, one, leaked(leak, a, load_pair_strip(old, one)))
            store(new, other, leaked(leak, b, load_pair_strip(old, other)))


@inline
def _dense_step(
    weights: np.ndarray, activation: int, leak: float, old: np.ndarray, new: np.ndarray
) -> None:
    dense_product(weights, old, new)
    for at in range(0, len(weights) * WIDTH, WIDTH):
        store(new, at, leaked(leak, activate(activation, load(new, at)), load(old, at)))


@inline
def _add_squares(tile: np.ndarray, nodes: int) -> None:
    """Write each signal's squared state norm into the last row of the tile."""
    squares = broadcast(0.0, load(tile, 0))
    for node in range(nodes):
        value = load(tile, node * WIDTH)
        squares = fma(value, value, squares)
    store(tile[-1], 0, squares)


def run(
    is_dense: bool,
    weights: np.ndarray,
    pairs: np.ndarray,
    offsets: np.ndarray,
    values: np.ndarray,
    activation: int,
    leak: float,
    tiles: np.ndarray,
    signals: np.ndarray,
    start: int,
    times: np.ndarray,
    state: np.ndarray,
    norms: np.ndarray,
    states: np.ndarray,
    readout: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Run an echo state network over the signals, from sample ``start`` to ``times[-1]``.

    ``reservoirs.compiled.Advance`` describes the arguments from ``signals`` on. A row of
    ``weights`` holds a node's recurrent weights, its input weights and its bias. The next three
    arguments hold the same, as ``packing.paired_rows`` returns them. ``tiles`` is scratch space for
    two tiles, each with a row of ones after the sample for the bias.
    """
    nodes = len(state)
    for first in range(0, len(signals), WIDTH):
        old, new, slot = tiles[0], tiles[1], 0
        restore(state, first, old)
        for time in range(start, times[-1] + 1):
            gather_sample(signals, first, time, old, nodes)
            if is_dense:
                _dense_step(weights, activation, leak, old, new)
            else:
                upcoming = needed_next(first, slot, states, readout)
                _sparse_step(pairs, offsets, values, activation, leak, old, new, upcoming)
            if time == times[slot]:
                if len(norms):
                    _add_squares(new, nodes)
                record(new, first, slot, norms, states, readout, sums)
                slot += 1
            old, new = new, old
        save(old, state, first)
