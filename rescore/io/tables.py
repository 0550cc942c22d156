"""Write result tables as CSV, and make users' text safe to print."""

import codecs
import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from rescore.support.files import write_atomically

Row = dict[str, Any]  # one row of a result table, by the names of its columns

# Text that only apostrophes keep from being a formula counts too, so that the guard can be undone.
_FORMULA = re.compile(r"'*([=@\t\r]|[+-](?!\d*\.?\d*(e[+-]?\d+)?\Z))", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def write_csv(rows: list[Row], file: TextIO) -> None:
    """Write the rows with a header, whose columns stand in the order in which they first occur."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.DictWriter(file, columns, lineterminator="\n")
    writer.writerow({column: spreadsheet_safe(column) for column in columns})
    writer.writerows(
        {column: spreadsheet_safe(value) for column, value in row.items()} for row in rows
    )


def write_table(
    path: Path,
    header: list[str],
    rows: Iterable[np.ndarray],
    texts: dict[str, list[str]] | None = None,
) -> None:
    """Write rows of numbers as CSV one by one, each after its cells in the columns ``texts``."""
    with write_atomically(path) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file), lineterminator="\n")
        writer.writerow([*(texts := texts or {}), *header])
        for index, row in enumerate(rows):
            cells = [spreadsheet_safe(column[index]) for column in texts.values()]
            writer.writerow(cells + [f"{value + 0.0:.9g}" for value in row.tolist()])


def printable(text: str) -> str:
    """Return the text with its line breaks and terminal control characters spelt out."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def spreadsheet_safe(value: object) -> object:
    """Return a value for a CSV cell, with an apostrophe before text that would run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unguarded(cell: str) -> str:
    """Return the text that ``spreadsheet_safe`` made this cell from."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
