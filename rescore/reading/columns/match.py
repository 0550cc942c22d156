"""Find the columns that the training data had, as its schema records them, in a new table.

Columns are matched by name. Without names, they are matched by position, allowing for a new file
that lacks its labels or has an ID or a clock in front. What remains must be the schema's values.
"""

import re
from collections.abc import Callable

import numpy as np

from rescore.reading.cells import number
from rescore.reading.column_names import listed, positions_by_name
from rescore.reading.columns import infer
from rescore.reading.columns.edges import Edge, edges_of, holds_only, is_fraction, label_side
from rescore.reading.columns.roles import SIDES, Roles, ends_one_hot, find_column, references
from rescore.reading.layout import COLUMN_OPTIONS, Layout
from rescore.reading.parsed import Table, note, warn
from rescore.reading.schema import Schema
from rescore.support.errors import InputError


def match_roles(table: Table, schema: Schema, layout: Layout, by_sample: bool) -> Roles:
    """Find the training data's columns in a new table, unless ``layout`` says otherwise."""
    roles = Roles.stated(table, _recalled(table, schema, layout, by_sample), by_sample)
    known = schema.channel_names if by_sample else schema.column_names
    roles.reserved = {name.lower() for name in known or ()}
    turned_off = [option for option, value in schema.layout if value == "none"]
    layout = layout.filled_from(schema.layout, *turned_off)
    infer.recognise_columns(roles, layout)
    if by_sample:
        _match_channels(roles, schema, layout)
    else:
        _match_steps(roles, schema, layout)
    return roles


def _recalled(table: Table, schema: Schema, layout: Layout, by_sample: bool) -> Layout:
    """Add to ``layout`` the column options used in training, where the new table has the column."""
    options: dict[str, object] = {}
    for option, value in schema.layout:
        if option in COLUMN_OPTIONS and value is not None:
            names = references(option, value, table.names)
            present = [name for name in names if _is_there(table, schema, by_sample, option, name)]
            found = present[0] if len(present) == 1 else tuple(present) or None
            options[option] = "none" if value == "none" else found
    count = schema.layout.one_hot
    if count and not layout.label and ends_one_hot(table.head, count):
        options["one_hot"] = count
    return layout.filled_from(Layout().but(**options), *options)


def _is_there(table: Table, schema: Schema, by_sample: bool, option: str, name: str) -> bool:
    index = find_column(table, name)
    if index is None:
        return False
    if table.names and table.names[index].lower() == name.lower():
        return True
    if schema.channel_names or schema.column_names:  # Only a column without a name has a position.
        return table.names[index : index + 1] == [""]
    if option == "label" and name in SIDES:
        return by_sample  # Where a row is a signal, its width and its classes decide this later.
    # It is not there if the table is only wide enough for the values and perhaps the labels.
    if by_sample:
        return table.width != schema.channels
    edges = [[row[end].strip() for row in table.sample] for end in SIDES.values()]
    has_labels = any(holds_only(cells, schema.classes) for cells in edges)
    return schema.values_per_signal not in (table.width, table.width - has_labels)


def _match_channels(roles: Roles, schema: Schema, layout: Layout) -> None:
    is_same_column = schema.rows == "samples" and schema.layout.label in roles.table.names
    if len(roles["label"]) == 1 and not (is_same_column or layout.label):
        cells = roles.cells(roles["label"][0])  # In unlabelled data these are measurements.
        is_needed = len(roles.free()) < (schema.channels or 0)
        is_measured = any(is_fraction(number(cell)) for cell in cells)
        if (is_needed or is_measured) and not holds_only(cells, schema.classes):
            del roles.taken["label"]
            roles.label_side = None
    infer.recognise_sample_labels(roles, layout)
    if not (roles["time_column"] or layout.time_column):
        roles.add("time_column", _surplus_clock(roles, schema))
    roles.values = roles.free()
    names, known = roles.value_names() or [], schema.channel_names or []
    if len(names) == len(known) == 1 and names[0].lower() != known[0].lower():
        note(f"took the only channel for {known[0]!r}")
    elif names and known:
        _order_by_name(roles, known, "channel")


