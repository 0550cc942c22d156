"""Tell a sheet's titles and header from its rows of data, and find its decimal mark."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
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
from rescore.reading.column_names import is_annotation
from rescore.reading.columns.totals import count_captioned
from rescore.reading.layout import Layout
from rescore.reading.parsed import HEAD_ROWS, NumberedRow, Remarks, Sheet, Table, check_size
from rescore.reading.schema import Schema
from rescore.reading.stamps import stamp_formats
from rescore.support.errors import InputError

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_SHOWS = {  # The numbers that have only one reading, by their decimal mark.
    "comma": re.compile(
        rf"{DECIMAL_COMMA.pattern}|[+-]?\d{{1,3}}(([.\s]\d{{3}})+,\d+|(\.\d{{3}}){{2,}})"
    ),
    "point": re.compile(r"[+-]?(\d*\.\d+([eE][+-]?\d+)?|\d{1,3}(,\d{3})+(\.\d+|,\d{3}))"),
}

Cells = list[str]


def find_table(
    sheet: Sheet, layout: Layout, schema: Schema, by_sample: bool, remarks: Remarks
) -> Table:
    """Return the data in a sheet as a table. ``by_sample`` says that each row is one time step."""
    unread = sheet.rows()
    rows = [(line, filled(cells)) for line, cells in islice(unread, HEAD_ROWS)]
    if schema.layout.header is False:  # A remembered header is not forced, but recognised.
        layout = layout.filled_from(schema.layout, "header")
    settings, start = _first_data_row([cells for _, cells in rows], by_sample)
    if start is not None and _starts_with_header(sheet, rows, start, layout, schema):
        start += 1
    if start is None or start == len(rows):
        raise InputError(f"{sheet.path}: {_why_no_data(rows)}")
    body = rows[start : len(rows) - count_captioned(rows[start:])]
    names = _names(rows[settings:start], body, layout.header, by_sample, sheet.separator)
    if start > bool(names):
        remarks.note(f"skipped {start - bool(names)} line(s) of titles, settings or units")
    decimal = layout.decimal or _decimal(sheet, body, unread, schema.layout.decimal)
    return _table(sheet, rows[:start], body, names, decimal)


def _table(
    sheet: Sheet, above: list[NumberedRow], body: list[NumberedRow], names: Cells, decimal: str
) -> Table:
    width = len(names) or max(len(cells) for _, cells in body)
    check_size(sheet.path, width * len(body), "values")
    head = [padded(cells, width) for _, cells in body]
    table = Table(sheet.path, lambda: islice(sheet.rows(), len(above), None), names, head, width)
    text = sheet.text and partial(sheet.text, above[-1][0] if above else 0)
    return replace(table, decimal=decimal, separator=sheet.separator, text=text)


def transposed(table: Table, layout: Layout, schema: Schema, remarks: Remarks) -> Table:
    """Return a table with a row for each sample, from one that has a row for each channel."""
    lines, rows = zip(*((line, filled(cells)) for line, cells in table.rows()), strict=True)
    check_size(table.path, len(rows) * max(map(len, rows)), "values")
    columns = zip_longest(*rows, fillvalue="")
    turned = [(lines[0], [cell.strip() or "NaN" for cell in cells]) for cells in columns]
    layout = layout.but(header=None, decimal=table.decimal)
    return find_table(Sheet(table.path, partial(iter, turned)), layout, schema, True, remarks)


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
    settings, start, width = 0, None, _usual_width(head)
    is_dated = bool(head and _is_stamp(head[len(head) // 2][0]))  # Then a row needs no number.
    for index, is_setting in enumerate(_may_be_settings(head, width)):
        is_data = _may_be_data(head[index], width) or (is_dated and _is_stamp(head[index][0]))
        if start is not None and not is_data and _is_row_of_names(head, index, width):
            settings, start = index, None
        elif is_data and not (by_sample and is_setting):
            start = index if start is None else start
            if len(head[index]) == width and not is_setting:
                break
    return settings, start


def _is_stamp(cell: str) -> bool:
    return not numbers_among([cell]) and bool(stamp_formats(cell))


def _usual_width(head: list[Cells]) -> int:
    return median_high([len(cells) for cells in head[len(head) // 2 :][-9:]] or [0])


def _may_be_settings(head: list[Cells], width: int) -> list[bool]:
    """Return which rows start with a word, as "Rate,100" does, although the last rows do not."""
    words = [is_word(cells[0]) for cells in head]
    if 2 * sum(words[-3:]) > len(words[-3:]):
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


def _why_no_data(rows: list[NumberedRow]) -> str:
    return NOT_UTF8 if UNDECODED in str(rows) else "found no rows of numbers."


def _starts_with_header(
    sheet: Sheet, rows: list[NumberedRow], start: int, layout: Layout, schema: Schema
) -> bool:
    """Return whether the first row of numbers names the columns, as times or wavelengths may."""
    (line, cells), *below = rows[start : start + 6]
    if start and 2 * len(rows[start - 1][1]) > len(cells):  # The row above can be the header.
        return False
    if layout.header is not None:
        return layout.header
    others = [cells for _, cells in below]
    if _has_known_names(cells, schema) or _has_mark_of_header(cells, others):
        return True
    return bool(others) and _is_axis(f"{sheet.path}, line {line}", cells, others)


def _has_known_names(cells: Cells, schema: Schema) -> bool:
    known = set(schema.column_names or schema.channel_names or ())
    shared = known & {cell.strip() for cell in cells}
    return len(shared) > max(0.9 * len(known), 1 if schema.layout.header else 3)


def _has_mark_of_header(cells: Cells, below: list[Cells]) -> bool:
    is_above_pandas_index = not cells[0] and [row[0] for row in below] == list(
        "01234"[: len(below)]
    )
    has_name = any(cell.strip().lower() in ("label", "class", "id") for cell in cells)
    return bool(below) and (has_name or is_above_pandas_index)


def _is_axis(place: str, cells: Cells, below: list[Cells]) -> bool:
    """Return whether a first row is a header, as its numbers run one way and those below do not."""
    first, others = numbers_among(cells), [numbers_among(row)[1:-1] for row in below]
    trend, is_long = _trend(first), len(first) >= 8
    if not trend:
        return False
    counts_from = first[0] if set(np.diff(first)) == {1} else None
    if trend in map(_trend, others):  # The signals themselves rise or fall.
        is_doubtful = is_long and _is_even(first) and not any(map(_is_even, others))
    elif (is_long and counts_from in (0, 1)) or (
        (is_long or trend > 0) and _has_text_over_numbers(cells, below)
    ):
        return True
    else:
        is_doubtful = is_long or counts_from == 0
    if is_doubtful:
        raise InputError(
            f"{place}: these numbers may be a header. Set the option `header` to true or false."
        )
    return False


def _has_text_over_numbers(cells: Cells, below: list[Cells]) -> bool:
    return any(
        not numbers_among([cells[edge]]) and all(numbers_among([row[edge]]) for row in below)
        for edge in (0, -1)
    )


def _trend(values: list[float]) -> int:
    signs = {(a < b) - (a > b) for a, b in pairwise(values)}
    return signs.pop() if len(values) > 2 and len(signs) == 1 else 0


def _is_even(values: list[float]) -> bool:
    if not _trend(values) or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    return bool(np.ptp(steps) < 0.1 * abs(steps[0]))


def _names(
    above: list[NumberedRow],
    body: list[NumberedRow],
    stated: bool | None,
    by_sample: bool,
    separator: str | None,
) -> Cells:
    width = max(len(cells) for _, cells in body)
    cells = best_header([cells for _, cells in above], width)
    is_header = 2 * len(cells) > width and not (by_sample and _is_setting(cells))
    if not (is_header if stated is None else stated):
        return []
    return _without_comment_mark([unguarded(cell.strip()) for cell in cells], separator)


def _without_comment_mark(names: Cells, separator: str | None) -> Cells:
    if separator == " " and names[:1] == ["#"]:
        return names[1:]
    return [name.lstrip("# ") for name in names[:1]] + names[1:]


def _is_setting(cells: Cells) -> bool:
    return len(cells) == 2 and is_word(cells[0]) and bool(numbers_among(cells[1:]))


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
