"""HDF5 files: plain ones, and MATLAB's of version 7.3, whose axes are in reverse order."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from rescore.reading.layout import Layout
from rescore.reading.parsed import NamedArrays, check_size
from rescore.reading.parsers.files import damage_reported, opened
from rescore.support.errors import InputError

_CLASSES = ("double", "single", "logical", "char", "cell", "int", "uint", "canonical empty")


def parse(path: Path, layout: Layout) -> NamedArrays:
    """Return the data sets of a plain HDF5 file by their paths, and each field of a table."""
    arrays: dict[str, np.ndarray] = {}
    with damage_reported(path, "HDF5"), opened(path) as file, h5py.File(file, "r") as book:
        reader, names = _Reader(path, book), list[str]()
        book.visit(names.append)  # This follows no link to another file.
        for name in names:
            if "pandas_type" in (item := book[name]).attrs:
                raise InputError(f"{path}: is in pandas' own layout. Save the table as Parquet.")
            if _is_own_data(item) and item.shape is not None:
                is_text = h5py.check_string_dtype(item.dtype)
                array = reader.values_of(item).astype("S" if is_text else item.dtype, copy=False)
                arrays |= {key: array[key] for key in item.dtype.names or ()} or {name: array}
    short = {name.rpartition("/")[2]: array for name, array in arrays.items()}
    return NamedArrays(path, short if len(short) == len(arrays) else arrays)


def variables(path: Path) -> tuple[dict[str, np.ndarray], bool]:
    """Return a MATLAB file's arrays by name, and whether any variable was left out."""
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

    def values_of(self, item: h5py.Dataset) -> np.ndarray:
        self.values, self.size = self.values + item.size, self.size + item.nbytes
        check_size(self.path, self.values, "values")
        check_size(self.path, self.size, "bytes")
        return np.asarray(item[()])

    def array(self, item: h5py.HLObject, in_cell: bool = False) -> np.ndarray | None:
        """Return a MATLAB variable stored in HDF5 as an array, or None if its kind is not read."""
        kind = np.bytes_(item.attrs.get("MATLAB_class", "double")).decode()
        if not (kind.startswith(_CLASSES) and _is_own_data(item)):
            return None
        if item.dtype.kind not in "biuf" and (in_cell or not h5py.check_ref_dtype(item.dtype)):
            return None
        stored = np.zeros((0, 0)) if item.attrs.get("MATLAB_empty") else self.values_of(item).T
        if kind == "char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in stored])
        return self._cells(stored) if h5py.check_ref_dtype(item.dtype) else stored

    def _cells(self, references: np.ndarray) -> np.ndarray | None:
        check_size(self.path, references.size, "signals")
        cells = np.empty(references.shape, object)
        for index, reference in np.ndenumerate(references):
            cells[index] = self.array(self.book[reference], in_cell=True)
        return None if any(cell is None for cell in cells.flat) else cells


def _is_own_data(item: h5py.HLObject) -> bool:
    # An external or virtual data set lies in other files, which nobody asked us to read.
    return isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual)
