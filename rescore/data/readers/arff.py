"""Weka's ARFF: flat, or relational with a channel in each inner row.

scipy's reader names no line in its errors and drops surplus cells silently, so it is not used.
"""

import re
from pathlib import Path

import numpy as np

from rescore.data.layout import Layout
from rescore.data.readers import columns
from rescore.data.readers.contents import Contents, Expected, assemble
from rescore.data.readers.text import Line, data_section, lines
from rescore.errors import InputError

_ATTRIBUTE = re.compile(r"""\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\{|[a-z]+)""", re.I)
_CELL = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|([^,]*))\s*(?:,|$)""")
_NUMERIC = ("numeric", "real", "integer", "relational")


def read(path: Path, layout: Layout, like: Expected | None) -> Contents:
    head, body = data_section(path, lines(path, ("%", "#")))
    names, kinds, steps = _attributes(head)
    label = layout.label or _find_label(path, names, kinds)
    index = None if label == "none" else columns.position(path, label, names, "label") % len(names)
    chosen = columns.ignored(path, layout.ignore_columns or "none", names)
    left_out = {i % len(names) for i in chosen} | {
        i for i, name in enumerate(names) if kinds[i] not in _NUMERIC or name.lower() == "id"
    }
    kept = [i for i in range(len(names)) if i != index and i not in left_out]
    if steps and [kinds[i] for i in kept] != ["relational"]:
        raise InputError(f"{path}: set `ignore_columns` so that one relational attribute remains.")
    labels, values = [], []
    for line in body:
        cells = _cells(line, len(names))
        labels.append("" if index is None else cells[index])
        if steps:
            values.append(_relational(line, cells[kept[0]], steps))
        else:
            values.append(line.numbers([cells[i] for i in kept])[:, None])
    notes = [f"left out the attribute {names[i]!r}" for i in sorted(left_out - {index})]
    notes += [] if index is None else [f"labels from the attribute {names[index]!r}"]
    signals = assemble(values, labels, [line.place for line in body])
    return Contents(signals, layout.model_copy(update={"label": label}), notes)


def _attributes(head: list[Line]) -> tuple[list[str], list[str], int]:
    """Names and kinds of the outer attributes, and the number of inner ones."""
    names, kinds, steps, inside = [], [], 0, False
    for line in head:
        keyword = line.text.lstrip().lower()
        if keyword.startswith("@end"):
            inside = False
        elif keyword.startswith("@attribute"):
            if not (match := _ATTRIBUTE.match(line.text)):
                raise line.error("expected '@attribute NAME TYPE'.")
            steps += inside
            if not inside:
                names.append(match[1].strip("'\""))
                kinds.append(match[2].lower())
                inside = kinds[-1] == "relational"
    if not names:
        raise head[-1].error("no @attribute comes before @data.")
    return names, kinds, steps


def _find_label(path: Path, names: list[str], kinds: list[str]) -> str:
    nominal = [name for name, kind in zip(names, kinds, strict=True) if kind == "{"]
    found = list(filter(columns.LABEL_NAME.fullmatch, names)) or nominal
    if len(found) > 1 and kinds[-1] != "{":
        raise InputError(f"{path}: set the option `label` to {found[0]} or {found[1]}.")
    return found[-1] if found else names[-1] if kinds[-1] == "string" else "none"


def _cells(line: Line, count: int) -> list[str]:
    if line.text.startswith("{"):
        raise line.error("sparse ARFF rows are not supported.")
    if "'" in line.text or '"' in line.text:
        cells = ["".join(groups) for groups in _CELL.findall(line.text)]
    else:
        cells = line.text.split(",")
    while len(cells) > count and not cells[-1].strip():
        cells.pop()
    if len(cells) != count or not cells[-1].strip():
        found = sum(bool(cell.strip()) for cell in cells)
        raise line.error(f"{found} cells, but {count} attributes are declared.")
    return cells


def _relational(line: Line, cell: str, steps: int) -> np.ndarray:
    channels = [row.split(",") for row in cell.removesuffix("\\n").split("\\n")]
    if any(len(cells) != steps for cells in channels):
        raise line.error(f"a channel does not have the {steps} values that are declared.")
    return line.channels(channels)
