"""Load a study's signals from where the config says they are."""

from pathlib import Path
from typing import Any

import numpy as np

from rescore.data.download import fetch_usps
from rescore.data.layout import Layout
from rescore.data.pool import Pool
from rescore.data.readers import Expected, read
from rescore.data.signals import Signals, in_natural_order
from rescore.errors import InputError


def load_pool(
    builtin: str | None, files: list[str], layout: dict[str, Any], data_dir: str
) -> tuple[Pool, list[str]]:
    """The signals of a built-in set or of one or two files, and lines that say what was read."""
    parts = _load_builtin(builtin, Path(data_dir)) if builtin else _read(files, Layout(**layout))
    return Pool.of(*parts.values()), [f"Read {name}: {x.describe()}" for name, x in parts.items()]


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
    train = _labelled(files[0], first.signals)
    name = f"{files[0]} ({'; '.join(first.notes)})" if first.notes else files[0]
    if len(files) > 1:
        lengths = {len(signal) for signal in train.values}
        steps = lengths.pop() if len(lengths) == 1 else None
        classes = tuple(in_natural_order(np.asarray(train.labels)))
        like = Expected(steps, train.channels, classes, first.layout.label)
        second = read(Path(files[1]), layout, like)
        test = second.test or second.signals
    elif first.test:
        test = first.test
    else:
        return {name: train}
    if test.channels != train.channels:
        raise InputError(f"{files[-1]} has {test.channels} channels, not {train.channels}.")
    return {name: train, f"{files[-1]} (test)": _labelled(files[-1], test)}


def _labelled(file: str, signals: Signals) -> Signals:
    if signals.labels is None:
        raise InputError(f"{file} has no labels. If it has, say where with the option `label`.")
    return signals
