"""Lines and numbers of the text formats."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rescore.data.layout import Format
from rescore.data.readers.limits import LIMITS, check_size
from rescore.errors import InputError

GAPS = frozenset(["", "?", "na", "n/a", "#n/a", "nan", "null", "none"])
_SWAP_MARKS = str.maketrans(",.", ".,")


class Line(NamedTuple):
    place: str  # "data.csv, line 3"
    text: str

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def cells(self, separator: str, quote: str = '"') -> list[str]:
        """Split at ``separator``; a space stands for any run of white space."""
        if quote not in self.text:
            return self.text.split(None if separator == " " else separator)
        try:
            rows = csv.reader(
                [self.text], delimiter=separator, quotechar=quote, skipinitialspace=True
            )
            return next(rows)
        except csv.Error as error:
            raise self.error(f"{error}. Is a quote left open?") from None

    def numbers(self, cells: list[str], decimal: str | None = "point") -> np.ndarray:
        """The cells as floats, with NaN for gaps."""
        joined = "\n".join(cells)
        plain = joined.translate(_SWAP_MARKS).split("\n") if decimal == "comma" and cells else cells
        if "_" not in joined:
            with suppress(ValueError):
                quick = np.fromiter(map(float, plain), float, len(plain))
                if not np.isinf(quick).any():
                    return quick
        values = [number(cell) for cell in plain]
        if None in values:
            cell = cells[values.index(None)].strip()
            mark = f" with a decimal {decimal}" if re.fullmatch(r"[-+\d.,]*[.,]\d+", cell) else ""
            raise self.error(f"{cell[:40]!r} is not a number{mark}.")
        if np.isinf(careful := np.array(values)).any():
            raise self.error("a value is infinite. Write a missing value as NaN.")
        return careful

    def channels(self, channels: list[list[str]]) -> np.ndarray:
        """A (time, channels) array, in which channels that end early have gaps."""
        steps = max(map(len, channels), default=0)
        check_size(self.place, steps * len(channels), "values")
        signal = np.full((steps, len(channels)), np.nan)
        for channel, cells in enumerate(channels):
            signal[: len(cells), channel] = self.numbers(cells)
        return signal


def number(cell: str) -> float | None:
    """The value of a cell: NaN for a gap, None for text."""
    try:
        # Python alone would take 1_2 for 12. Typeset tables have a minus sign of their own.
        return None if "_" in cell else float(cell.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan if cell.strip().lower() in GAPS else None


def lines(path: Path, comments: tuple[str, ...] = ()) -> Iterator[Line]:
    """The lines that are neither blank nor comments, numbered as in an editor."""
    with path.open("rb") as raw:
        encoding = json.detect_encoding(raw.read(4))  # UTF-8, or what a byte-order mark says
    with path.open(encoding=encoding, errors="replace") as file:
        bounded = iter(partial(file.readline, LIMITS["characters in a line"] + 1), "")
        for count, text in enumerate(bounded, 1):
            line = Line(f"{path}, line {count}", text.strip(" \n"))
            check_size(path, count, "lines")
            check_size(line.place, len(text), "characters in a line")
            if not text.strip(' \t\n\x1a,;"') or text.lstrip().startswith(comments):
                continue
            if "\N{REPLACEMENT CHARACTER}" in text or "\0" in text:
                raise line.error("not UTF-8 text. Save the file as UTF-8.")
            yield line


def data_section(path: Path, found: Iterator[Line]) -> tuple[list[Line], list[Line]]:
    """The lines up to @data, and those after it."""
    head = []
    for line in found:
        head.append(line)
        if line.text.strip().lower() == "@data" and (body := list(found)):
            check_size(path, sum(line.text.count(",") for line in body), "values")
            return head, body
    raise InputError(f"{path}: found no signals after a line '@data'.")


def text_format(path: Path) -> Format:
    """Tell the text formats apart by their first lines."""
    for line in islice(lines(path, ("#", "%")), 20):
        start = line.text[:200].lower()
        if start.startswith("@relation"):
            return "arff"
        if start.startswith(("@problemname", "@classlabel", "@data")):
            return "ts"
        if re.match(r"([^\s,;:]+\s+)?(qid:\d+\s+)?(\d+:[^\s,;:]+(\s+|$)){2}", start):
            return "libsvm"
    return "csv"
