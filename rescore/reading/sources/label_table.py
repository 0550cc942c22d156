"""Read labels from a file of their own, by the recordings' names or IDs or else in their order."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Self

import numpy as np

from rescore.data.labels import by_value, label_or_empty
from rescore.io.tables import unguarded
from rescore.reading.cells import filled, is_word, padded
from rescore.reading.column_names import ID_NAME, LABEL_NAME
from rescore.reading.columns.header import best_header
from rescore.reading.columns.roles import Roles, ends_one_hot, find_column, position
from rescore.reading.layout import Layout
from rescore.reading.parsed import NamedArrays, NumberedRow, Sheet, Table, check_size, note
from rescore.reading.parsers import parse_file
from rescore.reading.parsers.delimited import SEPARATORS, read_rows
from rescore.reading.parsers.files import binary_format, check_bytes
from rescore.reading.parsers.text import lines
from rescore.reading.recordings.arrays import as_labels
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.recordings.signal_rows import row_label
from rescore.reading.schema import Schema
from rescore.support.errors import InputError

Keys = dict[str, int]  # Maps each name by which a table may refer to a recording to its index.


@dataclass(frozen=True)
class LabelTable:
    """A separate file that holds the labels of the recordings, parsed into rows.

    A text file may have no numbers that show which separator is right, so it is split once by each
    separator that occurs in it.
    """

    path: Path
    splittings: dict[str, list[NumberedRow]]  # Its rows, by the separator that gives them.

    @classmethod
    def open(cls, path: Path, layout: Layout) -> Self:
        """Read a file of labels, which may be delimited text, a workbook or a file of arrays."""
        check_bytes(path, [path])
        match binary_format(path) and parse_file(path, Layout(), Layout())[0]:
            case NamedArrays() as arrays:
                return cls(path, {"": _rows_of_array(arrays, layout.label)})
            case Sheet() as sheet:
                return cls(path, {"": _stripped(sheet.rows())})
            case Table(columns=[_, *_]) as table:
                return cls(path, {"": _stripped(chain([(0, table.names)], table.rows()))})
        start = "".join(line.text for line in islice(lines(path), 100))
        marks = [mark for mark in (layout.separator or "") + SEPARATORS if mark in start] or [","]
        return cls(path, {mark: _stripped(read_rows(path, mark)) for mark in marks})

    def has_column(self, name: str | None) -> bool:
        top = (cells for rows in self.splittings.values() for _, cells in rows[:10])
        return name is not None and any(name.lower() in map(str.lower, cells) for cells in top)

    def apply(self, reading: Reading, layout: Layout, schema: Schema) -> None:
        """Give the recordings their labels and, if this table has that column, their groups."""
        roles = self._aligned(reading.recordings, layout)
        group = layout.group or schema.layout.group
        if group and self.has_column(group):
            roles.add("group", [position(roles.table, group, "group")])
            reading.schema.layout = reading.schema.layout.but(group=group)
        roles.add("label", _label_columns(roles, layout.label, schema.label_table_column))
        reading.recordings = _labelled(reading.recordings, roles)
        reading.schema.label_table_column = roles.as_options(Layout()).label
        note(f"labels{' and groups' if roles['group'] else ''} from {self.path.name}")

    def _aligned(self, recordings: list[Recording], layout: Layout) -> Roles:
        """Order the rows by the recordings' names or IDs, or else take them as they stand."""
        names = [each.name or next(iter((each.ids or {}).values()), "") for each in recordings]
        keys = _keys(names if any(names) else [])
        rows = max(self.splittings.values(), key=lambda rows: _count_named(rows, keys))
        lists_ids = 2 * _count_named(rows, keys) >= len(recordings) and len(rows[-1][1]) > 1
        if recordings[0].name or lists_ids:
            return self._by_name(rows, keys, names)
        count = len(recordings)
        if layout.window and count == 1 and len(rows) > 2:
            count = len(recordings[0].values)
        roles = Roles(self._in_order(count, layout.label), by_sample=False)
        roles.add("ignore_columns", roles.named(ID_NAME))
        return roles

    def _by_name(self, rows: list[NumberedRow], keys: Keys, names: list[str]) -> Roles:
        start = next((i for i, row in enumerate(rows) if _count_named([row], keys)), None)
        if start is None:
            advice = "If it is no table of labels, set the option `label_table` to none."
            raise InputError(f"{self.path}: no row names a recording, such as {names[0]}. {advice}")
        roles = Roles(self._table(rows, start), by_sample=False)
        if roles.table.width > 2:  # A column without a name is then a pandas index.
            roles.add("ignore_columns", roles.named(re.compile("")))
        body = list(roles.table.rows())
        candidates = roles.named(ID_NAME) + roles.free() or [0]
        key = max(candidates, key=lambda index: _count_named(body, keys, index))
        roles.add("signal_column", [key])
        ordered = _rows_by_key(roles, keys, names)
        roles.table = Table.of_rows(self.path, ordered, roles.table.names)
        return roles

    def _in_order(self, count: int, label: str | None) -> Table:
        rows = self._one_label_per_row(count, label)
        first, below = rows[0][1], {cell for _, cells in rows[1:] for cell in cells}
        is_spare = len(rows) > count and is_word(first[-1]) and first[-1] not in below
        start = int(is_spare or first[0] == "" or any(map(LABEL_NAME.fullmatch, first)))
        if len(rows) - start != count:
            raise InputError(f"{self.path}: {len(rows) - start} labels, but {count} are needed.")
        return self._table(rows, start)

    def _one_label_per_row(self, count: int, label: str | None) -> list[NumberedRow]:
        separator, rows = next(iter(self.splittings.items()))
        if not rows:
            return [(1, ["label"])]
        if len(rows) == 1 < count:  # All labels stand in one line.
            return [(rows[0][0], [cell]) for cell in rows[0][1]]
        if separator == " " and (len(rows[0][1]) == 1 or (len(rows) == count and not label)):
            # A label such as "sit down" stays whole.
            return [(line, [" ".join(row)] if is_word(row[0]) else row) for line, row in rows]
        return rows

    def _table(self, rows: list[NumberedRow], start: int) -> Table:
        width = max(len(cells) for _, cells in rows[start:])
        check_size(self.path, width * len(rows), "values")
        header = best_header([cells for _, cells in rows[:start]], width)
        names = [name.lstrip("# ") for name in header + ["-"] * width][:width] if header else []
        body = [(line, padded(cells, width)) for line, cells in rows[start:]]
        return Table.of_rows(self.path, body, names)


