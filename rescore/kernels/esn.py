"""The echo state network's kernel: Eq. 1 for ``WIDTH`` signals at once."""

import numpy as np

from rescore.kernels.activations import activate
from rescore.kernels.compiler import inline
from rescore.kernels.interface import WIDTH
from rescore.kernels.lanes import broadcast, fma, load, store
from rescore.kernels.tiles import dense_product, gather_sample, record, restore, save


@inline
def _sparse_product(
    ends: np.ndarray, offsets: np.ndarray, values: np.ndarray, old: np.ndarray, new: np.ndarray
) -> None:
    entry = np.uintp(0)
    for node in range(len(ends)):
        total = broadcast(0.0)
        while entry < np.uintp(ends[node]):
            total = fma(values[entry], load(old, offsets[entry]), total)
            entry += np.uintp(1)
        store(new, node * WIDTH, total)


def run(
    is_dense: bool,
    weights: np.ndarray,
    ends: np.ndarray,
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
    nodes = len(state)
    for first in range(0, len(signals), WIDTH):
        old, new, slot = tiles[0], tiles[1], 0
        restore(state, first, old)
        for time in range(start, times[-1] + 1):
            gather_sample(signals, first, time, old, nodes)
            if is_dense:
                dense_product(weights, old, new)
            else:
                _sparse_product(ends, offsets, values, old, new)
            squares = broadcast(0.0)
            for node in range(nodes):
                value = activate(activation, load(new, node * WIDTH))
                if leak != 1:
                    value = fma(leak, value, (1 - leak) * load(old, node * WIDTH))
                store(new, node * WIDTH, value)
                squares = fma(value, value, squares)
            if time == times[slot]:
                record(new, squares, first, slot, norms, states, readout, sums)
                slot += 1
            old, new = new, old
        save(old, state, first)
