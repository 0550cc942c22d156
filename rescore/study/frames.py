"""The rows of many jobs as pandas tables."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from rescore import archive


def gather_frames(paths: Iterable[str]) -> dict[str, pd.DataFrame]:
    tables: dict[str, list] = defaultdict(list)
    for path in paths:
        for name, rows in archive.load(path).items():
            tables[name] += rows
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}
