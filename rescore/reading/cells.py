"""Read the text of table cells as numbers."""

import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from rescore.support.errors import InputError

# The spellings of a missing value, in lower case.
GAPS = frozenset(["", "?", "na", "n/a", "#n/a", "nan", "null", "none"])
GAPS |= {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}  # A spreadsheet's errors.
UNDECODED = "\N{REPLACEMENT CHARACTER}"
NOT_UTF8 = "not UTF-8 text. Save the file as UTF-8."
DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
# The whole part of a number with thousands marks.
_GROUPED = re.compile(r"^\s*[+-]?[1-9]\d{0,2}([,' \xa0\u202f])\d{3}(\1\d{3})*(?![\d,])")
_SWAP_MARKS = str.maketrans(",.", ".,")


def number(cell: str) -> float | None:
    """Return the value of a cell, NaN if the value is missing, or None if the cell holds text."""
    try:
        # Python alone would read 1_2 as 12. Typeset tables have a minus sign of their own.
        return None if "_" in cell else float(cell.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan if cell.strip().lower() in GAPS else None


def numbers(
    cells: list[str], place: Callable[[int], str], decimal: str, markers: list[str]
) -> np.ndarray:
    """Parse cells as floats, with NaN for gaps. ``place(index)`` starts the error for any text."""
    joined = "\0".join(cells)
    plain = joined.translate(_SWAP_MARKS).split("\0") if decimal == "comma" and cells else cells
    if "_" not in joined:
        with suppress(ValueError):
            values = np.fromiter(map(float, plain), float, len(plain))
            if not np.isinf(values).any():
                return values
    values = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells):
        if cell.strip().lower() not in markers:
            value = number(_ungrouped(plain[index]))
            if value is None or abs(value) == np.inf:
                raise InputError(f"{place(index)}: {_why_refused(cell.strip(), value, decimal)}")
            values[index] = value
    return values


def _ungrouped(cell: str) -> str:
    return _GROUPED.sub(lambda found: found[0].replace(found[1], ""), cell)


def _why_refused(cell: str, value: float | None, decimal: str) -> str:
    if value is not None:
        return "a value is infinite. Write a gap as NaN, or name it in the option `missing`."
    if UNDECODED in cell:
        return NOT_UTF8
    if re.fullmatch(r"[-+\d.,]*[.,]\d+", cell):
        return f"{cell[:40]!r} is not a number with a decimal {decimal}."
    return (
        f"{cell[:40]!r} is not a number. The option `ignore_columns` leaves a column out, and "
        "`missing` marks gaps."
    )


def without_markers(values: np.ndarray, markers: list[str]) -> np.ndarray:
    """Return the values with NaN in place of those ``markers`` that are numbers."""
    marks = np.array(numbers_among(markers))
    with np.errstate(over="ignore"):  # An instrument may have stored a marker as float32.
        marks = np.r_[marks, marks.astype(np.float32)]
    return np.where(np.isin(values, marks), np.nan, values) if marks.size else values


def numbers_among(cells: list[str]) -> list[float]:
    """Return the values of those cells that hold a number, with either decimal mark."""
    return [value for value in map(_either_way, filter(str.strip, cells)) if value is not None]


def _either_way(cell: str) -> float | None:
    value = number(cell.replace(",", "."))
    if value is None and cell[-1].isdigit():
        value = number(_ungrouped(cell)) or number(_ungrouped(cell.translate(_SWAP_MARKS)))
    return value


def is_word(cell: str) -> bool:
    """Return whether a cell starts with a letter and is neither a number nor a gap."""
    return bool(re.match(r"\W*[^\W\d]", cell)) and not numbers_among([cell])


def filled(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))
