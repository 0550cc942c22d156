"""Excel workbooks, read with openpyxl."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell

from rescore.reading.cells import padded
from rescore.reading.column_names import total_word
from rescore.reading.layout import Layout
from rescore.reading.limits import check_size
from rescore.reading.parsed import NumberedRow, Remarks, Sheet
from rescore.reading.parsers.files import damage_reported, members, opened
from rescore.support.errors import InputError


def parse(path: Path, layout: Layout, remarks: Remarks) -> Sheet:
    """Return the rows of the fullest visible sheet, with formulas as they were last calculated."""
    with damage_reported(path, ".xlsx"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl warns of the styles that it does not keep.
        members(path)
        sheets, valueless = _stored_values(path)
        title = max(sheets, key=lambda name: sum(len(row[1]) for row in sheets[name]), default="")
        _refuse_uncalculated(path, {cell for cell in valueless if title in ("", cell[0])})
    rows = sheets.pop(title, [])
    if sheets:
        remarks.warn(f"read the sheet {title!r} only, and not {next(iter(sheets))!r}.")
    width = max((len(cells) for _, cells in rows), default=0)
    check_size(path, width * len(rows), "values")
    return Sheet(path, partial(iter, [(line, padded(cells, width)) for line, cells in rows]))


def _visible_rows(path: Path, data_only: bool) -> Iterator[tuple[str, int, tuple[ReadOnlyCell]]]:
    """Yield the sheet's title, the row's number and the cells of every visible row."""
    total = 0
    with opened(path) as file:
        for sheet in load_workbook(file, read_only=True, data_only=data_only).worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly.
            for line, cells in enumerate(sheet.rows if sheet.sheet_state == "visible" else (), 1):
                total += len(cells)
                check_size(path, total, "values")
                check_size(path, line, "lines")
                yield sheet.title, line, cells


def _stored_values(path: Path) -> tuple[dict[str, list[NumberedRow]], set[tuple[str, str]]]:
    """Return the rows of each sheet, and the sheet and address of each cell without a value."""
    sheets: dict[str, list[NumberedRow]] = {}
    valueless = set()
    for title, line, cells in _visible_rows(path, data_only=True):
        texts = ["" if cell.value is None else str(cell.value) for cell in cells]
        if "".join(texts).strip():
            sheets.setdefault(title, []).append((line, texts))
        if "" in texts and not total_word(texts):  # A row of totals is left out in any case.
            valueless |= {(title, cell.coordinate) for cell in filter(_is_valueless, cells)}
    return sheets, valueless


def _is_valueless(cell: ReadOnlyCell) -> bool:
    """Return whether a cell is stored with no value. A formula that gave "" has the type "str"."""
    return isinstance(cell, ReadOnlyCell) and cell.value is None and cell.data_type == "n"


def _refuse_uncalculated(path: Path, valueless: set[tuple[str, str]]) -> None:
    """Refuse the workbook if one of the cells that have no value holds a formula."""
    for title, _, cells in _visible_rows(path, data_only=False) if valueless else ():
        for cell in cells:
            if cell.data_type == "f" and (title, cell.coordinate) in valueless:
                raise InputError(
                    f"{path}, cell {cell.coordinate}: the formula has no stored value. Open the "
                    "workbook in Excel or LibreOffice, so that it is recalculated, and save it."
                )
