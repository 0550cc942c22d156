"""The raw contents of a file, as the parsers return them, and how large they may be."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from rescore.support.errors import InputError

NumberedRow = tuple[int, list[str]]  # The number of a line in the file, and its cells.
# Rows are read again on every pass, because cells take ten times the memory of their file.
RowReader = Callable[[], Iterator[NumberedRow]]
TextReader = Callable[..., Iterator[tuple[int, str]]]  # Pieces, with the lines before each.

HEAD_ROWS = 300  # The first rows of a table, from which its layout is inferred.
_NOTES = ContextVar[list[str]]("notes")
LIMITS = {
    "bytes": 2**30,
    "values": 2**27,  # This is 1 GiB of float64.
    "signals": 1_000_000,
    "lines": 20_000_000,
    "characters in a line": 2**24,
    "characters in a label": 200,
    "steps in a sparse row": 1_000_000,
}


def check_size(place: Path | str, count: float, unit: str) -> None:
    """Raise an ``InputError`` about ``place`` if ``count`` exceeds the limit for ``unit``."""
    if count > LIMITS[unit]:
        raise InputError(f"{place}: too large; the limit is {LIMITS[unit]:,} {unit}.")


@contextmanager
def noting() -> Iterator[list[str]]:
    """Collect the notes that are made while a file is read."""
    token = _NOTES.set(notes := list[str]())
    try:
        yield notes
    finally:
        _NOTES.reset(token)


def note(text: str) -> None:
    """Add a phrase, such as "labels from the paths", to the summary of what is being read."""
    if (notes := _NOTES.get(None)) is not None and text not in notes:
        notes.append(text)


def warn(text: str) -> None:
    """Tell the user of data that was left out, although the rest was read correctly."""
    warnings.warn(text, stacklevel=2)


@dataclass(frozen=True)
class Sheet:
    """The rows of a text file or worksheet, before titles and header are told from the data."""

    path: Path
    rows: RowReader
    separator: str | None = None  # It is set only if the rows are the lines of the file.
    text: TextReader | None = None  # It takes the number of lines to skip.


@dataclass(frozen=True)
class Table:
    """Rows of data under an optional row of names. It does not say what each column holds."""

    path: Path
    rows: RowReader
    names: list[str]  # It is empty if there is no header.
    head: list[list[str]]  # The first rows, each padded to `width` cells.
    width: int
    decimal: str = "point"
    separator: str | None = None
    text: TextReader | None = None  # The same rows as `rows`, for a quicker conversion in bulk.
    columns: list[np.ndarray] = field(default_factory=list)  # The same, if stored as arrays.
    types: list[str] = field(default_factory=list)  # If declared: numeric, nominal or string.
    # Some formats store a whole (time, channels) signal, and perhaps its times, beside each row.
    signals: list[np.ndarray] = field(default_factory=list)
    times: list[np.ndarray] = field(default_factory=list)
    index_base: int | None = None  # The index of a sparse signal's first value.
    # Where each row is a signal, these hold rows from the whole table, and whether widths differ.
    sample: list[list[str]] = field(default_factory=list)
    is_ragged: bool = False

    @classmethod
    def of_rows(
        cls, path: Path, rows: list[NumberedRow], names: list[str], **fields: object
    ) -> Self:
        """Make a table from rows that are in memory and all have the same number of cells."""
        head = [cells for _, cells in rows[:HEAD_ROWS]]
        return cls(path, partial(iter, rows), names, head, len(head[0]), **fields)  # type: ignore[arg-type]

    @classmethod
    def of_columns(cls, path: Path, columns: list[np.ndarray], names: list[str]) -> Self:
        def rows() -> Iterator[NumberedRow]:
            return enumerate((list(map(str, row)) for row in zip(*columns, strict=True)), 1)

        head = [cells for _, cells in islice(rows(), HEAD_ROWS)]
        return cls(path, rows, names, head, len(columns), columns=columns)

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"


@dataclass(frozen=True)
class NamedArrays:
    """The arrays of a MATLAB, NumPy or HDF5 file."""

    path: Path
    arrays: dict[str, np.ndarray]


@dataclass(frozen=True)
class Sound:
    """The (time, channels) samples of a sound file, where full scale is 1, and their rate."""

    path: Path
    samples: np.ndarray
    rate: int


ParsedFile = Sheet | Table | NamedArrays | Sound
