"""Record what each column of a table holds, and convert that from and to the reading options."""

import re
from dataclasses import dataclass, field
from typing import Self

from rescore.data.labels import by_value, label_or_empty, spelling
from rescore.io.tables import unguarded
from rescore.reading.cells import DECIMAL_COMMA
from rescore.reading.column_names import listed
from rescore.reading.layout import COLUMN_OPTIONS, Layout
from rescore.reading.parsed import Table
from rescore.support.errors import InputError

SIDES = {"first": 0, "last": -1}
_LIST_OPTIONS = ("ignore_columns", "time_column", "measured")


@dataclass
class Roles:
    """Which columns of one table hold the labels, the clock, the values and so on."""

    table: Table
    by_sample: bool  # Whether each row is one time step, and not a whole signal.
    taken: dict[str, list[int]] = field(default_factory=dict)  # By option, such as "label".
    values: list[int] = field(default_factory=list)  # In the order in which they are read.
    label_side: str | None = None  # "first" or "last", among the columns without another role.
    reserved: set[str] = field(default_factory=set)  # The values' lower-case names in training.

    @classmethod
    def stated(cls, table: Table, layout: Layout, by_sample: bool) -> Self:
        """Return the column roles that the user's options state. A missing column is an error."""
        roles = cls(table, by_sample)
        for option, value in layout:
            if option in COLUMN_OPTIONS and value is not None:
                names = references(option, value, table.names)
                roles.taken[option] = [position(table, name, option) for name in names]
        if roles["time_column"] and set(roles["time_column"]) <= set(roles["ignore_columns"]):
            roles.taken["time_column"] = []
        if layout.one_hot:
            if layout.one_hot >= table.width:
                raise InputError(f"{table.path}: `one_hot` leaves none of {table.width} columns.")
            roles.taken["label"] = list(range(table.width - layout.one_hot, table.width))
        elif layout.label not in table.names and str(layout.label).lower() in SIDES:
            roles.taken["label"], roles.label_side = [], str(layout.label).lower()
        return roles

    def __getitem__(self, option: str) -> list[int]:
        return self.taken.get(option, [])

    def add(self, option: str, columns: list[int]) -> None:
        self.taken[option] = self[option] + columns

    def free(self) -> list[int]:
        taken = {index for columns in self.taken.values() for index in columns}
        return [index for index in range(self.table.width) if index not in taken]

    def named(self, pattern: re.Pattern[str]) -> list[int]:
        """Return the columns without a role whose name fits, unless it held values in training."""
        names = {index: self.table.names[index] for index in self.free() if self.table.names}
        fitting = [index for index, name in names.items() if pattern.fullmatch(name)]
        return [index for index in fitting if names[index].lower() not in self.reserved]

    def place_label(self, side: str | None) -> None:
        """Take the labels from the "first" or "last" column without a role, if ``side`` says so."""
        if side in SIDES and self.free():
            self.taken["label"], self.label_side = [self.free()[SIDES[side]]], side

    def text(self, cell: object) -> str:
        """Return a table cell's text, spelt as a label or an ID, or "" if its value is missing."""
        text = unguarded(str(cell).strip())
        if self.table.decimal == "comma" and DECIMAL_COMMA.fullmatch(text):
            text = text.replace(",", ".")
        # A format that declares types has its own way to mark a missing value.
        return spelling(text) if self.table.types else label_or_empty(text)

    def cells(self, index: int) -> list[str]:
        return [self.text(cells[index]) for cells in self.table.head]

    def value_names(self) -> list[str] | None:
        return [self.table.names[index] for index in self.values] if self.table.names else None

    def called(self, index: int) -> str:
        """Return how a message refers to a column, such as "the column 'age'" or "column 3"."""
        if self.table.names and self.table.names[index]:
            return f"the column {self.table.names[index]!r}"
        ends = {0: "the first column", self.table.width - 1: "the last column"}
        return ends.get(index, f"column {index + 1}")

    def as_options(self, layout: Layout) -> Layout:
        """Return ``layout`` with options that give the columns by name, or else by position."""
        options: dict[str, object] = {}
        for option in COLUMN_OPTIONS:
            if names := tuple(map(self._reference, self[option])):
                options[option] = names if len(names) > 1 else names[0]
        if len(self["label"]) > 1:
            options |= {"label": None, "one_hot": len(self["label"])}
        elif self.label_side and not self.table.names:
            options["label"] = self.label_side
        return layout.but(**options)

    def _reference(self, index: int) -> str:
        names = self.table.names
        if names and names[index] and names.index(names[index]) == index:
            return names[index]
        return {0: "first", self.table.width - 1: "last"}.get(index, str(index + 1))


def references(option: str, value: str | tuple[str, ...], names: list[str]) -> list[str]:
    """Return the names or positions of the columns that the value of an option lists."""
    if isinstance(value, str):
        is_list = option in _LIST_OPTIONS and value not in names
        value = tuple(map(str.strip, value.split(","))) if is_list else (value,)
    return [name for name in value if name in names or name.lower() != "none"]


def position(table: Table, name: str, option: str) -> int:
    if (index := find_column(table, name)) is not None:
        return index
    known = f"the header has {listed(table.names)}" if table.names else "there is no header"
    raise InputError(f"{table.path}: the option `{option}` names a column {name!r}, but {known}.")


def find_column(table: Table, name: str) -> int | None:
    """Return the index of a column given by name, as "first" or "last", or by its number from 1."""
    for spell in (str, str.lower):
        if spell(name) in (spelt := list(map(spell, table.names))):
            return spelt.index(spell(name))
    if name.lower() in SIDES:
        return SIDES[name.lower()] % table.width
    is_number = re.fullmatch("[0-9]{1,9}", name) and 0 < int(name) <= table.width
    return int(name) - 1 if is_number else None


def hot_column(cells: list[str]) -> int | None:
    """Return the index of the 1 if the cells are a 1 among zeros, and otherwise None."""
    words = (cell.strip().lower().replace(",", ".") for cell in cells)
    digits = [{"true": "1", "false": "0"}.get(word) or by_value(word) for word in words]
    return digits.index("1") if sorted(digits) == ["0"] * (len(cells) - 1) + ["1"] else None


def ends_one_hot(rows: list[list[str]], count: int) -> bool:
    return all(len(row) >= count and hot_column(row[-count:]) is not None for row in rows)
