"""Judge by their values whether the first or last column of a table holds labels or IDs."""

from dataclasses import dataclass

import numpy as np

from rescore.data.labels import by_value
from rescore.reading.cells import number
from rescore.reading.columns.roles import Roles
from rescore.support.errors import InputError


@dataclass(frozen=True)
class Edge:
    """The first or last column that has no role yet, as a candidate for the labels or IDs."""

    cells: list[str]
    beside: list[str]  # The cells of the column next to it.
    among_fractions: bool  # Whether the inner columns mostly hold fractions.

    def whole_numbers(self) -> list[int]:
        return [int(cell) for cell in self.cells if cell.removeprefix("-").isdecimal()]

    def is_whole(self, share: float = 1) -> bool:
        return bool(self.cells) and len(self.whole_numbers()) >= share * len(self.cells)

    def is_text(self) -> bool:
        """Return whether the column holds text. A stray word among fractions does not count."""
        values = [number(cell) for cell in set(self.cells)]
        return None in values and values.count(None) >= sum(map(is_fraction, values))

    def is_id(self) -> bool:
        """Return whether the column looks like IDs: all distinct, and unlike the measurements."""
        if len(self.cells) < 4 or len(set(self.cells)) < len(self.cells):
            return False
        counts_up = set(np.diff(np.array(self.whole_numbers(), float))) == {1}
        return self.is_text() or (self.is_whole() and (counts_up or self.among_fractions))

    def is_numbered(self) -> bool:
        kinds, whole = len(set(self.cells)), self.whole_numbers()
        return 1 < kinds <= 64 and self.is_whole() and max(whole) - min(whole) <= kinds

    def may_be_label(self) -> bool:
        return self.is_text() or self.is_whole(0.5)

    def is_label(self) -> bool:
        """Return whether the column holds text, or whole numbers that are unlike its neighbours."""
        kinds, others = len(set(self.cells)), len(set(self.beside))
        if self.is_text():
            return True
        stands_out = self.is_numbered() and (others >= 2 * kinds or others == 1)
        return kinds > 1 and self.is_whole() and (self.among_fractions or stands_out)


def edges_of(roles: Roles, rows: list[list[str]], skip: int = 0) -> dict[str, Edge]:
    """Return the "first" and "last" column of ``rows`` after the first ``skip`` without a role."""
    columns = roles.free()[skip:]
    ends, inner = [], list[str]()
    for row in rows:
        own = columns[: max(len(columns) - roles.table.width + len(row), 0)]  # A row may be short.
        if own:
            ends.append([row[index] for index in (own[0], own[:2][-1], own[-1], own[-2:][0])])
        if len(ends) <= 20:
            inner += [row[index] for index in own[1:-1][:500]]
    first, second, last, before_last = (_spelt(roles, [end[i] for end in ends]) for i in range(4))
    values = [value for value in map(number, _spelt(roles, inner)) if value and np.isfinite(value)]
    fractions = 2 * sum(map(is_fraction, values)) > len(values)
    return {"first": Edge(first, second, fractions), "last": Edge(last, before_last, fractions)}


def _spelt(roles: Roles, cells: list[str]) -> list[str]:
    return [by_value(text[:50]) for text in map(roles.text, cells) if text]


def holds_only(cells: list[str], classes: list[str]) -> bool:
    kinds = {by_value(cell) for cell in set(cells) - {""}}
    return bool(kinds) and kinds <= set(map(by_value, classes))


def is_fraction(value: float | None) -> bool:
    return value is not None and value % 1 > 0


def label_side(roles: Roles, edges: dict[str, Edge]) -> str | None:
    """Return whether the "first" or the "last" column holds the labels, or None if neither can."""
    likely = [side for side, edge in edges.items() if edge.is_label()]
    if len(likely) == 1 and not edges[likely[0]].is_id():
        are_rivals = all(edge.is_numbered() for edge in edges.values())
        if edges[likely[0]].is_text() or not are_rivals:
            return likely[0]
    if not any(map(Edge.may_be_label, edges.values())):
        return None
    raise InputError(
        f"{roles.table.path}: cannot tell which column holds the labels. Set the option `label` to "
        "first, last, none or a column's name, and `ignore_columns` if there is an id. If a row is "
        "a sample and not a signal, set `window` or `signal_column`."
    )
