"""The raw contents of a data file, as the parsers return them: rows, arrays or sound.

None of these types says yet which values are labels, times or channels.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

NumberedRow = tuple[int, list[str]]  # The number of a line in the file, and its cells.
# Rows are read again on every pass, because cells take ten times the memory of their file.
RowReader = Callable[[], Iterator[NumberedRow]]

HEAD_ROWS = 300  # The first rows of a table, from which its layout is inferred.


class ReadWarning(UserWarning):
    """A file was read, but it may mean something else. The message names what would settle it."""


@dataclass
class Remarks:
    """The notes and warnings for the user that are collected while a data file is read."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        """Add a phrase, such as "labels from the paths", to the summary of what was read."""
        self.notes.append(text)

    def warn(self, text: str) -> None:
        """Add a sentence that will be issued as a ``ReadWarning``."""
        self.warnings.append(text)

    def issue_warnings(self, path: Path) -> None:
        """Issue each distinct warning once, after the path of the data that it concerns."""
        for text in dict.fromkeys(self.warnings):
            warnings.warn(f"{path}: {text}", ReadWarning, stacklevel=3)


@dataclass(frozen=True)
class Sheet:
    """The rows of a text file or worksheet, before titles and header are told from the data."""

    path: Path
    rows: RowReader
    separator: str | None = None  # It is set only if the rows are the lines of the file.


@dataclass(frozen=True)
class Table:
    """Rows of data under an optional row of names.

    Attributes
    ----------
    names
        The names of the columns, or an empty list if there is no header.
    head
        The first rows of data as text, each padded to ``width`` cells.
    decimal, separator, lines_above
        For delimited text: its decimal mark, its separator, and the number of lines that come
        before the data.
    types
        The type of each column, in a format that declares them: "numeric", "nominal" or "string".
    signals, times
        For a format that stores a whole signal beside the cells of each row: those signals, as
        (time, channels) arrays, and their time stamps in seconds if they have any.
    sample, is_ragged
        Where each row is a signal: rows drawn from the whole table, and whether rows differ in
        their number of cells.
    index_base
        For a sparse format, the index of the first value of each signal.
    columns
        The whole table, in a format that stores arrays.
    """

    path: Path
    rows: RowReader
    names: list[str]
    head: list[list[str]]
    width: int
    decimal: str = "point"
    separator: str | None = None
    lines_above: int = 0
    types: list[str] = field(default_factory=list)
    signals: list[np.ndarray] = field(default_factory=list)
    times: list[np.ndarray] = field(default_factory=list)
    sample: list[list[str]] = field(default_factory=list)
    is_ragged: bool = False
    index_base: int | None = None
    columns: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def of_rows(
        cls, path: Path, rows: list[NumberedRow], names: list[str], **fields: object
    ) -> Self:
        """Make a table from rows that are in memory and all have the same number of cells."""
        head = [cells for _, cells in rows[:HEAD_ROWS]]
        return cls(path, partial(iter, rows), names, head, len(head[0]), **fields)  # type: ignore[arg-type]

    @classmethod
    def of_columns(cls, path: Path, columns: list[np.ndarray], names: list[str]) -> Self:
        """Make a table from arrays of one length."""

        def rows() -> Iterator[NumberedRow]:
            return enumerate((list(map(str, row)) for row in zip(*columns, strict=True)), 1)

        head = [cells for _, cells in islice(rows(), HEAD_ROWS)]
        return cls(path, rows, names, head, len(columns), columns=columns)

    def place(self, line: int) -> str:
        """Return how a message refers to a line of the file, such as "a.csv, line 3"."""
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
