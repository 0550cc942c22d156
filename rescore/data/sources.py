"""Load a study's signals from where the config says they are."""

from pathlib import Path
from typing import Any

import numpy as np

from rescore.data.download import fetch_usps
from rescore.data.layout import Layout
from rescore.data.pool import Pool
from rescore.data.readers import Expected, read, required_labels
from rescore.data.signals import Signals, in_natural_order
from rescore.errors import InputError


def load_pool(
    builtin: str | None, files: list[str], layout: dict[str, Any], data_dir: str
) -> tuple[Pool, list[str]]:
    """The signals of a built-in set or of one or two files, and lines that say what was read."""
    parts = _load_builtin(builtin, Path(data_dir)) if builtin else _read(files, Layout(**layout))
    return Pool.of(*parts.values()), [f"Read {name}: {x.describe()}" for name, x in parts.items()]


def files_read(files: list[str], layout: dict[str, Any]) -> list[Path]:
    """Every file on which ``load_pool`` depends, found without reading any."""
    found: set[Path] = set()
    for path in map(Path, files):
        found |= {*path.rglob("*"), path / (layout.get("label_table") or "")}
    return sorted(file for file in found if file.is_file())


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


def _read(files: list[str], layout: Layout) -> dict[str, Signals]:
    first = read(Path(files[0]), layout)
    train, test = first.signals, first.test
    classes = tuple(in_natural_order(required_labels(files[0], train)))
    parts = {" ".join([files[0], *(f"({note})" for note in first.notes)]): train}
    if len(files) > 1:
        steps = train.values.shape[1] if isinstance(train.values, np.ndarray) else None
        like = Expected(steps, train.channels, classes, first.layout.label)
        second = read(Path(files[1]), layout, like)
        test = second.test or second.signals
    if test is not None:
        required_labels(files[-1], test)
        if test.channels != train.channels:
            raise InputError(f"{files[-1]} has {test.channels} channels, not {train.channels}.")
        parts[f"{files[-1]} (test)"] = test
    return parts
