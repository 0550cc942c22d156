"""The time-delay reservoir's kernel for one sequence. A vector holds a group of nodes.

It takes the masked steps between two samples all at once, as the kernel for many signals does, and
gives the same states to the last bit.
"""

import numpy as np

from rescore.kernels.access import load_group, store
from rescore.kernels.activations import activate
from rescore.kernels.interface import NODE_GROUP
from rescore.kernels.lanes import broadcast, fma


def run(
    is_at_rest: bool,
    beta: float,
    activation: int,
    work: np.ndarray,
    inputs: np.ndarray,
    states: np.ndarray,
) -> None:
    """Run a time-delay reservoir over one sequence, and fill the (time, nodes) ``states``.

    ``inputs`` starts with the sample before the sequence's first one.

    The rows of ``work`` are padded to whole groups of nodes, with at least one value to spare. They
    hold the initial state, an alarm, each node's gains for the channels of the previous sample, and
    its gains for those of the current one. The alarm ends up holding NaN if any node's sum was not
    finite. A reservoir that ``is_at_rest`` has had no previous sample.
    """
    state, gains = work[0], work[2:]
    nodes, channels = states.shape[1], inputs.shape[1]
    alarm = broadcast(0.0, load_group(state, 0))
    for time in range(len(states)):
        head = state[nodes] = state[0]  # A single node reads its own value from the spare place.
        for first in range(0, nodes, NODE_GROUP):
            total = beta * load_group(state, first + 1)
            for age in range(2):
                for channel in range(channels):
                    gain = load_group(gains[age * channels + channel], first)
                    total = fma(gain, inputs[time + age, channel], total)
            alarm = fma(0.0, total, alarm)  # Zero times infinity is NaN.
            store(state, first, activate(activation, total))
        if nodes > 1:
            state[nodes - 1] = head
        if is_at_rest and time == 0:
            for node in range(1, nodes):
                state[node] = 0.0
        for node in range(nodes):
            states[time, node] = state[node]
    store(work[1], 0, alarm)
