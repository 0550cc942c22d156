"""The compiled loop for the sums of products that a ridge regression on states needs.

They take most of the time of the paper's study. This loop reads each state once for both sums, and
copies less than a general matrix product does.
"""

import numpy as np

from rescore.kernels.access import STRIP, load_strip, store
from rescore.kernels.compiler import inline
from rescore.kernels.interface import WIDTH
from rescore.kernels.lanes import broadcast, fma


@inline
def _add_products(
    rows: np.ndarray, first: int, signals: range, strip: np.ndarray, out: np.ndarray, column: int
) -> None:
    """Add the products of ``rows[first:]`` with a strip of nodes to ``out``, six rows at a time."""
    last, width = len(rows) - 1, out.shape[1]
    for row in range(first, len(rows), 6):
        a, b, c = rows[row], rows[min(row + 1, last)], rows[min(row + 2, last)]
        d, e, f = rows[min(row + 3, last)], rows[min(row + 4, last)], rows[min(row + 5, last)]
        of_a = of_b = of_c = of_d = of_e = of_f = broadcast(0.0, load_strip(strip, 0))
        for signal in signals:
            nodes, at = load_strip(strip, (signal - signals.start) * STRIP), np.uintp(signal)
            of_a, of_b = fma(a[at], nodes, of_a), fma(b[at], nodes, of_b)
            of_c, of_d = fma(c[at], nodes, of_c), fma(d[at], nodes, of_d)
            of_e, of_f = fma(e[at], nodes, of_e), fma(f[at], nodes, of_f)
        place = row * width + column
        for total in (of_a, of_b, of_c, of_d, of_e, of_f):
            store(out, place, load_strip(out, place) + total)
            place += width


def run(
    state: np.ndarray,
    targets: np.ndarray,
    first: int,
    end: int,
    strip: np.ndarray,
    gram: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Add ``state @ state.T`` to ``gram``, and ``targets @ state.T`` to ``moments``.

    Only the columns from ``first``, a multiple of ``WIDTH``, to ``end`` are computed, and of
    ``gram`` only the lower triangle. Both outputs need five spare rows, and columns up to a
    multiple of ``WIDTH``. ``strip`` is flat scratch space, with ``WIDTH`` values for each of the
    signals that are summed at a time. Columns of ``state`` past those of ``targets`` are not read.
    """
    count, at_once = targets.shape[1], len(strip) // WIDTH
    start = 0
    while start < count:
        left = count - start
        # The last two blocks share the rest, as in OpenBLAS, so that the sums are rounded alike.
        size = (left + 1) // 2 if at_once < left < 2 * at_once else min(left, at_once)
        signals, start = range(start, start + size), start + size
        for column in range(first, end, STRIP):
            for lane in range(min(STRIP, end - column)):
                values = state[column + lane]
                for signal in signals:
                    at = (signal - signals.start) * STRIP + lane
                    strip[np.uintp(at)] = values[np.uintp(signal)]
            _add_products(state, column, signals, strip, gram, column)
            _add_products(targets, 0, signals, strip, moments, column)
