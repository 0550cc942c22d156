"""Read the result tables that workflow jobs have stored into pandas DataFrames."""

from collections import defaultdict
from collections.abc import Iterable

from rescore.analysis.series import Tables, frame
from rescore.io import archive


def gather_frames(paths: Iterable[str]) -> Tables:
    """Join the result tables in these files by name, into DataFrames. Empty ones are left out."""
    tables: dict[str, list] = defaultdict(list)
    for path in dict.fromkeys(paths):
        for name, rows in archive.load(path).items():
            tables[name] += rows
    return {name: frame(rows) for name, rows in tables.items() if rows}
