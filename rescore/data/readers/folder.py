"""A folder with one delimited file for each recording, and a table of labels."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from rescore.data.labels import canonical
from rescore.data.layout import Layout
from rescore.data.readers import columns
from rescore.data.readers.contents import NO_LABEL, Contents, Expected, assemble
from rescore.data.readers.limits import check_size
from rescore.data.readers.table import Table, filled, find_separator, likeness_to_header, read_table
from rescore.data.readers.text import lines
from rescore.errors import InputError

_RECORDING = re.compile(r"(?!\.|readme|licen[cs]e).*\.(csv|tsv|txt|dat)", re.I)


def read(path: Path, layout: Layout, like: Expected | None) -> Contents:
    files = [file for file in path.iterdir() if _RECORDING.fullmatch(file.name) and file.is_file()]
    check_size(path, sum(file.stat().st_size for file in files), "bytes")
    files.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name))
    table = path / layout.label_table if layout.label_table else _find_table(path, files)
    files = [file for file in files if not (table and file.samefile(table))]
    if not files:
        raise InputError(f"{path}: the folder holds no .csv, .tsv, .txt or .dat recordings.")
    labels, notes = None, ["no table of labels; the option `label_table` names one"]
    if table and layout.label != "none":
        labels, label = _labels(table, files, layout.label)
        notes = [f"labels from {table.name}"]
        layout = layout.model_copy(
            update={"label": label, "label_table": layout.label_table or table.name}
        )
    signals = assemble(_recordings(files, layout, notes), labels, list(map(str, files)))
    signals = replace(signals, names=[file.name for file in files])
    return Contents(signals, layout, list(dict.fromkeys(notes)))


def read_recording(
    path: Path, table: Table, layout: Layout
) -> tuple[np.ndarray, list[str], list[str]]:
    """The (time, channels) values of one file, the channels' names, and notes."""
    if table.width is None:
        width = len(next(table.rows())[1])
        line, cells = next(row for row in table.rows() if len(row[1]) != width)
        raise line.error(f"{len(cells)} cells, but the first row has {width}.")
    if layout.ignore_columns:
        left_out = {
            i % table.width for i in columns.ignored(path, layout.ignore_columns, table.names)
        }
    else:
        left_out = {i for i, name in enumerate(table.names) if columns.is_annotation(name)}
    kept = [i for i in range(table.width) if i not in left_out]
    values = [line.numbers([cells[i] for i in kept], table.decimal) for line, cells in table.rows()]
    names = dict(enumerate(table.names))
    notes = [f"left out the column {names.get(i) or i + 1!r}" for i in sorted(left_out)]
    return np.array(values), [names[i].lower() for i in kept if names], table.notes + notes


def _recordings(files: list[Path], layout: Layout, notes: list[str]) -> Iterator[np.ndarray]:
    first: list[str] = []
    for file in files:
        values, names, remarks = read_recording(file, read_table(file, layout), layout)
        notes += remarks
        if names and not first:
            first = names
            notes.append(f"channels {textwrap.shorten(', '.join(names), 80)}")
        if names and names != first:
            if sorted(names) != sorted(first):
                raise InputError(
                    f"{file}: has the channels {names[:8]}, but earlier files have {first[:8]}. "
                    "If it is the table of labels, name it in the option `label_table`."
                )
            values = values[:, [names.index(name) for name in first]]
        yield values


def _find_table(path: Path, files: list[Path]) -> Path | None:
    """The file that is named like a table of labels, or else the one that names other files."""
    named = [file for file in files if re.search(r"label|target|class", file.stem, re.I)]
    found = [file for file in named if not re.search(r"\d", file.stem)]
    if not found:
        stems = {file.stem.lower() for file in files if not file.stem.isdigit()}
        found = [file for file in files if _first_words(file) & stems] or named[: len(named) == 1]
    if len(found) > 1:
        raise InputError(
            f"{path}: {found[0].name} and {found[1].name} both look like a table of labels. "
            "Set the option `label_table`."
        )
    return found[0] if found else None


def _first_words(file: Path) -> set[str]:
    text = " ".join(line.text[:500] for line in islice(lines(file), 1, 5))
    return set(re.findall(r"[\w-]+", text.lower())) - {file.stem.lower()}


def _keys(files: list[Path]) -> dict[str, Path]:
    """A table may call rec_07.csv by its name, its stem or, if no other ends so, by 7."""
    numbers = {file: re.findall(r"\d+", file.stem)[-1:] for file in files}
    keys = {_key(found[0]): file for file, found in numbers.items() if found}
    keys = keys if len(keys) == len(files) else {}
    return keys | {_key(name): file for file in files for name in (file.stem, file.name)}


def _key(cell: str) -> str:
    name = re.split(r"[/\\]", cell)[-1].lower()
    return canonical([name])[0]


def _labels(table: Path, files: list[Path], label: str | None) -> tuple[list[str], str]:
    """The label of each file, and the column that it came from."""
    check_size(table, table.stat().st_size, "bytes")
    found, keys = list(lines(table)), _keys(files)
    separator = find_separator(found)
    rows = [[cell.strip() for cell in filled(line.cells(separator))] for line in found]
    start = next((i for i, row in enumerate(rows) if any(_key(c) in keys for c in row)), None)
    if start is None:
        raise InputError(f"{table}: no row names a recording, such as {files[0].name}.")
    width = max(map(len, rows[start:]))
    check_size(table, width * len(rows), "values")
    header = max(reversed(rows[:start]), key=lambda row: likeness_to_header(row, width), default=[])
    names = [name.lstrip("# ") for name in header[:width]]
    body = [row + [""] * (width - len(row)) for row in rows[start:]]
    usable = [i for i in range(width) if names[i : i + 1] != [""]] or [0]  # not a pandas index
    key = max(usable, key=lambda i: len({_key(row[i]) for row in body} & keys.keys()))
    others = [i for i in usable if i != key]
    titled = [i for i, name in enumerate(names) if columns.LABEL_NAME.fullmatch(name)]
    if label:
        column = columns.position(table, label, names, "label") % width
    elif len(titled or others) == 1:
        column = (titled or others)[0]
    else:
        raise InputError(f"{table}: set the option `label` to the column that holds the labels.")
    labels: dict[Path, str] = {}
    some_labelled = not NO_LABEL.issuperset(row[column] for row in body)
    for line, row in zip(found[start:], body, strict=True):
        if (file := keys.get(_key(row[key]))) is None:
            raise line.error(f"the folder has no recording {row[key][:80]!r}.")
        if row[column] in NO_LABEL and some_labelled:
            raise line.error("the label is missing.")
        if labels.setdefault(file, row[column]) != row[column]:
            raise line.error(f"{file.name} already has another label.")
    if missing := [file for file in files if file not in labels]:
        raise InputError(f"{table}: no row for {missing[0].name}. Add one, or move the file away.")
    name = names[column] if column < len(names) else "last" if column else "first"
    return [labels[file] for file in files], name
