"""The ring bank's kernel. The lanes are the ``WIDTH`` nodes of one ring."""

import numpy as np

from rescore.kernels.lanes import (
    broadcast,
    fma,
    load,
    maximum,
    minimum,
    roll,
    sqrt,
    store,
    where_above,
)
from rescore.kernels.runtime import WIDTH


def run(
    delays: np.ndarray,
    taps: np.ndarray,
    weights: np.ndarray,
    biases: np.ndarray,
    feedback: np.ndarray,
    steps: int,
    inputs: np.ndarray,
    line: np.ndarray,
    summaries: np.ndarray,
) -> None:
    """``line`` holds a ring's last ``delay`` states, each overwritten just after it is read."""
    rings, tap_count = taps.shape
    zero = broadcast(0.0)
    for signal in range(len(inputs)):
        for ring in range(rings):
            for slot in range(delays[ring]):
                store(line, slot * WIDTH, zero)
            active, activity, slot = zero, zero, 0
            for time in range(steps):
                total = load(biases, ring * WIDTH)
                for tap in range(tap_count):
                    sample = inputs[signal, np.uintp(taps[ring, tap] + time)]
                    total = fma(load(weights, (ring * tap_count + tap) * WIDTH), sample, total)
                total = fma(load(feedback, ring * WIDTH), roll(load(line, slot * WIDTH)), total)
                state = minimum(maximum(total, -1.0), 1.0)
                store(line, slot * WIDTH, state)
                slot = slot + 1 if slot + 1 < delays[ring] else 0
                active = where_above(state, 0.0, active + 1.0, active)
                activity = activity + maximum(state, 0.0)
            first = (signal * rings + ring) * 2 * WIDTH
            store(summaries, first, sqrt(active / steps))
            store(summaries, first + WIDTH, sqrt(activity / steps))
