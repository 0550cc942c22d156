"""Delimited text, such as CSV.

The ``csv`` module yields rows with their line numbers, which inference and messages need. pandas
converts the bulk of a long table many times faster, once the type of each column is known.
"""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from rescore.reading.cells import GAPS, numbers_among
from rescore.reading.layout import Layout
from rescore.reading.parsed import NumberedRow, Sheet, Table
from rescore.reading.parsers.text import BLANK, batches
from rescore.reading.stamps import stamp_formats
from rescore.support.errors import InputError

SEPARATORS = "\t;|, "  # A space stands for any run of white space.
_GAP_SPELLINGS = [*GAPS, *map(str.upper, GAPS), *map(str.title, GAPS), "NaN"]


def parse(path: Path, layout: Layout) -> Sheet:
    """Return the rows of a text file that are not blank."""
    separator = layout.separator or ","
    return Sheet(path, partial(read_rows, path, separator), separator, partial(batches, path))


def separator_of(texts: list[str], decimal: str | None, usual: Layout) -> str:
    """Return the separator in most lines that leaves most numbers, preferring that of ``usual``."""
    texts = [text[:2000] for text in texts]
    texts = texts[max(len(texts) - 3, 0) // 2 :][-20:]  # Titles come first, so they are skipped.
    candidates = (usual.separator or "") + SEPARATORS
    if _has_only_decimal_commas(" ".join(texts), decimal, usual):
        candidates = candidates.replace(",", "")
    texts = [re.sub(r'"[^"]*"', "0", text) for text in texts]
    counts = {mark: sum(mark in text.rstrip("\t; ") for text in texts) for mark in candidates}
    common = [mark for mark, count in counts.items() if 2 * count >= max(len(texts), 1)]
    if not common:
        return ";" if "".join(texts).endswith(";") else " "
    return max(common, key=partial(_share_of_numbers, texts))


def _has_only_decimal_commas(text: str, decimal: str | None, usual: Layout) -> bool:
    """A file can use commas as both decimal marks and separators only if it quotes its numbers."""
    if decimal == "comma":
        return '"' not in text
    return usual.decimal == "comma" and not re.search(r'[".]|,\d+,', text)


def _share_of_numbers(texts: list[str], separator: str) -> float:
    cells = [cell for text in texts for cell in text.split(separator) if cell.strip()]
    firsts = [text.partition(separator)[0] for text in texts]
    dates = [cell for cell in firsts if re.search("[a-zA-Z]{3}", cell) and stamp_formats(cell)]
    return (len(numbers_among(cells)) + len(dates)) / max(len(cells), 1)


def read_rows(path: Path, separator: str) -> Iterator[NumberedRow]:
    for lines_before, text in batches(path):
        yield from split_rows(path, text, separator, lines_before)


def split_rows(path: Path, text: str, separator: str, lines_before: int) -> Iterator[NumberedRow]:
    """Split delimited text into cells, and yield each non-blank row with its line number."""
    texts: Iterator[str] = io.StringIO(text)
    if separator == " ":
        texts = (" ".join(line.split()) + "\n" for line in texts)
    reader = csv.reader(chain(texts, [""]), delimiter=separator, skipinitialspace=True)
    line, cells = lines_before, list[str]()
    try:
        for cells in reader:
            if "".join(cells).strip().strip(BLANK):
                line = lines_before + reader.line_num
                yield line, cells
    except csv.Error as error:
        raise InputError(f"{path}, after line {line}: {error}. Is a quote left open?") from None
    if cells:  # The empty line that was appended above has become part of a cell.
        raise InputError(f"{path}: a quote is left open, before {cells[-1][:40]!r}.")


def convert_regular(
    table: Table, text: str, numeric: list[int], textual: list[int]
) -> tuple[np.ndarray, np.ndarray] | None:
    """Convert some lines of a table with pandas, to an array of floats and an array of text.

    The result is None if pandas cannot convert them, or would hide something that the caller must
    see: an empty row, a row with too few or too many cells, or an infinite value.
    """
    import pandas as pd

    try:
        frame = pd.read_csv(
            io.StringIO(text),
            sep=r"\s+" if table.separator == " " else table.separator,
            decimal="," if table.decimal == "comma" else ".",
            header=None,
            dtype=dict.fromkeys(numeric, float) | dict.fromkeys(textual, object),
            na_values=dict.fromkeys(numeric, _GAP_SPELLINGS),
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
        )
        values, texts = frame[numeric].to_numpy(float), frame[textual].to_numpy(object)
    except (ValueError, KeyError):
        return None
    columns = [column.to_numpy() for _, column in frame.items()]
    is_empty = np.array([x == "" if x.dtype == object else x != x for x in columns]).T
    may_be_short = not table.names and is_empty[:, table.width - 1 : table.width].any()
    is_too_wide = not is_empty[:, table.width :].all()
    has_empty_row = is_empty.all(axis=1).any() or len(frame) != text.count("\n")
    if may_be_short or is_too_wide or has_empty_row or np.isinf(values).any():
        return None
    return values, texts
