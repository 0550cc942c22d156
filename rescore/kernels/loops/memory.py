"""The kernel of a linear memory, ``m(t) = A m(t - 1) + B u(t)``, which has ``TAPS`` states.

Each step depends on the one before, so the kernel takes several steps at once. One vector holds the
states after each of them, which are all linear in the last known state and the new samples.
"""

import numpy as np

from rescore.kernels.access import load, store
from rescore.kernels.compiler import inline
from rescore.kernels.interface import TAPS, WIDTH
from rescore.kernels.lanes import broadcast, fma

# The states of one step take this many values, of which the last is unused.
STATE_SIZE = TAPS + 1
STEPS_AT_ONCE = WIDTH // STATE_SIZE
# This is added to every state. Without it, a memory of silence would decay into subnormal numbers,
# on which a CPU is about a hundred times slower.
_FLOOR = 1e-20


@inline
def remember(
    transition: np.ndarray, steps: int, inputs: np.ndarray, row: int, states: np.ndarray, place: int
) -> None:
    """Run the memory over ``steps`` samples of one ``row`` of the (signals, rows, time) inputs.

    The state after sample ``t`` goes to ``states[signal, place, (t + 1) * STATE_SIZE:]``, and the
    values before the first state must be zero. ``transition`` holds a vector of weights for each
    state, and then for each new sample. Both arrays must have room for whole vectors of steps.
    """
    floor = broadcast(_FLOOR, load(transition, 0))
    for block in range((steps + STEPS_AT_ONCE - 1) // STEPS_AT_ONCE):
        for signal in range(len(inputs)):
            samples, memory = inputs[signal, row], states[signal, place]
            total = floor
            for step in range(STEPS_AT_ONCE):
                sample = samples[np.uintp(block * STEPS_AT_ONCE + step)]
                total = fma(load(transition, (TAPS + step) * WIDTH), sample, total)
            for state in range(TAPS):
                value = memory[np.uintp(block * WIDTH + state)]
                total = fma(load(transition, state * WIDTH), value, total)
            store(memory, block * WIDTH + STATE_SIZE, total)


def run(
    transition: np.ndarray, steps: int, inputs: np.ndarray, row: int, states: np.ndarray
) -> None:
    """Run ``remember`` over ``inputs[:, row]``, and write to ``states[:, 0]``."""
    for first in range(0, len(inputs), 2):
        remember(transition, steps, inputs[first : first + 2], row, states[first : first + 2], 0)
