"""Delimited text with one signal in each row."""

import random
import re
from dataclasses import replace
from pathlib import Path

from rescore.data.layout import Layout
from rescore.data.readers import columns
from rescore.data.readers.contents import Contents, Expected, assemble
from rescore.data.readers.folder import read_recording
from rescore.data.readers.table import Table, read_table
from rescore.errors import InputError

_SAMPLE = 2000  # rows that decide where the labels are


def read(path: Path, layout: Layout, like: Expected | None) -> Contents:
    table = read_table(path, layout)
    layout = layout.model_copy(update={"header": bool(table.names), "decimal": table.decimal})
    if like and (like.channels > 1 or table.width == 1 != like.steps):
        values, _, notes = read_recording(path, table, layout)
        notes = [*notes, "one recording, with a row for each time step"]
        return Contents(assemble([values], None, [str(path)]), layout, notes)
    return read_rows(path, table, layout, like)


def read_rows(path: Path, table: Table, layout: Layout, like: Expected | None) -> Contents:
    names, label = table.names, layout.label or _named_label(path, table.names, like)
    by_name = label and (label in names or label.lower() not in ("first", "last", "none"))
    index = columns.position(path, label, names, "label") if label and by_name else None
    if layout.ignore_columns:
        left_out = columns.ignored(path, layout.ignore_columns, names)
    else:
        left_out = _ids(table, label, index)
    if index is None:
        label = label.lower() if label else _infer_label(path, table, left_out, like)
        if label != "none":
            step, index = (1, 0) if label == "first" else (-1, -1)
            while index in left_out or (index < 0 and index + (table.width or 0) in left_out - {0}):
                index += step
    taken = left_out | ({index} if index is not None else set())
    if not layout.ignore_columns:
        _refuse_strays(path, _without(names, taken))

    order = _step_order(_without(names, taken))
    labels, values = [], []
    for line, cells in table.rows():
        if len(cells) <= len(taken):
            raise line.error("the signal has no values.")
        if index is not None:
            labels.append(table.text(cells[index]))
        values.append(line.numbers(_without(cells, taken), table.decimal)[order, None])
    notes = [*table.notes, *(f"left out {_called(i, names)}" for i in sorted(left_out))]
    notes += ["put the columns in the order of their numbers"] * isinstance(order, list)
    notes.append("no column of labels" if index is None else f"labels from {_called(index, names)}")
    signals = assemble(values, labels or None, [line.place for line in table.lines])
    return Contents(signals, layout.model_copy(update={"label": label}), notes)


def _named_label(path: Path, names: list[str], like: Expected | None) -> str | None:
    if like and like.label in names:
        return like.label
    found = [name for name in names if columns.LABEL_NAME.fullmatch(name)]
    if len(found) > 1:
        raise InputError(f"{path}: set the option `label` to {found[0]} or {found[1]}.")
    if not found and not {"x", "X"} & set(names):
        found = [name for name in names if name.lower() == "y"]
    return found[0] if found else None


def _ids(table: Table, label: str | None, index: int | None) -> set[int]:
    """Columns named like an id, or else a first column that differs in every row."""
    ids = {i for i, name in enumerate(table.names) if columns.ID_NAME.fullmatch(name)} - {index}
    if ids or index == 0 or label == "first":
        return ids
    edges, fractional = _edges(replace(table, lines=table.lines[:_SAMPLE]), set())
    if not edges["first"].is_id(fractional):
        return set()
    # With no other column that could hold the labels, each row may be a class of its own.
    others, _ = _edges(_sampled(table), {0})
    return {0} if label or any(edge.is_label(fractional) for edge in others.values()) else set()


def _infer_label(path: Path, table: Table, left_out: set[int], like: Expected | None) -> str:
    edges, fractional = _edges(_sampled(table), left_out)
    width = table.width and table.width - len(left_out)
    return columns.infer_label(path, edges, width, fractional, like)


def _sampled(table: Table) -> Table:
    """Rows from all over the file, which may be sorted by class."""
    rows = random.Random(0).sample(range(len(table.lines)), min(_SAMPLE, len(table.lines)))
    return replace(table, lines=[table.lines[row] for row in sorted(rows)])


def _edges(table: Table, left_out: set[int]) -> tuple[dict[str, columns.Edge], bool]:
    rows = (_without(cells, left_out) or [""] for _, cells in table.rows())
    ends, inner = [], list[str]()
    for row in rows:
        ends.append((row[0], row[:2][-1], row[-1], row[-2:][0]))
        inner += map(table.text, row[1:-1][:500] if len(ends) <= 20 else [])
    first, second, last, beside = ([table.text(end[i]) for end in ends] for i in range(4))
    edges = {"first": columns.Edge.of(first, second), "last": columns.Edge.of(last, beside)}
    return edges, columns.has_fractions(inner)


def _refuse_strays(path: Path, names: list[str]) -> None:
    """A column such as ``age`` beside t1, t2, ... is no step of the signal."""
    if clock := next(filter(columns.TIME_NAME.fullmatch, names), None):
        raise InputError(
            f"{path}: the column {clock!r} suggests a row for each time step. Give a folder with "
            "a file for each recording or, if rows are signals, set the option `ignore_columns`."
        )
    strays = [name for name in names if not re.search(r"\d", name)]
    if strays and 2 * len(strays) < len(names):
        raise InputError(
            f"{path}: the column {strays[0]!r} is not numbered like the time steps. Name it in "
            "the option `label` or `ignore_columns`, or set `ignore_columns` to none."
        )


def _step_order(names: list[str]) -> list[int] | slice:
    """Undo an order such as t1, t10, t2, which sorting by name leaves behind."""
    stems = [name.rstrip("0123456789") for name in names]
    steps = [name.removeprefix(stem).zfill(20) for name, stem in zip(names, stems, strict=True)]
    if len(set(stems)) != 1 or len(set(steps)) < len(steps) or stems[0].endswith((".", ",")):
        return slice(None)
    monotonic = sorted(steps) in (steps, steps[::-1])
    return slice(None) if monotonic else sorted(range(len(steps)), key=steps.__getitem__)


def _without(cells: list[str], indices: set[int]) -> list[str]:
    kept = cells.copy()
    for index in sorted({i % len(cells) for i in indices} if cells else (), reverse=True):
        del kept[index]
    return kept


def _called(index: int, names: list[str]) -> str:
    if names and names[index]:
        return f"the column {names[index]!r}"
    return {0: "the first column", -1: "the last column"}.get(index, f"column {index + 1}")
