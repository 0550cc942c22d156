"""Load a study's signals from where the config says they are."""

from pathlib import Path
from typing import Any

from rescore.data.builtin import load_builtin
from rescore.data.pool import Pool
from rescore.data.signals import Signals
from rescore.reading.column_names import listed
from rescore.reading.layout import Layout
from rescore.reading.listing import label_file, table_for_test
from rescore.reading.sources.signals import Contents, read, required_labels
from rescore.support.errors import InputError


def load_pool(
    builtin: str | None, files: list[str], layout: dict[str, Any], data_dir: str
) -> tuple[Pool, list[str]]:
    """Return a study's built-in or own signals, and lines for the user that say what was read."""
    if builtin:
        parts, description = load_builtin(builtin, Path(data_dir)), dict[str, Any]()
    else:
        parts, description = read_parts(files, Layout(**layout))
    lines = [f"Read {name}: {part.describe()}" for name, part in parts.items()]
    return Pool.of(*parts.values(), description=description), lines


def read_parts(files: list[str], layout: Layout) -> tuple[dict[str, Signals], dict[str, Any]]:
    """Return a study's training and any test signals by titles, and the schema of both."""
    first = read(Path(files[0]), layout)
    required_labels(files[0], first.signals)
    parts = {files[0] + "".join(f" ({note})" for note in first.notes): first.signals}
    test, notes = first.test, []
    if len(files) > 1:
        second = read(Path(files[1]), _test_layout(files, layout, first), first.schema)
        test = second.test or second.signals
        notes = [note for note in second.notes if note not in first.notes]
    if test is not None:
        _check_test(files[-1], first.signals, test, layout)
        parts[files[-1] + "".join(f" ({note})" for note in ["test", *notes])] = test
    return parts, first.description


def _test_layout(files: list[str], layout: Layout, first: Contents) -> Layout:
    table = layout.label_table
    if not table or table == "none":
        return layout
    train, test = map(Path, files)
    own = table_for_test(test, table)
    is_shared = label_file(test, own).resolve() == label_file(train, table).resolve()
    if is_shared and not first.signals.names:
        raise InputError(
            f"{test}: the `label_table` {table} holds the labels of {train}. Name the two tables "
            "alike but for train and test, as y_train.txt and y_test.txt."
        )
    return layout.but(label_table=own)


def _check_test(file: str, train: Signals, test: Signals, layout: Layout) -> None:
    required_labels(file, test)
    if test.channels != train.channels:
        raise InputError(f"{file} has {test.channels} channels, not {train.channels}.")
    is_stated = layout.group != "none" and (layout.group or "{group}" in (layout.pattern or ""))
    if is_stated and train.groups is not None and test.groups is not None:
        shared = sorted(set(train.groups) & set(test.groups))
        if shared:
            raise InputError(
                f"{file}: the group {listed(shared)} is in training and in test data. Take it out "
                "of one, or set the option `group` to none to test on known groups."
            )
