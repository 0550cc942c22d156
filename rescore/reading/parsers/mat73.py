"""MATLAB's .mat files of version 7.3, which are HDF5 files with the axes in reverse order."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from rescore.reading.limits import check_size
from rescore.reading.parsers.files import opened

_CLASSES = ("double", "single", "logical", "char", "cell", "int", "uint", "canonical empty")


def variables(path: Path) -> tuple[dict[str, np.ndarray], bool]:
    """Return a version 7.3 .mat file's arrays by name, and whether any variable was left out.

    Only arrays of real numbers or text, and cell arrays of those, are read.
    """
    with opened(path) as file, h5py.File(file, "r") as book:
        reader = _Reader(path, book)
        names = [name for name in book if isinstance(book.get(name, getlink=True), h5py.HardLink)]
        found = {name: reader.array(book[name]) for name in names if not name.startswith("#")}
    arrays = {name: value for name, value in found.items() if value is not None}
    return arrays, len(arrays) < len(found)


@dataclass
class _Reader:
    """Reads the arrays of one file, and keeps their total size within the limits."""

    path: Path
    book: h5py.File
    values: int = 0
    size: int = 0

    def array(self, item: h5py.HLObject, in_cell: bool = False) -> np.ndarray | None:
        """Return a MATLAB variable stored in HDF5 as an array, or None if its kind is not read."""
        kind = np.bytes_(item.attrs.get("MATLAB_class", "double")).decode()
        if not (kind.startswith(_CLASSES) and _is_readable(item, in_cell)):
            return None
        self.values, self.size = self.values + item.size, self.size + item.nbytes
        check_size(self.path, self.values, "values")
        check_size(self.path, self.size, "bytes")
        stored = np.zeros((0, 0)) if item.attrs.get("MATLAB_empty") else np.asarray(item[()]).T
        if kind == "char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in stored])
        return self._cells(stored) if h5py.check_ref_dtype(item.dtype) else stored

    def _cells(self, references: np.ndarray) -> np.ndarray | None:
        check_size(self.path, references.size, "signals")
        cells = np.empty(references.shape, object)
        for index, reference in np.ndenumerate(references):
            cells[index] = self.array(self.book[reference], in_cell=True)
        return None if any(cell is None for cell in cells.flat) else cells


def _is_readable(item: h5py.HLObject, in_cell: bool) -> bool:
    # An external or virtual data set lies in other files, which nobody asked us to read.
    if not isinstance(item, h5py.Dataset) or item.external or item.is_virtual:
        return False
    return item.dtype.kind in "biuf" or bool(h5py.check_ref_dtype(item.dtype) and not in_cell)
