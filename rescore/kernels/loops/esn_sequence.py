"""The echo state network's kernel for one sequence. A vector holds a group of nodes.

Each node adds up its terms in the same order as in the kernel for many signals, so the two kernels
give the same states to the last bit.
"""

import numpy as np

from rescore.kernels.access import gather, load_group, pick_from_window, store
from rescore.kernels.activations import activate, leaked
from rescore.kernels.compiler import inline
from rescore.kernels.interface import DENSE, NODE_GROUP, SPARSE, WINDOWED
from rescore.kernels.lanes import Lanes, broadcast, fma, sum_of_lanes


@inline
def _feedback(
    layout: int,
    weights: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    picks: np.ndarray,
    group: int,
    state: np.ndarray,
) -> Lanes:
    """Return the recurrent input ``w_res @ state`` for one group of ``NODE_GROUP`` nodes."""
    total = broadcast(0.0, load_group(state, 0))
    start, stop = starts[group], starts[group + 1]
    if layout == DENSE:
        for column in range(stop - start):
            total = fma(load_group(weights, (start + column) * NODE_GROUP), state[column], total)
    elif layout == WINDOWED:
        for line in range(np.uintp(start), np.uintp(stop)):
            values = pick_from_window(state, columns[line], picks[line])
            total = fma(load_group(weights, line * np.uintp(NODE_GROUP)), values, total)
    else:
        for at in range(start * NODE_GROUP, stop * NODE_GROUP, NODE_GROUP):
            total = fma(load_group(weights, at), gather(state, columns, at), total)
    return total


@inline
def _read_out(readout: np.ndarray, state: np.ndarray, outputs: np.ndarray) -> None:
    """Fill ``outputs``. A row of ``readout`` ends in its output's intercept, low and high limit."""
    for output in range(len(readout)):
        row, products = readout[output], broadcast(0.0, load_group(state, 0))
        for first in range(0, len(state), NODE_GROUP):
            products = fma(load_group(row, first), load_group(state, first), products)
        value, low, high = row[-3] + sum_of_lanes(products), row[-2], row[-1]
        outputs[output] = min(value, high) if value > low else low


def run(
    layout: int,
    weights: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    picks: np.ndarray,
    activation: int,
    leak: float,
    work: np.ndarray,
    inputs: np.ndarray,
    states: np.ndarray,
    readout: np.ndarray,
    sources: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """Run an echo state network over (time, channels) ``inputs``, into (time, nodes) ``states``.

    The first five arguments are a ``PackedWeights``. The rows of ``work`` are padded to whole
    groups of nodes. They hold the initial state, scratch space, the input weights of each channel
    and the biases. The scratch space ends up holding NaN if any node's sum was not finite.

    The last three arguments serve ``Reservoir.free_run``, whose ``states`` have no columns. In any
    other run the ``readout`` has no rows, and no input is NaN.
    """
    state, scratch, w_in, bias = work[0], work[1], work[2:], work[-1]
    groups = len(state) // NODE_GROUP
    alarm = broadcast(0.0, load_group(state, 0))
    _read_out(readout, state, outputs[0])
    for time in range(len(inputs)):
        # Every other step goes backwards, to start with the weights that are still in the cache.
        for turn in range(groups):
            group = groups - 1 - turn if time % 2 else turn
            feedback = _feedback(layout, weights, starts, columns, picks, group, state)
            store(scratch, group * NODE_GROUP, feedback)
        for first in range(0, len(state), NODE_GROUP):
            is_sorted = layout == SPARSE
            total = gather(scratch, picks, first) if is_sorted else load_group(scratch, first)
            for channel in range(inputs.shape[1]):
                sample = inputs[time, channel]
                sample = outputs[time, sources[channel]] if np.isnan(sample) else sample
                total = fma(load_group(w_in[channel], first), sample, total)
            total = total + load_group(bias, first)
            alarm = fma(0.0, total, alarm)  # Zero times infinity is NaN.
            store(state, first, leaked(leak, activate(activation, total), load_group(state, first)))
        for node in range(states.shape[1]):
            states[time, node] = state[node]
        _read_out(readout, state, outputs[time + 1])
    store(scratch, 0, alarm)
