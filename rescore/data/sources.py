"""Load a study's signals from where the config says they are."""

from pathlib import Path
from typing import Any

from rescore.data.download import fetch_usps
from rescore.data.layout import Layout
from rescore.data.listing import files_read
from rescore.data.pool import Pool
from rescore.data.readers.parts import read_parts
from rescore.data.signals import Signals

__all__ = ["files_read", "load_pool"]


def load_pool(
    builtin: str | None, files: list[str], layout: dict[str, Any], data_dir: str
) -> tuple[Pool, list[str]]:
    """The signals of a built-in set or of one or two files, and lines that say what was read."""
    if builtin:
        parts, description = _load_builtin(builtin, Path(data_dir)), dict[str, Any]()
    else:
        parts, description = read_parts(files, Layout(**layout))
    lines = [f"Read {name}: {part.describe()}" for name, part in parts.items()]
    return Pool.of(*parts.values(), description=description), lines


def _load_builtin(name: str, data_dir: Path) -> dict[str, Signals]:
    if name == "digits":
        from sklearn.datasets import load_digits

        pixels, digits = load_digits(return_X_y=True)
        return {name: Signals(pixels[:, :, None] / 16, digits.astype(str))}

    from rescore.data.usps import load_paper_set, load_standard_split

    if name == "usps":
        return {name: load_paper_set(fetch_usps(data_dir))}
    train, test = load_standard_split(fetch_usps(data_dir))
    return {f"{name} (train)": train, f"{name} (test)": test}
