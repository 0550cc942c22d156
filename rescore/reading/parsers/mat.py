"""MATLAB's .mat files.

SciPy reads versions 5 to 7. It trusts the tags that give each element's type and size, so a
damaged file can crash the process or claim any amount of memory. This module therefore checks the
tags first, and gives SciPy only the variables that pass.
"""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from scipy.io import loadmat

from rescore.reading.layout import Layout
from rescore.reading.parsed import NamedArrays, check_size, note
from rescore.reading.parsers.files import damage_reported, opened
from rescore.support.errors import InputError

_HEADER = 128
_BYTE_ORDERS = {b"\x00\x01IM": "<", b"\x01\x00MI": ">"}  # By the last bytes of the header.
_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL_CLASS, _PLAIN_CLASSES = 1, {4, *range(6, 16)}  # The plain ones are characters and numbers.
_COMPLEX = 0x800


def parse(path: Path, layout: Layout) -> NamedArrays:
    """Return a .mat file's arrays of real numbers or text, and cell arrays of those, by name."""
    with damage_reported(path, ".mat"), opened(path) as file:
        header = file.read(_HEADER)
        if header.startswith(b"MATLAB 7.3"):
            from rescore.reading.parsers.hdf5 import variables

            arrays, has_others = variables(path)
        elif order := _BYTE_ORDERS.get(header[-4:]):
            checked, has_others = _checked_copy(path, memoryview(header + file.read()), order)
            arrays = {name: value for name, value in loadmat(checked).items() if name[:2] != "__"}
        else:
            raise InputError(f"{path}: not a .mat file of version 5 to 7.3. Save it with '-v7'.")
    others = "structs, objects, sparse and complex arrays"
    if has_others and not arrays:
        raise InputError(f"{path}: {others} are not read. Save plain arrays X and y.")
    if has_others:
        note(f"left out {others}")
    return NamedArrays(path, arrays)


def _checked_copy(path: Path, data: memoryview, order: str) -> tuple[io.BytesIO, bool]:
    """Return an uncompressed copy with only the safe variables, and whether any was left out."""
    copy, inflated, values, has_others = io.BytesIO(), 0, 0, False
    copy.write(data[:_HEADER])
    for kind, body in _elements(data[_HEADER:], order):
        if kind == _COMPRESSED:
            kind, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(body, 8))
            inflated += size
            check_size(path, inflated, "bytes")
            inflater = zlib.decompressobj()
            body = memoryview(inflater.decompress(body, size + 16))[8 : size + 8]
            if not inflater.eof:
                raise ValueError("a variable is not as long as it claims")
        if (count := _count_values(kind, body, order)) is None:
            has_others = True
            continue
        values += count
        check_size(path, values, "values")
        copy.writelines([struct.pack(f"{order}II", kind, len(body)), body])
    copy.seek(0)
    return copy, has_others


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    while data:
        kind, size = struct.unpack_from(f"{order}II", data)
        if kind >> 16:  # Contents of up to four bytes are stored within the tag.
            yield kind & 0xFFFF, data[4:8][: kind >> 16]
            size = 0
        elif size > len(data) - 8:
            raise ValueError("it ends within a variable")
        else:
            yield kind, data[8 : 8 + size]
        data = data[8 + size + (0 if kind == _COMPRESSED else -size % 8) :]


def _count_values(kind: int, body: memoryview, order: str, in_cell: bool = False) -> int | None:
    """Return how many values a variable holds, or None if it is of a kind that is not read."""
    if in_cell and (kind, len(body)) == (_MATRIX, 0):  # A cell that was never assigned.
        return 0
    flags, count, parts = _array_header(kind, body, order)
    if flags & 0xFF == _CELL_CLASS and not in_cell:
        if count != len(parts):
            raise ValueError("a variable does not match its shape")
        counts = [_count_values(*part, order, in_cell=True) for part in parts]
        return None if None in counts else sum(filter(None, counts))
    if flags & _COMPLEX or flags & 0xFF not in _PLAIN_CLASSES:
        return None
    if len(parts) != 1 or parts[0][0] not in _DATA_TYPES or count > len(parts[0][1]):
        raise ValueError("a variable does not match its shape")
    return count


def _array_header(
    kind: int, body: memoryview, order: str
) -> tuple[int, int, list[tuple[int, memoryview]]]:
    """Return a MATLAB array's flags, its number of values, and the data elements after its name."""
    if kind != _MATRIX or body[:8] != struct.pack(f"{order}II", 6, 8):
        raise ValueError("expected a variable")
    (_, flags), (_, shape), _, *parts = _elements(body, order)
    [word] = struct.unpack_from(f"{order}I", flags)
    if word & 0xFF not in {_CELL_CLASS, *_PLAIN_CLASSES}:  # Objects have no shape here.
        return word, 0, []
    if not 8 <= len(shape) <= 128:
        raise ValueError("a variable has no valid shape")
    return word, math.prod(struct.unpack(f"{order}{len(shape) // 4}I", shape)), parts
