"""Load a study's signals from where the config says they are."""

from pathlib import Path
from typing import Any

from rescore.data.builtin import load_builtin
from rescore.data.pool import Pool
from rescore.reading.layout import Layout
from rescore.reading.sources.parts import read_parts


def load_pool(
    builtin: str | None, files: list[str], layout: dict[str, Any], data_dir: str
) -> tuple[Pool, list[str]]:
    """Load a study's signals from a built-in data set or from files, and gather them in a ``Pool``.

    The second result holds lines for the user that say what was read.
    """
    if builtin:
        parts, description = load_builtin(builtin, Path(data_dir)), dict[str, Any]()
    else:
        parts, description = read_parts(files, Layout(**layout))
    lines = [f"Read {name}: {part.describe()}" for name, part in parts.items()]
    return Pool.of(*parts.values(), description=description), lines
