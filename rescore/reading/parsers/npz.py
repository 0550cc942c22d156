"""NumPy's .npy files and .npz archives of them. Nothing is ever unpickled."""

import io
import math
import zipfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from rescore.reading.layout import Layout
from rescore.reading.parsed import NamedArrays, check_size
from rescore.reading.parsers.files import damage_reported, members, opened
from rescore.support.errors import InputError


def parse(path: Path, layout: Layout) -> NamedArrays:
    """Return the arrays of a .npz file by name. The one array of a .npy file is named X."""
    with damage_reported(path, "NumPy"), opened(path) as file:
        if file.read(2) != b"PK":
            return NamedArrays(path, {"X": _array(path, "the array", file, 0)})
        arrays: dict[str, np.ndarray] = {}
        with zipfile.ZipFile(file) as archive:
            for name in members(path):
                with archive.open(name) as member:
                    total = sum(array.size for array in arrays.values())
                    arrays[name.removesuffix(".npy")] = _array(path, name, member, total)
        return NamedArrays(path, arrays)


def _array(path: Path, name: str, file: IO[bytes], values_before: int) -> np.ndarray:
    """NumPy would allocate whatever size a header claims, so that is checked first."""
    size = file.seek(0, 2)
    file.seek(0)
    start = io.BytesIO(file.read(2**16))
    is_old = npy.read_magic(start) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(start)
    if dtype.hasobject:
        raise InputError(
            f"{path}: {name} holds pickled objects, which are unsafe to load. "
            "Save labels as text, and pad unequal signals with NaN."
        )
    check_size(path, values_before + math.prod(shape), "values")
    if math.prod(shape) * dtype.itemsize > size:
        raise ValueError(f"{name} is shorter than its header says")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)
