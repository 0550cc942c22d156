"""Gather the results of the jobs on sequence tasks, and write them as CSV files."""

from collections.abc import Iterable
from pathlib import Path

from rescore.io import archive
from rescore.io.tables import Row, write_csv

# The columns that open each table. They stand in its header even if it has no rows.
COLUMNS = {
    "errors": "task reservoir trial metric error",
    "search": "task reservoir trial evaluations validation_nmse readout_size ridge_lambda",
    "search_attempts": "task reservoir trial step attempt loss",
    "standings": "task metric reservoir error low high verdict",
    "comparisons": "task metric reservoir compared_with measure effect low high verdict",
    "capacity": "reservoir degree capacity",
    "memory": "reservoir delay capacity",
}


def gather_rows(paths: Iterable[str], table: str) -> list[Row]:
    """Return the rows of the result table named ``table`` from all the job files at ``paths``."""
    return [row for path in paths for row in archive.peek(path, table)]


def write_table(table: str, rows: list[Row], path: str) -> None:
    """Write ``rows`` as a CSV file, starting with the columns that ``COLUMNS[table]`` lists."""
    columns = COLUMNS[table].split()
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        if rows:
            write_csv([dict.fromkeys(columns) | row for row in rows], file)
        else:
            print(*columns, sep=",", file=file)
