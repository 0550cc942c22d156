"""Excel workbooks, read with openpyxl."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell

from rescore.reading.cells import numbers_among, padded
from rescore.reading.column_names import fitting, listed, total_word
from rescore.reading.layout import Layout
from rescore.reading.parsed import NumberedRow, Sheet, check_size, note
from rescore.reading.parsers.files import damage_reported, members, opened
from rescore.support.errors import InputError

Stored = dict[tuple[str, str], object]  # The values of some cells, by sheet and address.


def parse(path: Path, layout: Layout) -> Sheet:
    """Return the rows of the sheet that holds the data, with formulas as they were calculated."""
    with damage_reported(path, ".xlsx"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl warns of the styles that it does not keep.
        members(path)
        sheets, unsure = _stored_values(path)
        title = _chosen(path, sheets, layout.sheet)
        _refuse_uncalculated(path, title, unsure)
    if len(sheets) > 1:
        note(f"the sheet {title!r}")
    rows = sheets.get(title, [])
    width = max((len(cells) for _, cells in rows), default=0)
    check_size(path, width * len(rows), "values")
    return Sheet(path, partial(iter, [(line, padded(cells, width)) for line, cells in rows]))


def _chosen(path: Path, sheets: dict[str, list[NumberedRow]], wanted: str | None) -> str:
    titles = list(sheets)
    if wanted:
        titles = [titles[index] for index in fitting(wanted, titles)]
    elif len(titles) > 1:
        counts = {x: sum(len(numbers_among(cells)) for _, cells in sheets[x]) for x in titles}
        titles = [title for title in titles if 10 * counts[title] >= max(counts.values())]
    if sheets and len(titles) != 1:
        raise InputError(f"{path}: set the option `sheet` to one of {listed(list(sheets))}.")
    return "".join(titles)


def _visible_rows(path: Path, data_only: bool) -> Iterator[tuple[str, int, tuple[ReadOnlyCell]]]:
    total = 0
    with opened(path) as file:
        for sheet in load_workbook(file, read_only=True, data_only=data_only).worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly.
            for line, cells in enumerate(sheet.rows if sheet.sheet_state == "visible" else (), 1):
                total += len(cells)
                check_size(path, total, "values")
                check_size(path, line, "lines")
                yield sheet.title, line, cells


def _stored_values(path: Path) -> tuple[dict[str, list[NumberedRow]], Stored]:
    """Return the rows of each sheet, and the cells that are stored with no value or with zero."""
    sheets: dict[str, list[NumberedRow]] = {}
    unsure: Stored = {}
    for title, line, cells in _visible_rows(path, data_only=True):
        texts = ["" if cell.value is None else str(cell.value) for cell in cells]
        if "".join(texts).strip():
            sheets.setdefault(title, []).append((line, texts))
        if {"", "0"} & set(texts) and not total_word(texts):  # Totals are left out in any case.
            for cell in cells:  # A formula that gave "" has the type "str".
                if isinstance(cell, ReadOnlyCell) and cell.data_type == "n" and not cell.value:
                    unsure[title, cell.coordinate] = cell.value
    return sheets, unsure


def _refuse_uncalculated(path: Path, title: str, unsure: Stored) -> None:
    """Refuse formulas that a script wrote: with no value, or all with the value 0 for a start."""
    if not (None in unsure.values() or (unsure and _asks_for_calculation(path))):
        return
    formulas = {
        cell.coordinate: unsure.get((own, cell.coordinate), 1)
        for own, _, cells in _visible_rows(path, data_only=False)
        for cell in cells
        if cell.data_type == "f" and title in ("", own)
    }
    are_zeros = not any(formulas.values()) and _asks_for_calculation(path)
    for address in [address for address, value in formulas.items() if value is None or are_zeros]:
        raise InputError(
            f"{path}, cell {address}: the formula has no stored value. Open the workbook in Excel "
            "or LibreOffice, recalculate it, and save it."
        )


def _asks_for_calculation(path: Path) -> bool:
    # openpyxl reports this flag as set in a workbook that does not have it.
    with opened(path) as file, zipfile.ZipFile(file) as archive:
        parts = [name for name in archive.namelist() if re.fullmatch(r"xl/[^/]*book[^/]*", name)]
        return any(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(x)) for x in parts)
