"""NumPy's .npz archives. Nothing is ever unpickled."""

import math
import zipfile
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from rescore.data.layout import Layout
from rescore.data.readers.arrays import interpret
from rescore.data.readers.contents import Contents, Expected
from rescore.data.readers.limits import check_size
from rescore.errors import InputError


def read(path: Path, layout: Layout, like: Expected | None) -> Contents:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_headers(path, archive)
        with np.load(path, allow_pickle=False) as file:
            arrays = {name: file[name] for name in file}
    except InputError:
        raise
    except Exception as error:  # damage surfaces as a dozen kinds, from zipfile, zlib and numpy
        raise InputError(f"{path}: not a readable .npz file ({str(error)[:120]}).") from None
    return interpret(path, arrays, layout, like)


def _check_headers(path: Path, archive: zipfile.ZipFile) -> None:
    """numpy allocates whatever a header asks for, so the headers are read first."""
    check_size(path, sum(entry.file_size for entry in archive.infolist()), "bytes")
    total = 0
    for entry in archive.infolist():
        with archive.open(entry) as file:
            old = npy.read_magic(file) == (1, 0)
            shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(
                file
            )
        if dtype.hasobject:
            raise InputError(
                f"{path}: {entry.filename} holds pickled objects, which are unsafe to load. "
                "Save labels as text, and pad unequal signals with NaN."
            )
        total += math.prod(shape)
        check_size(path, total, "values")
        if math.prod(shape) * dtype.itemsize > entry.file_size:
            raise ValueError(f"{entry.filename} is shorter than its header says")
