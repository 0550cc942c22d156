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
    coefficients: np.ndarray,
    steps: int,
    inputs: np.ndarray,
    line: np.ndarray,
    summaries: np.ndarray,
) -> None:
    """A ring's ``coefficients`` are a row of weights per tap, then its biases and its feedback.

    ``line`` holds the ring's last ``delay`` states, each overwritten just after it is read.
    """
    zero = broadcast(0.0)
    for signal in range(len(inputs)):
        for ring in range(len(delays)):
            samples, places, rows = inputs[signal], taps[ring], coefficients[ring]
            biases, feedback = load(rows[-2], 0), load(rows[-1], 0)
            delay = delays[ring]
            for slot in range(delay):
                store(line, slot * WIDTH, zero)
            active, activity, slot = zero, zero, 0
            for time in range(steps):
                total = biases
                for tap in range(len(places)):
                    sample = samples[np.uintp(places[tap] + time)]
                    total = fma(load(rows, tap * WIDTH), sample, total)
                total = fma(feedback, roll(load(line, slot * WIDTH)), total)
                state = minimum(maximum(total, 0.0), 1.0)
                store(line, slot * WIDTH, state)
                slot = slot + 1 if slot + 1 < delay else 0
                active = where_above(state, 0.0, active + 1.0, active)
                activity = activity + state
            store(summaries[signal, 0], ring * WIDTH, sqrt(active / steps))
            store(summaries[signal, 1], ring * WIDTH, sqrt(activity / steps))
