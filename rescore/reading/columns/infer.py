"""Infer what each column of a training table holds, where the user's options do not say.

A column's *role* is to hold the labels, the time, an ID or the signals' values, or to be left out.
"""

import re

import numpy as np

from rescore.reading.cells import is_word, number
from rescore.reading.column_names import ID_NAME, LABEL_NAME, TIME_NAME
from rescore.reading.columns.edges import edges_of, label_side
from rescore.reading.columns.roles import SIDES, Roles, ends_one_hot
from rescore.reading.layout import Layout
from rescore.reading.parsed import Table, note
from rescore.reading.stamps import has_date, is_stamp, stamp_formats
from rescore.support.errors import InputError

# A column so named may hold the time, but also a temperature, a stride or a sound sample.
_UNSURE_TIME = re.compile(r"(t|step|sample)(?![a-z]).*", re.I)


def infer_roles(table: Table, layout: Layout, by_sample: bool) -> Roles:
    """Work out the roles in a training table. An error names the option where that is unclear."""
    roles = Roles.stated(table, layout, by_sample)
    recognise_columns(roles, layout)
    if by_sample:
        recognise_sample_labels(roles, layout)
        roles.values = roles.free()
        _check_channels(roles, layout)
        return roles
    if "label" not in roles.taken:
        _refuse_one_hot(table)
        roles.place_label(label_side(roles, edges_of(roles, table.sample)))
    refuse_strays(roles, layout)
    roles.values = in_step_order(roles)
    return roles


def recognise_columns(roles: Roles, layout: Layout) -> None:
    """Mark in ``roles`` the label, time and ID columns that a name or declared type gives away."""
    if roles.by_sample:
        recognise_clock(roles, layout)
    if roles.table.types:
        _recognise_declared(roles)
    elif not roles.by_sample:
        _recognise_signal_columns(roles, layout)
    if roles.by_sample and not layout.ignore_columns:
        roles.add("ignore_columns", roles.named(ID_NAME))
    if not roles["label"]:
        roles.place_label(roles.label_side)


def recognise_clock(roles: Roles, layout: Layout) -> None:
    """Choose the finest time column with any column of dates, and leave other clocks out."""
    if "none" in (layout.time_column, layout.ignore_columns):
        return
    clocks = [index for index in roles.named(TIME_NAME) if _is_clock(roles, index)]
    free = sorted(set(roles.free()) - set(roles.named(LABEL_NAME)))
    if roles.label_side and free:
        del free[SIDES[roles.label_side]]
    clocks += [i for i in free if i not in clocks and is_stamp(roles.table.head[0][i])]
    if not roles["time_column"]:
        roles.add("time_column", _finest(roles, clocks))
    roles.add("ignore_columns", sorted(set(clocks) - set(roles["time_column"])))


def _finest(roles: Roles, clocks: list[int]) -> list[int]:
    cells = {index: roles.cells(index) for index in clocks}
    counts = {index: len(set(cells[index])) for index in clocks}
    clocks = sorted(clocks, key=lambda index: -round(2 * counts[index] / max(counts.values())))
    days = [i for i in clocks if number(cells[i][0]) is None and ":" not in cells[i][0]]
    times = [index for index in clocks if index not in days][:1]
    is_dated = any(has_date(form) for index in times for form in stamp_formats(cells[index][0]))
    return times if is_dated else days[:1] + times


def _is_clock(roles: Roles, index: int) -> bool:
    names = roles.table.names
    if not _UNSURE_TIME.fullmatch(names[index]):
        return True
    if names[index][0] == "T" and len(list(filter(TIME_NAME.fullmatch, names))) > 1:
        return False
    values = [number(cell) for cell in roles.cells(index)]
    if None in values or roles["signal_column"]:  # The rows of a long table may have any order.
        return True
    with np.errstate(all="ignore"):
        steps = np.diff(np.array(values))
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    runs_back = falls == len(steps) and names[index][0] != "T"  # A falling T is a cooling curve.
    return bool(rises >= max(4 * falls, len(steps) / 9) or runs_back)


def _recognise_declared(roles: Roles) -> None:
    table = roles.table
    roles.add("signal", [i for i, kind in enumerate(table.types) if kind == "relational"])
    roles.place_label(roles.label_side)
    if "label" not in roles.taken:
        free, last = roles.free(), table.width - 1
        found = roles.named(LABEL_NAME) or [i for i in free if table.types[i] == "nominal"]
        if table.types[last] != "nominal":  # Weka takes the last attribute for the class.
            _refuse_rivals(roles, found)
        last_text = [last] if table.types[last] == "string" and last in free else []
        roles.add("label", found[-1:] or last_text)
    others = [i for i in roles.free() if table.signals or table.types[i] != "numeric"]
    roles.add("ignore_columns", sorted({*others, *roles.named(re.compile("id", re.I))}))


def _refuse_rivals(roles: Roles, found: list[int]) -> None:
    if len(found) > 1:
        first, second = (roles.table.names[index] for index in found[:2])
        raise InputError(f"{roles.table.path}: set the option `label` to {first} or {second}.")


