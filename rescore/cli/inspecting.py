"""The command that shows how a file would be read."""

import re
import shlex
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np

from rescore.cli.flags import EXISTING, flag_of, with_layout
from rescore.cli.inputs import chosen_part
from rescore.data.signals import in_natural_order
from rescore.io.tables import printable
from rescore.reading.column_names import listed
from rescore.reading.layout import Layout

if TYPE_CHECKING:
    from rescore.reading.columns.roles import Roles
    from rescore.reading.sources.signals import Contents

_ROLES = {
    "signal_column": "signal ID",
    "time_column": "clock",
    "group": "group",
    "ignore_columns": "left out",
    "label": "label",
    "signal": "the signal",
}
_SHOWN_ALREADY = re.compile(r"\w+ (by|from|out) (the (\w+ )?)?column|channels |sampled at ")
_ROWS = {"samples": "each row is one time step", "signals": "each row is one signal"}


@click.command()
@click.argument("data", type=EXISTING)
@with_layout
def inspect(data: Path, part: str | None, layout: Layout) -> None:
    """Show how the file or folder DATA is read, without fitting anything."""
    from rescore.data.leaks import find_related, warn_of_copies
    from rescore.reading.sources.signals import read

    contents = chosen_part(read(data, layout), part or "train")
    signals, labels = contents.signals, contents.signals.labels
    if labels is not None:
        warn_of_copies(find_related(signals.values, labels, signals.groups, signals.spans), labels)
    form = [contents.layout.format, _ROWS.get(contents.schema.rows or "")]
    click.echo(f"{printable(str(data))}: {', '.join(filter(None, form))}")
    if contents.roles:
        _echo_table([("column", "role"), *_column_roles(contents.roles)])
    _echo_table([*_facts(contents), ("options", _flags(_stated_layout(contents)))])


def _echo_table(rows: list[tuple[str, str]]) -> None:
    width = max(len(name) for name, _ in rows)
    click.echo()
    for name, text in rows:
        click.echo(printable(f"{name:{width}}  {text}"))


def _column_roles(roles: "Roles") -> list[tuple[str, str]]:
    """Return each column with its role. More than eight neighbours with one role share a line."""
    role_of = dict.fromkeys(roles.values, "channel" if roles.by_sample else "value")
    role_of |= {index: role for option, role in _ROLES.items() for index in roles[option]}
    names = roles.table.names or [""] * roles.table.width
    rows = []
    for role, run in groupby(sorted(role_of), role_of.__getitem__):
        called = [names[index][:40] or str(index + 1) for index in run]
        if len(called) > 8:
            rows.append((f"{called[0]} to {called[-1]}", f"{len(called)} {role} columns"))
        else:
            rows += [(name, role) for name in called]
    return rows


def _facts(contents: "Contents") -> list[tuple[str, str]]:
    from rescore.reading.recordings.pace import sampling_rate

    signals, names = contents.signals, contents.schema.channel_names
    lengths = sorted(set(map(len, signals.values)))
    return [
        ("signals", str(len(signals))),
        ("length", f"{lengths[0]} to {lengths[-1]}" if len(lengths) > 1 else str(lengths[0])),
        ("channels", f"{signals.channels} ({listed(names)})" if names else str(signals.channels)),
        ("classes", _counted(signals.labels)),
        ("groups", _counted(signals.groups)),
        ("sampling rate", sampling_rate(contents.schema) or "unknown"),
        *(("note", note) for note in contents.notes if not _SHOWN_ALREADY.match(note)),
    ]


def _counted(names: np.ndarray | None) -> str:
    if names is None:
        return "none"
    counts = Counter(names.tolist())
    shares = [f"{name[:30]}: {counts[name]}" for name in in_natural_order(names)]
    return f"{len(counts)} ({listed(shares)})"


def _stated_layout(contents: "Contents") -> Layout:
    """Spell out the options that were guessed, except in a folder, whose files may differ."""
    layout, roles = contents.layout, contents.roles
    if roles is None or layout.format == "folder":
        return layout
    table = roles.table
    if table.separator:
        layout = layout.but(separator=table.separator, decimal=table.decimal)
    if table.separator or layout.format == "xlsx":
        layout = layout.but(header=layout.header or bool(table.names))
    return layout if roles.by_sample or table.signals else layout.but(channels=layout.channels or 1)


def _flags(layout: Layout) -> str:
    words = []
    for name, value in layout.model_dump(exclude_none=True).items():
        text = ",".join(value) if isinstance(value, tuple) else str(value)
        if name in ("header", "separator"):
            text = {"True": "true", "False": "false", "\t": "tab", " ": "space"}.get(text, text)
        words += [flag_of(name), text]
    return shlex.join(words)
