"""Turn the bytes of a file into rows or arrays."""

from importlib import import_module
from itertools import islice
from pathlib import Path

from rescore.reading.layout import Layout
from rescore.reading.parsed import HEAD_ROWS, ParsedFile
from rescore.reading.parsers import libraries
from rescore.reading.parsers.delimited import separator_of
from rescore.reading.parsers.files import SUFFIXES, binary_format, check_bytes, suffix
from rescore.reading.parsers.text import lines, text_format
from rescore.support.errors import InputError

# The module of a format, where it has another name. It is imported only when it is needed, because
# some of the libraries take seconds to load.
_MODULES = {"csv": "delimited", "xlsx": "workbook", "npy": "npz"}


def parse_file(path: Path, layout: Layout, usual: Layout) -> tuple[ParsedFile, Layout]:
    """Parse a file, and return it with ``layout`` completed by its format.

    ``usual`` is the layout of the training data, which decides where the file leaves a choice.
    """
    check_bytes(path, [path])
    if layout.format in (None, "folder"):
        layout = layout.but(format=_format(path, layout.format == "folder", usual))
    if layout.format in ("wav", "parquet", "libsvm"):
        return getattr(libraries, f"parse_{layout.format}")(path), layout
    separator = layout.separator
    if layout.format == "csv" and not separator:
        texts = [line.text for line in islice(lines(path), HEAD_ROWS)]
        separator = separator_of(texts, layout.decimal, usual)
    parser = import_module(f"{__name__}.{_MODULES.get(str(layout.format), layout.format)}")
    options = layout.filled_from(usual, "ignore_columns").but(separator=separator)
    return parser.parse(path, options), layout


def _format(path: Path, in_folder: bool, usual: Layout) -> str:
    name = binary_format(path) or ("csv" if in_folder else text_format(path))
    if in_folder and name in ("ts", "arff"):
        raise InputError(f"{path}: a .{name} file holds many signals. Give it by itself.")
    is_open = name == "csv" and suffix(path) not in SUFFIXES and not in_folder
    return usual.format if is_open and usual.format in ("libsvm", "arff", "ts") else name
