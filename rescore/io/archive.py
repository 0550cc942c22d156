"""Store nested values in one ZIP file, with JSON for the structure and ``.npy`` for the arrays.

Model files and the workflow's intermediates are both archives. docs/model-format.md has the layout.
"""

import dataclasses
import json
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from rescore.support.errors import InputError
from rescore.support.files import write_atomically

Item = TypeVar("Item")

_INDEX = "index.json"


class DamagedError(InputError):
    def __init__(self, path: str | Path, cause: object) -> None:
        super().__init__(f"{path} is damaged, or was not written by rescore ({cause}).")


def save(path: str | Path, **items: Any) -> None:
    """Write named items to a ZIP archive at ``path``, which ``load`` reads back.

    An item is an array, a JSON value, or a list, tuple, dict or dataclass of those.
    """
    with write_atomically(path) as file, zipfile.ZipFile(file, "w") as bundle:

        def encode(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if isinstance(value, np.ndarray):
                name = f"{len(bundle.filelist)}.npy"
                with bundle.open(name, "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
                return {"$array": name}
            if dataclasses.is_dataclass(value):
                fields = {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
                return {"$type": type(value).__name__, **fields}
            raise TypeError(f"An archive cannot hold a {type(value).__name__}.")

        bundle.writestr(zipfile.ZipInfo(_INDEX), json.dumps(items, default=encode))


def load(path: str | Path, types: Iterable[type] | None = ()) -> dict[str, Any]:
    """Return the items that ``save`` stored. Only the dataclasses in ``types`` are ever built.

    If ``types`` is None, each dataclass is left as a dict that names its class under "$type".
    """
    known = {kind.__name__: kind for kind in types or ()}
    with _opened(path) as bundle:

        def decode(entry: dict[str, Any]) -> Any:
            if "$array" in entry:
                with bundle.open(entry["$array"]) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                    member.read()  # the checksum is compared on reaching the end
                return array
            is_built = "$type" in entry and types is not None
            return known[entry.pop("$type")](**entry) if is_built else entry

        return dict(json.loads(bundle.read(_INDEX), object_hook=decode))


def load_one(path: str | Path, kind: type[Item]) -> Item:
    """Return the only item of an archive, which must be a dataclass of the given kind."""
    items = list(load(path, [kind]).values())
    if len(items) != 1 or not isinstance(items[0], kind):
        raise DamagedError(path, f"it holds no {kind.__name__}")
    return items[0]


def peek(path: str | Path, name: str) -> Any:
    """Return one named item of an archive, which must hold no arrays, without loading the rest."""
    with _opened(path) as bundle:
        return json.loads(bundle.read(_INDEX))[name]


@contextmanager
def blaming(path: str | Path) -> Iterator[None]:
    """Turn any error into a ``DamagedError`` for ``path``, since damage can raise many kinds."""
    try:
        yield
    except Exception as error:
        raise DamagedError(path, error) from None


@contextmanager
def _opened(path: str | Path) -> Iterator[zipfile.ZipFile]:
    with Path(path).open("rb") as file, blaming(path), zipfile.ZipFile(file) as bundle:
        # Nothing is compressed, so nothing can inflate past the file's own size.
        if any(member.compress_type for member in bundle.filelist):
            raise ValueError("it has compressed members")
        yield bundle
