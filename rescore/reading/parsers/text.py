"""Read a text file in lines or in larger pieces, for the parsers of all text formats."""

import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rescore.reading.cells import numbers
from rescore.reading.layout import Format
from rescore.reading.parsed import LIMITS, check_size
from rescore.reading.parsers.files import opened
from rescore.support.errors import InputError

BLANK = ' \t\n\x1a,;"'  # A line with no other characters is an empty row.
BATCH_CHARACTERS = 2**20


class Line(NamedTuple):
    """One line of a file, with its number as an editor shows it."""

    path: Path
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.number}"

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def signal(self, channels: list[list[str]], markers: list[str]) -> np.ndarray:
        """Convert the cells of each channel to one (time, channels) array, padded with NaN."""
        steps = max(map(len, channels), default=0)
        check_size(self.place, steps * len(channels), "values")
        signal = np.full((steps, len(channels)), np.nan)
        for channel, cells in enumerate(channels):
            signal[: len(cells), channel] = numbers(cells, lambda _: self.place, "point", markers)
        return signal


def batches(path: Path, skip: int = 0) -> Iterator[tuple[int, str]]:
    """Yield the text after ``skip`` lines in pieces, each with the number of lines before it.

    A piece ends with a whole line, and outside any quoted cell that spans lines.
    """
    longest, count = LIMITS["characters in a line"], skip
    with opened(path) as raw:
        encoding = json.detect_encoding(raw.read(4))  # UTF-8, or what a byte-order mark says.
        raw.seek(0)
        with io.TextIOWrapper(raw, encoding, errors="replace") as file:
            for _ in range(skip):
                file.readline()
            while text := file.read(BATCH_CHARACTERS) + file.readline(longest + 1):
                for _ in range(100):
                    if text.count('"') % 2 == 0:
                        break
                    text += file.readline(longest + 1)
                    _check_text(path, count, text)
                _check_text(path, count, text)
                yield count, text
                count += text.count("\n")


def _check_text(path: Path, lines_before: int, text: str) -> None:
    if "\0" in text:
        line = lines_before + text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text, nor a binary format that is read.")
    check_size(path, lines_before + text.count("\n"), "lines")
    if len(text) > LIMITS["characters in a line"]:
        check_size(path, max(map(len, text.split("\n"))), "characters in a line")


def lines(path: Path, comments: tuple[str, ...] = ()) -> Iterator[Line]:
    """Yield the lines that are not blank and do not start with one of ``comments``."""
    for lines_before, batch in batches(path):
        for number, text in enumerate(io.StringIO(batch), lines_before + 1):
            if text.strip(BLANK) and not text.lstrip().startswith(comments):
                yield Line(path, number, text.strip(" \n"))


def data_section(path: Path, comments: tuple[str, ...]) -> tuple[list[Line], list[Line]]:
    """Return the lines of an ARFF or .ts file up to its line @data, and the lines after it."""
    head, remaining = [], lines(path, comments)
    for line in remaining:
        head.append(line)
        if re.fullmatch(r"\s*@data\s*(%.*)?", line.text, re.I):
            break
    body = list(remaining)
    if not body:
        raise InputError(f"{path}: found no signals after a line '@data'.")
    check_size(path, sum(line.text.count(",") for line in body), "values")
    return head, body


def text_format(path: Path) -> Format:
    """Tell ARFF, .ts, LIBSVM and delimited text apart by their first lines."""
    for line in islice(lines(path, ("#", "%")), 20):
        start = line.text[:200].lower()
        if start.startswith("@relation"):
            return "arff"
        if start.startswith(("@problemname", "@classlabel", "@data")):
            return "ts"
        if re.match(r"([^\s,;:]+\s+)?(qid:\d+\s+)?(\d+:[^\s,;:]+(\s+|$)){2}", start):
            return "libsvm"
    return "csv"
