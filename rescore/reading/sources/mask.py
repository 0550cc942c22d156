"""Read a time-delay reservoir's mask from a CSV file."""

from pathlib import Path

import numpy as np

from rescore.reading.cells import numbers
from rescore.reading.columns.header import find_table
from rescore.reading.layout import Layout
from rescore.reading.parsed import Remarks, Table
from rescore.reading.parsers import delimited
from rescore.reading.parsers.delimited import find_separator
from rescore.reading.recordings.signal_rows import fitted
from rescore.reading.schema import Schema
from rescore.support.errors import InputError


def read_mask(path: Path) -> np.ndarray:
    """Read a time-delay reservoir's input mask from a CSV file, as an (entries, channels) array.

    The mask is the fixed pattern that multiplies each input sample. The file has a row for each of
    its entries.
    """
    if not path.is_file():
        raise InputError(f"The mask {str(path)!r} is neither a kind of mask nor a file.")
    layout = Layout(separator=find_separator(path, None, Layout()))
    sheet = delimited.parse(path, layout, Remarks())
    table = find_table(sheet, layout, Schema(), True, Remarks())
    return np.array([_entry(table, line, cells) for line, cells in table.rows()])


def _entry(table: Table, line: int, cells: list[str]) -> np.ndarray:
    place = table.place(line)
    first = 1 if table.names[:1] == [""] else 0  # pandas writes row numbers under an empty name.
    values = numbers(fitted(table, line, cells)[first:], lambda _: place, table.decimal, [])
    if np.isnan(values).any():
        raise InputError(f"{place}: a value of the mask is missing.")
    return values
