"""Recognise the rows of totals with which a spreadsheet often ends."""

import numpy as np

from rescore.reading.cells import numbers_among
from rescore.reading.column_names import total_word
from rescore.reading.parsed import NumberedRow


def count_captioned(rows: list[NumberedRow]) -> int:
    """Return how many of the last rows hold a word such as "Total" that no row above them has."""
    end = len(rows)
    while end > 2 and (word := total_word(rows[end - 1][1])):
        if any(word in cells for _, cells in rows[: end - 1]):
            break
        end -= 1
    return len(rows) - end


def cannot_be_signal(cells: list[str], above: list[str]) -> bool:
    """Return whether a row with a word such as "Total" is too unlike the row ``above`` for data."""
    pairs = zip(cells, above, strict=False)
    is_misplaced = any(total_word([cell]) and numbers_among([other]) for cell, other in pairs)
    return is_misplaced or 2 * len(numbers_among(cells)) < len(numbers_among(above))


def sums_up(row: np.ndarray, above: list[np.ndarray], or_mean: bool, is_captioned: bool) -> bool:
    """Return whether a row holds the sums or means of those above. A caption excuses rounding."""
    if len(above) < (2 if is_captioned else 3) or any(x.shape != row.shape for x in above):
        return False
    with np.errstate(all="ignore"):
        total = np.nansum(above, axis=0)
        mean = total / np.isfinite(above).sum(axis=0)
        spread = np.nan_to_num(np.abs(above[0] - mean)).max()
        for expected in [total, mean] if or_mean else [total]:
            precision = np.inf if is_captioned else 0.005 * np.abs(expected).max()
            if np.fmax.reduce(np.abs(row - expected), axis=None) < min(precision, 0.05 * spread):
                return True
    return False
