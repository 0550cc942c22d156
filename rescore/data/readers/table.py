"""Split delimited text into titles, a header and rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from rescore.data.layout import Layout
from rescore.data.readers.columns import is_annotation
from rescore.data.readers.limits import check_size
from rescore.data.readers.text import Line, lines, number
from rescore.errors import InputError

_SAMPLE = 100  # lines that decide the separator, the decimal mark and the header
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Table:
    lines: list[Line]  # of the data alone
    names: list[str]  # empty without a header
    separator: str
    decimal: str
    width: int | None  # None where rows differ in length and no header aligns them
    notes: list[str]

    def rows(self) -> Iterator[tuple[Line, list[str]]]:
        # Cells are split anew on each pass: kept, they would take ten times the file's size.
        for line in self.lines:
            cells = filled(line.cells(self.separator))
            yield line, cells + [""] * ((self.width or 0) - len(cells))

    def text(self, cell: str) -> str:
        """A cell that may be a label, with a decimal point if it is a number."""
        cell = cell.strip()
        is_number = self.decimal == "comma" and _DECIMAL_COMMA.fullmatch(cell)
        return cell.replace(",", ".") if is_number else cell


def read_table(path: Path, layout: Layout) -> Table:
    found = list(lines(path))
    separator = find_separator(found, layout.decimal)
    sample = [filled(line.cells(separator)) for line in found[:_SAMPLE]]
    start = _first_data_row(found, sample)
    if start is None:
        raise InputError(f"{path}: found no rows of numbers.")
    if layout.header is not False and _is_numeric_header(found, sample, start, layout.header):
        start += 1
    body = found[start:]
    if not body:
        raise InputError(f"{path}: found a header, but no rows of numbers.")
    width, aligned = _width(body, separator)
    names: list[str] = []
    if start and layout.header is not False:
        row = max(reversed(range(start)), key=lambda row: likeness_to_header(sample[row], width))
        if layout.header or 2 * len(sample[row]) > width:
            names = _names(found[row], body, separator, width)
    notes = (
        [f"skipped {titles} line(s) of titles or units"] if (titles := start - bool(names)) else []
    )
    decimal = layout.decimal or _decimal(body, sample[start:], separator)
    return Table(body, names, separator, decimal, len(names) or (width if aligned else None), notes)


def find_separator(found: list[Line], decimal: str | None = None) -> str:
    """The first of the usual separators that most lines hold outside quotes."""
    texts = [re.sub(r'"[^"]*"', "q", line.text) for line in found[:_SAMPLE]]
    texts = texts[max(len(texts) - 3, 0) // 2 :]  # titles come first
    for separator in "\t;|,":
        if 2 * sum(separator in text.rstrip("\t; ") for text in texts) >= max(len(texts), 1):
            in_numbers = decimal == "comma" and not any('"' in line.text for line in found[-3:])
            return " " if separator == "," and in_numbers else separator
    return ";" if texts and texts[-1].endswith(";") else " "


def filled(cells: list[str]) -> list[str]:
    """The cells up to the last one that is not empty."""
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _numbers(cells: list[str]) -> list[float]:
    values = [number(cell.replace(",", ".")) for cell in cells if cell.strip()]
    return [value for value in values if value is not None]


def _first_data_row(found: list[Line], sample: list[list[str]]) -> int | None:
    """A row of data is mostly numbers, or has some and is as wide as the rows below."""
    for index, cells in enumerate(sample):
        count = len(_numbers(cells))
        like_the_rest = count and len(cells) == len(sample[-1])
        if (2 * count > len(cells) or like_the_rest) and not found[index].text.startswith("# "):
            return index
    return None


def _is_numeric_header(
    found: list[Line], sample: list[list[str]], start: int, header: bool | None
) -> bool:
    """Columns are often named by their step, time or wavelength."""
    cells, below = sample[start], sample[start + 1 : start + 6]
    if start and 2 * len(sample[start - 1]) > len(cells):
        return False  # the row above is the header
    if header or not below:
        return bool(header)
    if any(cell.strip().lower() in ("label", "class", "id") for cell in cells):
        return True
    first = _numbers(cells)
    if len(first) < 3 or not _rises(first) or any(_rises(_numbers(row)[1:-1]) for row in below):
        return False
    counts = first[0] in (0, 1) and first == list(np.arange(len(first)) + first[0])
    text_over_number = any(
        not _numbers([cells[edge]]) and all(row and _numbers([row[edge]]) for row in below)
        for edge in (0, -1)
    )
    if text_over_number or (counts and len(first) >= 8):
        return True
    if len(first) >= 8 or (counts and first[0] == 0):
        raise found[start].error(
            "these rising numbers may name the columns. Set the option `header` to true or false."
        )
    return False


def _rises(values: list[float]) -> bool:
    return len(values) > 2 and all(a < b for a, b in pairwise(values))


def _width(body: list[Line], separator: str) -> tuple[int, bool]:
    """The number of columns in use, and whether every row has that many cells."""
    counts, width, total = set(), 0, 0
    for line in body:
        if separator == " " or '"' in line.text:
            cells = line.cells(separator)
            count, used = len(cells), len(filled(cells))
        else:  # the same, ten times faster
            count = line.text.count(separator) + 1
            used = line.text.rstrip(separator + " \t").count(separator) + 1
        counts.add(count)
        width, total = max(width, used), total + count
        check_size(line.place, total, "values")
    return width, min(counts) >= width


def likeness_to_header(cells: list[str], width: int) -> tuple[bool, bool, int]:
    """Tells the header from titles above it and a row of units below."""
    names = {cell.strip("# ") for cell in cells} - {""}
    return len(cells) >= width, any(map(is_annotation, names)), min(len(names), width)


def _names(header: Line, body: list[Line], separator: str, width: int) -> list[str]:
    cells = header._replace(text=header.text.lstrip("# ")).cells(separator)
    names = [name.strip() for name in filled(cells)]
    check_size(header.place, len(names) * len(body), "values")
    if len(names) < width:
        line = next(line for line in body if len(filled(line.cells(separator))) > len(names))
        raise line.error(
            f"more cells than the {len(names)} names in the header. "
            "If that line is only a title, set the option `header` to false."
        )
    return names


def _decimal(body: list[Line], sample: list[list[str]], separator: str) -> str:
    if separator == "," and all(re.fullmatch(r"-?\d+(,\d+)?", line.text) for line in body):
        for line in body:
            if re.search(r"^-0,|,0\d", line.text):
                raise line.error("if this is one number, set the option `decimal` to comma.")
    commas = [
        (line, cell.strip())
        for line, cells in zip(body, sample, strict=False)
        for cell in cells
        if _DECIMAL_COMMA.fullmatch(cell.strip())
    ]
    if commas and separator != ";" and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        line, cell = commas[0]
        raise line.error(
            f"{cell!r} may have a decimal comma or a thousands separator. "
            "Set the option `decimal` to comma, or save the file without such separators."
        )
    return "comma" if commas else "point"
