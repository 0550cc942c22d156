"""MATLAB's .mat files of version 7.3, which are HDF5 with the axes in reverse."""

from pathlib import Path

import h5py
import numpy as np

from rescore.data.readers.formats import opened
from rescore.data.readers.limits import check_size

_CLASSES = ("double", "single", "logical", "char", "cell", "int", "uint")


def variables(path: Path) -> tuple[dict[str, np.ndarray], bool]:
    """Plain arrays and cell arrays of them, and whether there was anything else."""
    values = size = 0

    def array(item: h5py.HLObject, is_nested: bool = False) -> np.ndarray | None:
        nonlocal values, size
        # A data set may be kept in other files, which nobody asked us to read.
        if not isinstance(item, h5py.Dataset) or item.external or item.is_virtual:
            return None
        kind = np.bytes_(item.attrs.get("MATLAB_class", "double")).decode()
        is_cell = h5py.check_ref_dtype(item.dtype) and not is_nested
        if not kind.startswith(_CLASSES) or not (is_cell or item.dtype.kind in "biuf"):
            return None
        check_size(path, values := values + item.size, "values")
        check_size(path, size := size + item.nbytes, "bytes")
        stored = np.zeros((0, 0)) if item.attrs.get("MATLAB_empty") else np.asarray(item[()]).T
        if kind == "char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in stored])
        if not is_cell:
            return stored
        check_size(path, stored.size, "signals")
        cells = np.empty(stored.shape, object)
        for index, reference in np.ndenumerate(stored):
            cells[index] = array(book[reference], is_nested=True)
        return None if any(cell is None for cell in cells.flat) else cells

    with opened(path) as file, h5py.File(file, "r") as book:
        names = [name for name in book if isinstance(book.get(name, getlink=True), h5py.HardLink)]
        found = {name: array(book[name]) for name in names if not name.startswith("#")}
    arrays = {name: value for name, value in found.items() if value is not None}
    return arrays, len(arrays) < len(found)
