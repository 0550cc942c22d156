"""The ring bank's kernel. The lanes are the ``WIDTH`` nodes of one ring."""

import numpy as np

from rescore.kernels.access import load, store
from rescore.kernels.compiler import inline
from rescore.kernels.interface import TAPS, WIDTH
from rescore.kernels.lanes import Lanes, broadcast, fma, minimum, roll, sqrt, where_above

# Steps that are added up before they join the total, so that float32 can count long signals.
_SPAN = 4096


@inline
def _channel_weights(rows: np.ndarray) -> tuple[Lanes, ...]:
    """One for each of the ``TAPS``. As a tuple they stay in registers."""
    return (
        load(rows[0], 0),
        load(rows[1], 0),
        load(rows[2], 0),
        load(rows[3], 0),
        load(rows[4], 0),
        load(rows[5], 0),
        load(rows[6], 0),
    )


@inline
def _step(
    drive: Lanes, feedback: Lanes, lines: np.ndarray, at: int, sums: tuple[Lanes, Lanes]
) -> tuple[Lanes, Lanes]:
    """Overwrite the state of one delay ago with the new one, and add that to the sums."""
    total = fma(feedback, roll(load(lines, at)), drive)
    state = where_above(total, 0.0, minimum(total, 1.0), 0.0)
    store(lines, at, state)
    active, activity = sums
    return where_above(total, 0.0, active + 1.0, active), activity + state


@inline
def _add(sums: tuple[Lanes, Lanes], totals: np.ndarray, ring: int) -> None:
    for kind in range(2):
        store(totals[kind], ring * WIDTH, load(totals[kind], ring * WIDTH) + sums[kind])


@inline
def _drive_pair(
    reads: int,
    delay: int,
    places: np.ndarray,
    rows: np.ndarray,
    steps: int,
    one: np.ndarray,
    other: np.ndarray,
    lines: np.ndarray,
    totals: np.ndarray,
    ring: int,
) -> None:
    """Two signals at once: while one waits for its last state, the other computes."""
    weights, biases, feedback = _channel_weights(rows), load(rows[-2], 0), load(rows[-1], 0)
    first, zero, slot = places[0], broadcast(0.0, biases), 0
    for offset in range(0, 2 * delay * WIDTH, WIDTH):
        store(lines, offset, zero)
    for start in range(0, steps, _SPAN):
        sums_a = sums_b = zero, zero
        for time in range(start, min(start + _SPAN, steps)):
            a = b = biases
            for tap in range(TAPS):
                at = np.uintp(first + tap * delay + time)
                a, b = fma(weights[tap], one[at], a), fma(weights[tap], other[at], b)
            for tap in range(TAPS, reads * TAPS):
                weight, at = load(rows, tap * WIDTH), np.uintp(places[tap] + time)
                a, b = fma(weight, one[at], a), fma(weight, other[at], b)
            sums_a = _step(a, feedback, lines, 2 * slot * WIDTH, sums_a)
            sums_b = _step(b, feedback, lines, (2 * slot + 1) * WIDTH, sums_b)
            slot = slot + 1 if slot + 1 < delay else 0
        _add(sums_a, totals[0], ring)
        if len(totals) > 1:
            _add(sums_b, totals[1], ring)


def run(
    reads: int,
    delays: np.ndarray,
    taps: np.ndarray,
    coefficients: np.ndarray,
    steps: int,
    inputs: np.ndarray,
    lines: np.ndarray,
    summaries: np.ndarray,
) -> None:
    """A ring's ``coefficients`` are a row of weights per tap, then its biases and its feedback.

    ``lines`` holds the ring's last ``delay`` states for two signals. ``summaries`` starts at zero.
    """
    for signal in range(0, len(inputs), 2):
        one, other = inputs[signal], inputs[min(signal + 1, len(inputs) - 1)]
        totals = summaries[signal : signal + 2]
        for ring in range(len(delays)):
            rows = coefficients[ring]
            _drive_pair(
                reads, delays[ring], taps[ring], rows, steps, one, other, lines, totals, ring
            )
        for offset in range(0, totals.size, WIDTH):
            store(totals, offset, sqrt(load(totals, offset) / steps))
