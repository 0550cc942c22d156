"""Tell a sheet's titles and header from its rows of data, and find its decimal mark."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, pairwise, zip_longest
from statistics import median_high

import numpy as np

from rescore.io.tables import unguarded
from rescore.reading.cells import (
    DECIMAL_COMMA,
    NOT_UTF8,
    UNDECODED,
    filled,
    is_word,
    numbers_among,
    padded,
)
from rescore.reading.column_names import count_captioned, is_annotation
from rescore.reading.layout import Layout
from rescore.reading.parsed import HEAD_ROWS, NumberedRow, Sheet, Table, check_size, note
from rescore.reading.schema import Schema
from rescore.reading.stamps import is_stamp
from rescore.support.errors import InputError

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_SHOWS = {  # The numbers that have only one reading, by their decimal mark.
    "comma": re.compile(
        rf"{DECIMAL_COMMA.pattern}|[+-]?\d{{1,3}}(([.\s]\d{{3}})+,\d+|(\.\d{{3}}){{2,}})"
    ),
    "point": re.compile(r"[+-]?(\d*\.\d+([eE][+-]?\d+)?|\d{1,3}(,\d{3})+(\.\d+|,\d{3}))"),
}

Cells = list[str]


def find_table(sheet: Sheet, layout: Layout, schema: Schema, by_sample: bool) -> Table:
    """Return the data in a sheet as a table. ``by_sample`` says that each row is one time step."""
    unread = sheet.rows()
    rows = [(line, filled(cells)) for line, cells in islice(unread, HEAD_ROWS)]
    if schema.layout.header is False:  # A remembered header is not forced, but recognised.
        layout = layout.filled_from(schema.layout, "header")
    settings, start = _first_data_row([cells for _, cells in rows], by_sample)
    if start is not None and _starts_with_header(sheet, rows, start, layout, schema):
        start += 1
    if start is None or start == len(rows):
        cause = NOT_UTF8 if UNDECODED in str(rows) else "found no rows of numbers."
        raise InputError(f"{sheet.path}: {cause}")
    body = rows[start : len(rows) - count_captioned(rows[start:])]
    width = max(len(cells) for _, cells in body)
    header = best_header([cells for _, cells in rows[settings:start]], width)
    line, above = rows[start - 1][0], " ".join(rows[start - 1][1])
    is_under_name = width == 1 and start > 1 and len(rows[start - 2][1]) == 1
    if is_under_name and layout.header is None and re.search(r"^\S*\s?\W?\d+\W\d+\W*$", above):
        raise InputError(
            f"{sheet.path}, line {line}: {above[:40]!r} is not a number. If it is no value, set "
            "the option `header` to true or false."
        )
    is_setting = len(header) == 2 and is_word(header[0]) and numbers_among(header[1:])
    is_header = 2 * len(header) > width and not (by_sample and is_setting)
    names = _names(header, sheet) if (is_header if layout.header is None else layout.header) else []
    if start > bool(names):
        note(f"skipped {start - bool(names)} line(s) of titles, settings or units")
    width = len(names) or width
    check_size(sheet.path, width * len(body), "values")
    return Table(
        sheet.path,
        lambda: islice(sheet.rows(), start, None),
        names,
        [padded(cells, width) for _, cells in body],
        width,
        layout.decimal or _decimal(sheet, body, unread, schema.layout.decimal),
        sheet.separator,
        sheet.text and partial(sheet.text, rows[start - 1][0] if start else 0),
    )


def _names(header: Cells, sheet: Sheet) -> Cells:
    names = [unguarded(cell.strip()) for cell in header]
    if sheet.separator == " " and names[:1] == ["#"]:
        return names[1:]
    return [name.lstrip("# ") for name in names[:1]] + names[1:]


def transposed(table: Table, layout: Layout, schema: Schema) -> Table:
    """Return a table with a row for each sample, from one that has a row for each channel."""
    lines, rows = zip(*((line, filled(cells)) for line, cells in table.rows()), strict=True)
    check_size(table.path, len(rows) * max(map(len, rows)), "values")
    columns = zip_longest(*rows, fillvalue="")
    turned = [(lines[0], [cell.strip() or "NaN" for cell in cells]) for cells in columns]
    layout = layout.but(header=None, decimal=table.decimal)
    return find_table(Sheet(table.path, partial(iter, turned)), layout, schema, True)


def best_header(candidates: list[Cells], width: int) -> Cells:
    """Return the row most like a header, and not like a title above it or units below it."""

    def likeness(cells: Cells) -> tuple[bool, bool, int]:
        names = {cell.strip("# ") for cell in cells} - {""}
        return len(cells) >= width, any(map(is_annotation, names)), min(len(names), width)

    return max(reversed(candidates), key=likeness, default=[])


def _first_data_row(head: list[Cells], by_sample: bool) -> tuple[int, int | None]:
    """Return the index at which an instrument's settings end, and that of the first row of data.

    ``head`` holds the first rows of a file, which may begin with the settings of its recorder.
    A setting such as "Rate,100" can look like data. But it starts with a word where the data does
    not, or it has another width than the data and stands above a row of names.
    """
    settings, start = 0, None
    width = median_high([len(cells) for cells in head[len(head) // 2 :][-9:]] or [0])
    is_dated = bool(head and is_stamp(head[len(head) // 2][0]))  # Then a row needs no number.
    for index, is_setting in enumerate(_may_be_settings(head, width)):
        is_data = _may_be_data(head[index], width) or (is_dated and is_stamp(head[index][0]))
        if start is not None and not is_data and _is_row_of_names(head, index, width):
            settings, start = index, None
        elif is_data and not (by_sample and is_setting):
            start = index if start is None else start
            if len(head[index]) == width and not is_setting:
                break
    return settings, start


def _may_be_settings(head: list[Cells], width: int) -> list[bool]:
    """Return which rows start with a word, as "Rate,100" does, although the last rows do not."""
    words = [is_word(cells[0]) for cells in head]
    is_beside = len(head) > 20 and not any(cells[0] for cells in head[-9:])  # Not above the data.
    if is_beside or 2 * sum(words[-3:]) > len(words[-3:]):
        return [False] * len(head)
    for index in range(1, len(head) - 1):
        if words[index] and not words[index + 1] and 1 < width == len(head[index]):
            words[index] = not _is_row_of_names(head, index - 1, width)
    return words


def _is_row_of_names(head: list[Cells], index: int, width: int) -> bool:
    return len(head[index]) >= width and index + 1 < len(head) and not numbers_among(head[index])


def _may_be_data(cells: Cells, width: int) -> bool:
    count = len(numbers_among(cells))
    is_numeric = 2 * count > len(cells) or (count > 0 and len(cells) == width)
    return is_numeric and not re.match("#( |$)", cells[0])


def _starts_with_header(
    sheet: Sheet, rows: list[NumberedRow], start: int, layout: Layout, schema: Schema
) -> bool:
    (line, cells), *below = rows[start : start + 6]
    if start and 2 * len(rows[start - 1][1]) > len(cells):  # The row above can be the header.
        return False
    if layout.header is not None:
        return layout.header
    others = [cells for _, cells in below]
    known = set(schema.column_names or schema.channel_names or ())
    shared = known & {cell.strip() for cell in cells}
    if len(shared) > max(0.9 * len(known), 1 if schema.layout.header else 3):
        return True
    has_name = any(cell.strip().lower() in ("label", "class", "id") for cell in cells)
    is_above_index = not cells[0] and all(row[0] == str(i) for i, row in enumerate(others))
    place = f"{sheet.path}, line {line}"
    return bool(others) and (has_name or is_above_index or _is_axis(place, cells, others))


def _is_axis(place: str, cells: Cells, below: list[Cells]) -> bool:
    """Return whether a first row is a header, as its numbers run one way and those below do not."""
    first, others = numbers_among(cells), [numbers_among(row)[1:-1] for row in below]
    trend, is_long = _trend(first), len(first) >= 8
    if not trend:
        return False
    counts_from = first[0] if set(np.diff(first)) == {1} else None
    has_text = any(  # It starts or ends with text above a column of numbers.
        not numbers_among([cells[edge]]) and all(numbers_among([row[edge]]) for row in below)
        for edge in (0, -1)
    )
    if trend in map(_trend, others):  # The signals themselves rise or fall.
        is_doubtful = is_long and _is_even(first) and not any(map(_is_even, others))
    elif (is_long and counts_from in (0, 1)) or ((is_long or trend > 0) and has_text):
        return True
    else:
        is_doubtful = is_long or counts_from == 0
    if is_doubtful:
        raise InputError(
            f"{place}: these numbers may be a header. Set the option `header` to true or false."
        )
    return False


def _trend(values: list[float]) -> int:
    signs = {(a < b) - (a > b) for a, b in pairwise(values)}
    return signs.pop() if len(values) > 2 and len(signs) == 1 else 0


def _is_even(values: list[float]) -> bool:
    if not _trend(values) or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    return bool(np.ptp(steps) < 0.1 * abs(steps[0]))


def _decimal(
    sheet: Sheet, body: list[NumberedRow], rest: Iterator[NumberedRow], trained: str | None
) -> str:
    """Return the decimal mark of a table, as "point" or "comma", by the first numbers that show it.

    A number such as 1.001 or 1,001 does not, since its mark may separate thousands.
    """
    if sheet.separator == ",":
        _refuse_split_numbers(sheet, body)
    doubtful: dict[str, tuple[int, str]] = {}
    has_marks = not sheet.text or any("." in x or "," in x for _, x in sheet.text(body[0][0]))
    later = ([row] for row in rest) if has_marks and sheet.separator != "," else ()
    for rows in chain([body], later):
        shown = Counter[str]()
        for line, cells in rows:
            for cell in map(str.strip, cells) if re.search("[.,]", "".join(cells)) else ():
                if _THOUSANDS.fullmatch(cell) and not (sheet.separator == "," and "." in cell):
                    doubtful.setdefault(cell[-4], (line, cell))
                else:
                    shown.update(name for name, form in _SHOWS.items() if form.fullmatch(cell))
        if shown:
            wins_tie = "point" if sheet.separator == "," else "comma"
            return max(shown, key=lambda name: (shown[name], name == wins_tie))
    if doubtful and trained:
        return trained
    usual = "," if sheet.separator == ";" else "."
    for line, cell in [place for mark, place in doubtful.items() if mark != usual]:
        raise InputError(
            f"{sheet.path}, line {line}: {cell!r} may have a decimal mark or a thousands "
            "separator. Set the option `decimal` to comma or point, whichever marks decimals here."
        )
    return "comma" if "," in doubtful else "point"


def _refuse_split_numbers(sheet: Sheet, body: list[NumberedRow]) -> None:
    """Refuse a single column with decimal commas, which would pass for two whole numbers."""
    texts = {line: ",".join(cells) for line, cells in body}
    if all(re.fullmatch(r"-?\d+(,\d+)?", text) for text in texts.values()):
        for line, text in texts.items():
            if re.search(r"^-0,|,0\d", text):
                advice = "if this is one number, set the option `decimal` to comma."
                raise InputError(f"{sheet.path}, line {line}: {advice}")