def _recognise_signal_columns(roles: Roles, layout: Layout) -> None:
    if "label" not in roles.taken:
        _refuse_rivals(roles, roles.named(LABEL_NAME))
        has_x = {"x", "X"} & set(roles.table.names)
        found = roles.named(LABEL_NAME) or ([] if has_x else roles.named(re.compile("y", re.I)))
        if found:
            roles.add("label", found[:1])
    if roles["label"] and not roles["group"]:  # Without other labels, "group" may be the class.
        role = "ignore_columns" if layout.group == "none" else "group"
        roles.add(role, roles.named(re.compile("group", re.I))[:1])
    if not layout.ignore_columns:
        unwanted = roles.named(LABEL_NAME) if layout.label == "none" else []
        roles.add("ignore_columns", sorted(roles.named(ID_NAME) + unwanted) or _first_if_id(roles))


def _first_if_id(roles: Roles) -> list[int]:
    is_reserved = "".join(roles.table.names[:1]).lower() in roles.reserved
    if roles.free()[:1] != [0] or roles.label_side == "first" or is_reserved:
        return []
    others = edges_of(roles, roles.table.sample, skip=1).values()
    has_other_labels = "label" in roles.taken or any(edge.is_label() for edge in others)
    return [0] if has_other_labels and edges_of(roles, roles.table.head)["first"].is_id() else []


def recognise_sample_labels(roles: Roles, layout: Layout) -> None:
    """Find the labels of time steps: a column named like "label", or else the only one of words."""
    if "label" not in roles.taken:
        _refuse_rivals(roles, roles.named(LABEL_NAME))
        words = _columns_of_words(roles, layout)
        roles.add("label", roles.named(LABEL_NAME) or (words if len(words) == 1 else []))
    if not layout.ignore_columns:
        roles.add("ignore_columns", roles.named(LABEL_NAME))


def _columns_of_words(roles: Roles, layout: Layout) -> list[int]:
    head = roles.table.head
    words = [index for index in roles.free() if all(is_word(cells[index]) for cells in head)]
    return [index for index in words if head[0][index].lower() not in layout.markers]


def _check_channels(roles: Roles, layout: Layout) -> None:
    for index in _columns_of_words(roles, layout)[:1]:
        raise InputError(
            f"{roles.table.path}: {roles.called(index)} holds text, such as "
            f"{roles.cells(index)[0][:40]!r}. If it says which sensor a row is from, pivot the "
            "table so that each sensor has a column of its own. Otherwise name it in the option "
            "`label`, `group`, `signal_column` or `ignore_columns`."
        )
    if roles["signal_column"] or roles["group"] or layout.ignore_columns:
        return
    for index in roles["ignore_columns"] if roles.table.names else ():
        name, cells = roles.table.names[index], roles.cells(index)
        if name and ID_NAME.fullmatch(name) and 1 < len(set(cells)) <= len(cells) / 2:
            raise InputError(
                f"{roles.table.path}: {roles.called(index)} may tell recordings apart. Name it in "
                "the option `signal_column` or `group` if it does, or else in `ignore_columns`."
            )


def _refuse_one_hot(table: Table) -> None:
    """Without this, the last column would pass for two classes and the rest would leak them."""
    rows = table.sample
    if len(rows) < 10 or len({row[-1] for row in rows}) < 2:
        return
    for count in range(min(table.width // 2, 200), 1, -1):
        if ends_one_hot(rows, count) and len({row[-count] for row in rows}) > 1:
            raise InputError(
                f"{table.path}: each row ends in a 1 among {count - 1} zero(s). If that is its "
                f"class, set the option `one_hot` to {count}; if not, set `label`."
            )


def refuse_strays(roles: Roles, layout: Layout) -> None:
    """Ask about a column that is named like no time step, such as ``age`` beside t1 and t2."""
    table = roles.table
    if layout.ignore_columns or table.types or not table.names:
        return
    for index in roles.named(TIME_NAME):
        raise InputError(
            f"{table.path}: {roles.called(index)} suggests a row for each time step. Set the "
            "option `signal_column` to the column that tells recordings apart, or `window` to cut "
            "a long one. If rows are signals, set `ignore_columns`."
        )
    strays = roles.named(re.compile(r"\D*"))
    if strays and 2 * len(strays) < len(roles.free()):
        raise InputError(
            f"{table.path}: {roles.called(strays[0])} is not numbered like the time steps. Name it "
            "in the option `label`, `group` or `ignore_columns`, or set `ignore_columns` to none."
        )


def in_step_order(roles: Roles) -> list[int]:
    """Return the columns without a role in time order, also if sorting left them as t1, t10, t2."""
    free, names = roles.free(), roles.table.names
    stems = {names[index].rstrip("0123456789") for index in free if names}
    if len(stems) != 1 or (stem := stems.pop()).endswith((".", ",")):
        return free
    steps = {names[index].removeprefix(stem).zfill(20): index for index in free}
    ordered = [steps[step] for step in sorted(steps)]
    if len(ordered) < len(free) or ordered in (free, free[::-1]):
        return free
    note("put the columns in the order of their numbers")
    return ordered
