"""The compiled loop of a time-delay reservoir (the paper's Eq. 2), for many signals at once."""

import numpy as np

from rescore.kernels.access import PAIR_STRIP, load, load_pair_strip, store
from rescore.kernels.activations import activate
from rescore.kernels.compiler import inline
from rescore.kernels.interface import SMALL_SINE, WIDTH
from rescore.kernels.lanes import Lanes, broadcast, fma, join, split
from rescore.kernels.tiles import (
    Cursor,
    fetch_ahead,
    gather_sample,
    needed_next,
    record,
    restore,
    save,
)


@inline
def _node_sum(
    channels: int, gains: np.ndarray, beta: float, delayed: Lanes, tile: np.ndarray, sample: int
) -> Lanes:
    """Return the argument of a node's activation. ``sample`` is the sample's offset in the tile."""
    total = beta * delayed
    for channel in range(channels):
        total = fma(gains[channel], load_pair_strip(tile, sample + channel * WIDTH), total)
    return total


@inline
def _shift(
    channels: int,
    gains: np.ndarray,
    beta: float,
    activation: int,
    tile: np.ndarray,
    lane: int,
    upcoming: Cursor,
) -> Lanes:
    """Advance all virtual nodes but the first by one sample, and return their sum of squares."""
    last, sample = len(gains), (len(gains) + 1) * WIDTH + lane
    oldest = load_pair_strip(tile, lane)
    squares = broadcast(0.0, oldest)
    for node in range(1, last, 2):
        upcoming = fetch_ahead(upcoming)
        at, following = node * WIDTH + lane, min(node + 1, last - 1)
        a, b = load_pair_strip(tile, at + WIDTH), load_pair_strip(tile, at + 2 * WIDTH)
        a = _node_sum(channels, gains[np.uintp(node)], beta, a, tile, sample)
        b = _node_sum(channels, gains[np.uintp(following)], beta, b, tile, sample)
        a, b = split(activate(activation, join(a, b)))
        store(tile, at, a)
        store(tile, at + WIDTH, b)
        squares = fma(a, a, squares)
        if node + 1 == last:  # Then b belongs to no node, and is overwritten below.
            break
        squares = fma(b, b, squares)
    store(tile, last * WIDTH + lane, oldest)
    return fma(oldest, oldest, squares)


def run(
    has_one_channel: bool,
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
    """Run a time-delay reservoir over the signals, from sample ``start`` to ``times[-1]``.

    ``reservoirs.compiled.Advance`` describes the arguments from ``signals`` on, and ``tile`` is
    scratch space. The nodes - 1 masked steps between two samples do not feed each other, so they
    are taken at once: X_n becomes f(gains[n] z + beta X_{n+1}), and the last node becomes the old
    X_0. The sample z is the current one for node 0, and the previous one for the other nodes.
    """
    nodes, channels = len(state), 1 if has_one_channel else gains.shape[1]
    for first in range(0, len(signals), WIDTH):
        slot = 0
        restore(state, first, tile)
        gather_sample(signals, first, max(start - 1, 0), tile, nodes)
        for time in range(start, times[-1] + 1):
            delayed = load(tile, min(1, nodes - 1) * WIDTH)
            store(tile[-1], 0, broadcast(0.0, delayed))
            if time > 0 and nodes > 1:
                upcoming = needed_next(first, slot, states, readout)
                for lane in range(0, WIDTH, PAIR_STRIP):
                    if activation == SMALL_SINE:  # Its own copy of the loop needs fewer registers.
                        squares = _shift(channels, gains, beta, SMALL_SINE, tile, lane, upcoming)
                    else:
                        squares = _shift(channels, gains, beta, activation, tile, lane, upcoming)
                    store(tile[-1], lane, squares)
            gather_sample(signals, first, time, tile, nodes)
            total = beta * delayed
            for channel in range(channels):
                total = fma(gains[0, channel], load(tile, (nodes + channel) * WIDTH), total)
            value = activate(activation, total)
            store(tile, 0, value)
            store(tile[-1], 0, fma(value, value, load(tile[-1], 0)))
            if time == times[slot]:
                record(tile, first, slot, norms, states, readout, sums)
                slot += 1
        save(tile, state, first)
