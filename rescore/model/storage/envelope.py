"""Write and read a model file's contents, with a format number and a checksum to verify them."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from rescore.io import archive
from rescore.support.errors import InputError

Tree = dict[str, Any]  # nested dicts and lists of numbers, text and arrays

FORMAT = 4
# The keys under which a file may hold a model, and the class that loads each.
_LOADERS = {"model": "ReservoirClassifier", "regressor": "SequenceRegressor"}


class UnusableError(InputError):
    """A model file may be sound, but needs something that this program lacks."""


def save_tree(path: str | Path, tree: Tree, key: str = "model") -> None:
    """Write a model file. ``key`` is "model" for a classifier, or "regressor"."""
    tree = _converted(tree, _from_sparse)
    archive.save(path, format=FORMAT, sha256=checksum(tree), **{key: tree})


def load_tree(path: str | Path, key: str = "model") -> tuple[Tree, int]:
    """Return the tree under ``key`` in a model file, and the file's format number.

    A file of the other sort, of a newer format, or with a wrong checksum raises an ``InputError``.
    """
    version = archive.peek(path, "format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{path} comes from a newer release: it has model format {version}, and this release "
            f"reads up to {FORMAT}. Upgrade rescore."
        )
    stored = archive.load(path, None)
    for other in stored.keys() & _LOADERS.keys() - {key}:
        raise InputError(f"{path} holds a {_LOADERS[other]}. Open it with {_LOADERS[other]}.load.")
    with archive.blaming(path):
        if type(version) is not int or version < 1 or key not in stored:
            raise ValueError("it holds no model")
        if version > 1 and stored.get("sha256") != checksum(stored[key]):
            raise ValueError("it was changed after it was written")
        return _converted(stored[key], _to_sparse), version


def _converted(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        value = {name: _converted(item, convert) for name, item in value.items()}
    elif isinstance(value, list | tuple):
        value = [_converted(item, convert) for item in value]
    return convert(value)


def _from_sparse(value: Any) -> Any:
    if not hasattr(value, "tocsr"):
        return value
    matrix = value.tocsr()
    return {"$sparse": [matrix.data, matrix.indices, matrix.indptr], "shape": matrix.shape}


def _to_sparse(value: Any) -> Any:
    if not (isinstance(value, dict) and "$sparse" in value):
        return value
    from scipy.sparse import csr_array  # here, since it is slow to import

    matrix = csr_array(tuple(value["$sparse"]), shape=tuple(value["shape"]))
    matrix.check_format(full_check=True)
    return matrix


def checksum(tree: Tree) -> str:
    """Return a SHA-256 digest of a model's nested values, the same before and after saving."""

    def summary(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.hasobject:
            raise InputError(f"A model file cannot hold {value!r}.")
        return [value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]

    as_read = json.loads(json.dumps(tree, default=summary))
    return hashlib.sha256(json.dumps(as_read, sort_keys=True).encode()).hexdigest()
