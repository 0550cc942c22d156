"""Read signals from a file or folder in any of the formats of docs/data-formats.md."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from rescore.data.layout import Format, Layout
from rescore.data.readers.contents import Contents, Expected
from rescore.data.readers.limits import check_size
from rescore.data.readers.text import number, text_format
from rescore.data.signals import Signals
from rescore.errors import InputError

__all__ = ["Contents", "Expected", "read", "required_labels"]

# Imported on demand, since scipy and scikit-learn take seconds to load.
_READERS = {
    "csv": "rescore.data.readers.delimited",
    "ts": "rescore.data.readers.ts",
    "arff": "rescore.data.readers.arff",
    "libsvm": "rescore.data.readers.libsvm",
    "mat": "rescore.data.readers.mat",
    "npz": "rescore.data.readers.npz",
    "folder": "rescore.data.readers.folder",
}
_SUFFIXES: dict[str, Format] = {".ts": "ts", ".arff": "arff", ".mat": "mat", ".npz": "npz"}
_SIGNATURES: dict[bytes, Format] = {b"MATLAB 5.0": "mat", b"PK\x03\x04": "npz"}


def read(
    path: Path,
    layout: Layout = Layout(),  # noqa: B008
    like: Expected | None = None,
    labelled: bool = True,
) -> Contents:
    """Read ``path``, or raise an ``InputError`` that names the place and the cause.

    What ``layout`` leaves open is inferred, with the help of the training data ``like``.
    """
    try:
        check_size(path, path.stat().st_size, "bytes")
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{path}: not a regular file. Save the data to a file first.")
        name = layout.format or _format(path)
        reader = import_module(_READERS[name])
        contents = reader.read(path, layout.model_copy(update={"format": name}), like)
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}.") from None
    description = {"label": contents.layout.label, "channel_names": None, "sample_rate": None}
    contents = replace(contents, description=description | {"is_sound": False, "flat": False})
    if not labelled or layout.label == "none" or contents.signals.labels is None:
        unlabelled = contents.layout.model_copy(update={"label": "none"})
        return replace(contents, signals=replace(contents.signals, labels=None), layout=unlabelled)
    classes = sorted(set(contents.signals.labels))
    words = [name for name in classes if number(name) is None]
    if len(words) == 1 and len(classes) > 2:
        contents.notes.append(f"the label '{words[0]}' is a class, although the rest are numbers")
    return contents


def required_labels(path: str | Path, signals: Signals) -> np.ndarray:
    if signals.labels is None:
        raise InputError(f"{path} has no labels. If it has, say where with the option `label`.")
    return signals.labels


def _format(path: Path) -> Format:
    if path.is_dir():
        return "folder"
    with path.open("rb") as file:
        start = file.read(16)
    signed = next((name for mark, name in _SIGNATURES.items() if start.startswith(mark)), None)
    return signed or _SUFFIXES.get(path.suffix.lower()) or text_format(path)