def _stripped(rows: Iterator[NumberedRow]) -> list[NumberedRow]:
    return [(line, [unguarded(cell.strip()) for cell in filled(cells)]) for line, cells in rows]


def _rows_of_array(file: NamedArrays, name: str | None) -> list[NumberedRow]:
    if len(file.arrays) != 1 and name not in file.arrays:
        raise InputError(f"{file.path}: set the option `label` to one of {list(file.arrays)[:10]}.")
    array = np.atleast_1d(file.arrays.get(name or "", next(iter(file.arrays.values()))).squeeze())
    labels = as_labels(str(file.path), array, len(array))
    return list(enumerate([[name or "label"], *([label] for label in labels)]))


def _keys(names: list[str]) -> Keys:
    """A table may call a/rec_07.csv rec_07.csv, rec_07 or 7, unless that is ambiguous."""
    paths = list(map(str.lower, names))
    stems = [re.sub(r"\.[a-z]\w*(\.gz)?$", "", path) for path in paths]
    short = [[name.rpartition("/")[2] for name in form] for form in (stems, paths)]
    numbers = [by_value("".join(re.findall(r"\d+", stem)[-1:])) for stem in short[0]]
    keys: Keys = {}
    for form in (numbers, *short, stems, paths, names):
        counts = Counter(form)
        keys |= {key: index for index, key in enumerate(form) if key and counts[key] == 1}
    return keys


def _find(cell: str, keys: Keys) -> int | None:
    parts = cell.lower().replace("\\", "/").split("/")
    forms = [cell, *("/".join(parts[start:]) for start in range(len(parts))), by_value(cell)]
    return next((keys[form] for form in forms if form in keys), None)


def _count_named(rows: list[NumberedRow], keys: Keys, column: int | None = None) -> int:
    """Count the recordings that a column names: the given one, or else the one with the most."""
    found = {(i, _find(cell, keys)) for _, cells in rows for i, cell in enumerate(cells) if keys}
    counts = Counter(i for i, index in found if index is not None)
    return max(counts.values(), default=0) if column is None else counts[column]


def _rows_by_key(roles: Roles, keys: Keys, names: list[str]) -> list[NumberedRow]:
    """Return each recording's row in the order of ``names``. No row or recording may be left."""
    table, [key], compared = roles.table, roles["signal_column"], roles.free()
    found: dict[int, NumberedRow] = {}
    for line, cells in table.rows():
        if (index := _find(cells[key], keys)) is None:
            raise InputError(f"{table.place(line)}: the data has no recording {cells[key][:80]!r}.")
        _, earlier = found.setdefault(index, (line, cells))
        if any(cells[column] != earlier[column] for column in compared):
            raise InputError(f"{table.place(line)}: {names[index]} already has another label.")
    if missing := [name for index, name in enumerate(names) if index not in found]:
        raise InputError(f"{table.path}: no row for {missing[0]}. Add one, or take it away.")
    return [found[index] for index in range(len(names))]


def _label_columns(roles: Roles, stated: str | None, before: str | None) -> list[int]:
    """Return the labels' columns. The user named ``stated``, and training used ``before``."""
    table, free = roles.table, roles.free()
    if stated:
        return [position(table, stated, "label")]
    if before and find_column(table, before) in free:
        return [position(table, before, "label")]
    found = roles.named(LABEL_NAME) or free
    is_one_hot = ends_one_hot([[cells[i] for i in found] for cells in table.head], len(found))
    if len(found) != 1 and not is_one_hot:
        raise InputError(f"{table.path}: set the option `label` to the column of the labels.")
    return found


def _labelled(recordings: list[Recording], roles: Roles) -> list[Recording]:
    table, labels = roles.table, []
    groups: list[str | None] = []
    for line, cells in (rows := list(table.rows())):
        own = [label_or_empty(cells[index]) for index in roles["label"]]
        labels.append(row_label(roles, own, table.place(line)))
        groups += [label_or_empty(cells[index]) for index in roles["group"]]
    if any(labels) and "" in labels:
        raise InputError(f"{table.place(rows[labels.index('')][0])}: the label is missing.")
    if len(labels) > len(recordings):
        return [recordings[0]._replace(label=np.array(labels, object))]
    groups = groups or [recording.group for recording in recordings]
    triples = zip(recordings, labels, groups, strict=True)
    return [old._replace(label=label, group=group) for old, label, group in triples]
