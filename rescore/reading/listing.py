"""List the files that make up a data set, without reading any of them."""

import os
import re
from pathlib import Path
from typing import Any


def visible_files(folder: Path) -> list[Path]:
    """Return the files in and below a folder, 2 before 10, without hidden files or lock files."""
    files, seen = [], {folder.resolve()}
    for root, folders, names in os.walk(folder, followlinks=True):
        places = {name: Path(root, name).resolve() for name in folders if not _is_hidden(name)}
        folders[:] = [name for name, place in places.items() if place not in seen]
        seen |= set(places.values())
        files += [Path(root, name) for name in names if not _is_hidden(name)]

    def padded(file: Path) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix())

    return sorted(filter(Path.is_file, files), key=padded)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def label_file(data: Path, label_table: str) -> Path:
    """Return the path of a table of labels: in the data's folder, or else in the working one."""
    named = Path(label_table).expanduser()
    beside = (data if data.is_dir() else data.parent) / named
    return named if named.exists() and not beside.exists() else beside


def table_for_test(test: Path, table: str) -> str:
    """Return y_test.txt for the table y_train.txt if that file exists, and otherwise ``table``."""
    cases = {"train": "test", "Train": "Test", "TRAIN": "TEST"}
    swapped = re.sub("|".join(cases), lambda word: cases[word[0]], table)
    names = (swapped, str(Path(table).with_name(Path(swapped).name or "-")))
    return next((name for name in names if label_file(test, name).exists()), table)


def files_read(files: list[str], layout: dict[str, Any]) -> list[Path]:
    """Return every file on which a study's data may depend."""
    paths = [Path(file) for file in files]
    found = {member for path in paths for member in visible_files(path)} | set(paths)
    if paths and (table := layout.get("label_table")):
        found.add(label_file(paths[0], table))
        found |= {label_file(test, table_for_test(test, table)) for test in paths[1:]}
    return sorted(filter(Path.is_file, found))
