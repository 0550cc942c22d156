"""Weka's ARFF: flat, sparse, or relational with one channel in each inner row.

This parser is written by hand because SciPy's reads no sparse rows, drops surplus cells silently
and names no line in its errors. It splits a line into tokens as Weka's ArffLoader does.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rescore.reading.cells import filled, number
from rescore.reading.layout import Layout
from rescore.reading.parsed import Table, check_size, note
from rescore.reading.parsers.text import Line, data_section
from rescore.support.errors import InputError

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_COMMENT = re.compile(rf"(?<![^\s,{{])({_QUOTED})|%.*")
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|[^\s,{{}}]+")  # Commas and white space both separate.
_BETWEEN_COMMAS = re.compile(rf"\s*((?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)\s*(?:,|$)")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*([^\s{}]+)\s*\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_TYPES = dict.fromkeys(["numeric", "real", "integer"], "numeric")
_TYPES |= {"{": "nominal", "relational": "relational"}


class _Attribute(NamedTuple):
    name: str
    type: str
    default: str  # The value of the attribute in a sparse row that leaves it out.
    allowed: set[str | float | None]  # The values of a nominal attribute.
    inner: list["_Attribute"]  # The attributes within a relational attribute.


def parse(path: Path, layout: Layout) -> Table:
    """Return a column for each attribute. A relational attribute gives each row's signal."""
    head, body = data_section(path, ("%", "# "))
    attributes = _attributes(head)
    check_size(path, len(body) * len(attributes), "values")
    rows = [(line.number, _row(line, line.text, attributes)) for line in body]
    ignored = layout.ignore_columns or ()
    ignored = tuple(re.split(r"\s*,\s*", ignored)) if isinstance(ignored, str) else ignored
    nested = [i for i, each in enumerate(attributes) if each.inner and each.name not in ignored]
    if len(nested) > 1:
        raise InputError(f"{path}: set `ignore_columns` so that one relational attribute remains.")
    pairs = zip(body, rows, strict=True)
    signals = [_signal(x, row[i], attributes[i], layout) for x, (_, row) in pairs for i in nested]
    names, types = [a.name for a in attributes], [a.type for a in attributes]
    return Table.of_rows(path, rows, names, types=types, signals=signals)


def _attributes(head: list[Line]) -> list[_Attribute]:
    outer: list[_Attribute] = []
    current = outer
    for line in head:
        text = _uncommented(line.text)
        if text.lower().startswith("@end"):
            current = outer
        elif text.lower().startswith("@attribute"):
            current.append(_attribute(line, text))
            if current[-1].type == "relational":
                current = current[-1].inner
    if not outer:
        raise head[-1].error("no @attribute comes before @data.")
    return outer


def _attribute(line: Line, text: str) -> _Attribute:
    tokens = _TOKEN.findall(text)
    if len(tokens) < 3:
        raise line.error("expected '@attribute NAME TYPE'.")
    name, kind = _unquoted(tokens[1]), _TYPES.get(tokens[2].lower(), "string")
    if kind != "nominal":
        return _Attribute(name, kind, "0", set(), [])
    # Weka needs quotes around a value such as "sit down", but other programs leave them out.
    unsplit = _BETWEEN_COMMAS.findall(text.partition("{")[2].removesuffix("}"))
    values = [_unquoted(token) for token in tokens[3:-1] + unsplit]
    return _Attribute(name, kind, values[0], {*values, *map(number, values), ""} - {None}, [])


def _row(line: Line, text: str, attributes: list[_Attribute]) -> list[str]:
    text = _uncommented(text)
    if text.endswith("}") and (weight := _WEIGHT.search(text)):
        text = text[: weight.start()].rstrip(", \t")
        if number(weight[1]) != 1:
            note("each instance counts once, whatever its weight")
    if text.startswith("{"):
        cells = _sparse(line, text, attributes)
    else:
        tokens = _TOKEN.findall(text)
        if len(tokens) != len(attributes):  # A cell may be empty, or hold a space without quotes.
            tokens = filled(_BETWEEN_COMMAS.findall(text))
        if len(tokens) != len(attributes):
            raise line.error(f"{len(tokens)} cells, but {len(attributes)} attributes are declared.")
        cells = list(map(_unquoted, tokens))
    for cell, (name, _, _, allowed, _) in zip(cells, attributes, strict=True):
        if allowed and cell not in allowed and number(cell) not in allowed:
            raise line.error(f"the label {cell[:40]!r} is not declared for {name!r}.")
    return cells


def _sparse(line: Line, text: str, attributes: list[_Attribute]) -> list[str]:
    cells, count = [attribute.default for attribute in attributes], len(attributes)
    tokens = _TOKEN.findall(text[1:-1])
    indices = [int(word) if re.fullmatch("[0-9]{1,9}", word) else count for word in tokens[::2]]
    if len(tokens) % 2 or max(indices, default=0) >= count or not text.endswith("}"):
        raise line.error(f"expected sparse pairs of an index below {count} and a value.")
    for index, token in zip(indices, tokens[1::2], strict=True):
        cells[index] = _unquoted(token)
    return cells


def _signal(line: Line, cell: str, attribute: _Attribute, layout: Layout) -> np.ndarray:
    """Parse a relational value, which holds a line like those of the file for each channel."""
    texts = list(filter(str.strip, cell.split("\n")))
    check_size(line.place, len(texts) * len(attribute.inner), "values")
    try:
        channels = [_row(line, text, attribute.inner) for text in texts]
    except InputError:
        steps = len(attribute.inner)
        raise line.error(f"a channel does not have the {steps} values that are declared.") from None
    return line.signal(channels, layout.markers)


def _uncommented(text: str) -> str:
    return (_COMMENT.sub(lambda match: match[1] or "", text) if "%" in text else text).strip()


def _unquoted(token: str) -> str:
    """A bare question mark is a missing value and gives "", but a quoted one is text."""
    token = token.strip()
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return "" if token == "?" else token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
