"""Tables as lists of rows, written as CSV."""

import csv
import re
from typing import Any, TextIO

Row = dict[str, Any]

_FORMULA = re.compile(r"[=@\t\r]|[+-](?!\d*\.?\d*(e[+-]?\d+)?\Z)", re.IGNORECASE)


def write_csv(rows: list[Row], file: TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.DictWriter(file, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: _as_text(value) for column, value in row.items()} for row in rows)


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
