"""The compiled loop over time for a bank: many small rings of nodes that filter a signal.

One vector holds the ``WIDTH`` nodes of one ring. reservoirs/rings.py gives their equation.
"""

import numpy as np

from rescore.kernels.access import load, store
from rescore.kernels.compiler import inline
from rescore.kernels.interface import TAPS, WIDTH
from rescore.kernels.lanes import Lanes, broadcast, fma, minimum, roll, sqrt, where_above

# Where a ring finds its readings: the number of channels, the row of each, and then ``start``,
# ``spacing`` and ``pace``. Reading k at step t is value ``start + k spacing + t pace`` of a row.
Layout = tuple[int, np.ndarray, int, int, int]
# So many steps are added up before they join the total, which lets float32 count long signals.
_SPAN = 4096


@inline
def _first_weights(coefficients: np.ndarray) -> tuple[Lanes, ...]:
    """Return the weights of the first channel's ``TAPS`` readings. A tuple stays in registers."""
    return (
        load(coefficients[0], 0),
        load(coefficients[1], 0),
        load(coefficients[2], 0),
        load(coefficients[3], 0),
        load(coefficients[4], 0),
        load(coefficients[5], 0),
        load(coefficients[6], 0),
    )


@inline
def _totals(
    readings: np.ndarray,
    layout: Layout,
    steps: int,
    delay: int,
    coefficients: np.ndarray,
    history: np.ndarray,
) -> tuple[Lanes, Lanes]:
    """Drive a ring, and return each node's number of active steps and the sum of its states."""
    channels, rows, start, spacing, pace = layout
    weights = _first_weights(coefficients)
    biases, feedback = load(coefficients[-2], 0), load(coefficients[-1], 0)
    first_row, last_row = readings[rows[0]], readings[rows[channels - 1]]
    zero, slot = broadcast(0.0, biases), 0
    for offset in range(0, delay * WIDTH, WIDTH):
        store(history, offset, zero)
    all_active = all_states = zero
    for first in range(0, steps, _SPAN):
        active = states = zero
        for time in range(first, min(first + _SPAN, steps)):
            total, now = biases, start + time * pace
            for tap in range(TAPS):
                total = fma(weights[tap], first_row[np.uintp(now + tap * spacing)], total)
            for tap in range(TAPS if channels > 1 else 0):
                weight = load(coefficients, (TAPS + tap) * WIDTH)
                total = fma(weight, last_row[np.uintp(now + tap * spacing)], total)
            if delay:
                total = fma(feedback, roll(load(history, slot * WIDTH)), total)
            state = where_above(total, 0.0, minimum(total, 1.0), 0.0)
            active, states = where_above(total, 0.0, active + 1.0, active), states + state
            if delay:
                store(history, slot * WIDTH, state)
                slot = slot + 1 if slot + 1 < delay else 0
        all_active, all_states = all_active + active, all_states + states
    return all_active, all_states


@inline
def drive_ring(
    readings: np.ndarray,
    layout: Layout,
    steps: int,
    delay: int,
    coefficients: np.ndarray,
    history: np.ndarray,
    summaries: np.ndarray,
    ring: int,
) -> None:
    """Drive one ring with one signal, and write its part of the signal's (2, nodes) ``summaries``.

    The ring reads one or two rows of the (rows, values) ``readings``. ``coefficients`` holds a
    vector of weights for each reading, then the biases and then the feedback. ``history`` is room
    for the ring's last ``delay`` states. A delay of 0 means that the ring has no feedback.
    """
    # Each constant delay gets a loop of its own. That for 0 skips the feedback. That for 1, where
    # each step waits for the one before, keeps the state in registers, which halves the wait.
    if delay == 0:
        active, states = _totals(readings, layout, steps, 0, coefficients, history)
    elif delay == 1:
        active, states = _totals(readings, layout, steps, 1, coefficients, history)
    else:
        active, states = _totals(readings, layout, steps, delay, coefficients, history)
    store(summaries[0], ring * WIDTH, sqrt(active / steps))
    store(summaries[1], ring * WIDTH, sqrt(states / steps))


def run(
    channels: int,
    rows: np.ndarray,
    delays: np.ndarray,
    feedback_delays: np.ndarray,
    coefficients: np.ndarray,
    steps: int,
    inputs: np.ndarray,
    history: np.ndarray,
    summaries: np.ndarray,
) -> None:
    """Fill the (signals, 2, nodes) ``summaries`` from rings that read taps.

    ``inputs`` is (signals, rows, time), with equally many zeros before and after the ``steps``
    samples. The four arrays before ``steps`` have an entry per ring, and ``delays`` are the
    distances between its taps. ``drive_ring`` describes the others.
    """
    margin = (inputs.shape[2] - steps) // 2
    for signal in range(len(inputs)):
        readings, own = inputs[signal], summaries[signal]
        for ring in range(len(delays)):
            spacing, delay = delays[ring], feedback_delays[ring]
            layout = channels, rows[ring], margin - TAPS // 2 * spacing, spacing, 1
            drive_ring(readings, layout, steps, delay, coefficients[ring], history, own, ring)