def _surplus_clock(roles: Roles, schema: Schema) -> list[int]:
    free, names = roles.free(), roles.table.names
    if len(free) - 1 != schema.channels or (names and names[free[0]].lower() in roles.reserved):
        return []
    values = [number(cell) for cell in roles.cells(free[0])]
    with np.errstate(all="ignore"):
        is_rising = len(values) > 2 and (np.diff(np.array(values, float)) > 0).all()
    return free[:1] if is_rising or set(values) == {None} else []


def _match_steps(roles: Roles, schema: Schema, layout: Layout) -> None:
    if "label" not in roles.taken:
        roles.place_label(_label_side(roles, schema))
    known = schema.column_names or []
    if not (known and set(known) <= set(roles.table.names)):
        infer.refuse_strays(roles, layout)
    roles.values = infer.in_step_order(roles)
    names = roles.value_names()
    if names and known and not _go_by_number(names, known):
        _order_by_name(roles, known, "column")


def _label_side(roles: Roles, schema: Schema) -> str | None:
    edges, before = edges_of(roles, roles.table.sample), schema.layout.label
    known = _sides(edges, lambda edge: holds_only(edge.cells, schema.classes))
    likely = _sides(edges, Edge.is_label)
    count = None if roles.table.is_ragged else schema.values_per_signal
    if len(roles.free()) - 1 == count:
        return _side_of_spare_column(edges, [known, likely], before) or label_side(roles, edges)
    if len(roles.free()) == count:  # Labels would leave the signals one value short.
        sure = (known & likely) | _sides(edges, Edge.is_text)
        return label_side(roles, edges) if sure else None
    if before in known & (likely | _sides(edges, lambda edge: edge.among_fractions)):
        return before
    return label_side(roles, edges) if known | likely else None


def _sides(edges: dict[str, Edge], test: Callable[[Edge], bool]) -> set[str]:
    return {side for side, edge in edges.items() if test(edge)}


def _side_of_spare_column(
    edges: dict[str, Edge], evidence: list[set[str]], before: str | None
) -> str | None:
    """Take the side from the first ``evidence`` that has one side, or the side ``before``."""
    for sides in [*evidence, _sides(edges, Edge.may_be_label)]:
        if before in sides or len(sides) == 1:
            return before if before in sides else sides.pop()
    blank_or_new = _sides(edges, lambda edge: 2 * len(set(edge.cells)) <= len(edge.cells))
    return before if before in blank_or_new else None


def _go_by_number(names: list[str], known: list[str]) -> bool:
    """Return whether numbered columns, such as t1 and t2, can be read in their own order."""
    if not all(re.search(r"[\d.,]", name) for name in names + known):
        return False
    own, trained = list(map(str.lower, names)), list(map(str.lower, known))
    if own[: len(trained)] == trained[: len(own)]:
        return True
    is_shifted = own[1:] == trained[:-1] or own[:-1] == trained[1:]  # As t0, t1 beside t1, t2.
    count_steps = all(re.fullmatch(r"\D*0*[012]\D*", each[0]) for each in (own, trained))
    if count_steps and (set(own).isdisjoint(trained) or (is_shifted and set(own) != set(trained))):
        note("took the columns in their order, although training numbered them otherwise")
        return True
    return False


def _order_by_name(roles: Roles, known: list[str], noun: str) -> None:
    table = roles.table
    try:
        found = positions_by_name(table.path, roles.value_names() or [], known, noun)
    except InputError as error:
        raise InputError(
            f"{error} The option `header` set to false takes them in their order. In a folder, "
            "`pattern` leaves a file out, and `label_table` names a table of labels."
        ) from None
    ordered = [roles.values[index] for index in found]
    if ordered != sorted(ordered):
        note("matched the columns by name")
    if extra := [table.names[index] for index in sorted(set(roles.values) - set(ordered))]:
        warn(f"Left out {listed(extra)}, which training did not have.")
    roles.values = ordered
