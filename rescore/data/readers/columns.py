"""Tell the labels and ids of a table from its values."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rescore.data.labels import canonical
from rescore.data.readers.contents import NO_LABEL, Expected
from rescore.data.readers.text import number
from rescore.errors import InputError

LABEL_NAME = re.compile(r"(class[ _]?)?labels?|class(es|_?val)?|targets?|category", re.I)
ID_NAME = re.compile(r"|unnamed: \d+|index|name|file(name)?|(.*[ _])?id", re.I)
TIME_NAME = re.compile(r"(t|time|time_?stamp|date(time)?|step|sample)( ?[(\[].*|_m?s)?", re.I)
_EDGES = {"first": 0, "last": -1}


def is_annotation(name: str) -> bool:
    """Whether a column is named like a label, an id or a time."""
    return any(kind.fullmatch(name) for kind in (LABEL_NAME, ID_NAME, TIME_NAME))


def position(path: Path, name: str, names: list[str], option: str) -> int:
    """The index of the column that an option names."""
    for spell in (str, str.lower):
        if spell(name) in (spelt := [spell(other) for other in names]):
            return spelt.index(spell(name))
    if name.lower() in _EDGES:
        return _EDGES[name.lower()]
    known = f"the header has {', '.join(names[:8])}" if names else "there is no header"
    more = ", ..." if len(names) > 8 else ""
    raise InputError(f"{path}: the option `{option}` names a column {name!r}, but {known}{more}.")


def ignored(path: Path, option: str, names: list[str]) -> set[int]:
    chosen = [] if option == "none" else option.split(",")
    return {position(path, name.strip(), names, "ignore_columns") for name in chosen}


@dataclass(frozen=True)
class Edge:
    """The first or last column, with the one beside it for comparison."""

    cells: np.ndarray
    beside: np.ndarray

    @classmethod
    def of(cls, cells: list[str], beside: list[str]) -> "Edge":
        def stated(column: list[str]) -> np.ndarray:
            return canonical(cell[:50] for cell in column if cell not in NO_LABEL)

        return cls(stated(cells), stated(beside))

    def is_text(self) -> bool:
        # A stray word among measurements is a mistake, not a class.
        values = [number(cell) for cell in set(self.cells)]
        return None in values and values.count(None) >= sum(map(_is_fraction, values))

    def is_whole(self, share: float = 1) -> bool:
        whole = [bool(re.fullmatch(r"-?[0-9]+", cell)) for cell in self.cells]
        return bool(whole) and sum(whole) >= share * len(whole)

    def is_id(self, fractional: bool) -> bool:
        """Different in every row, and unlike the measurements."""
        if len(self.cells) < 4 or len(set(self.cells)) < len(self.cells):
            return False
        counts = self.is_whole() and (np.diff(self.cells.astype(float)) == 1).all()
        return bool(self.is_text() or counts or (fractional and self.is_whole()))

    def is_label(self, fractional: bool) -> bool:
        """Text, or whole numbers that could not be measurements like their neighbours."""
        kinds, others = len(set(self.cells)), len(set(self.beside))
        if self.is_text():
            return True
        if kinds < 2 or not self.is_whole():
            return False
        return fractional or (self.is_numbered() and (others >= 2 * kinds or others == 1))

    def is_numbered(self) -> bool:
        """A few whole numbers in a run, as classes are."""
        kinds = len(set(self.cells))
        return bool(
            1 < kinds <= 64 and self.is_whole() and np.ptp(self.cells.astype(float)) <= kinds
        )

    def holds(self, classes: tuple[str, ...]) -> bool:
        return bool(self.cells.size) and set(self.cells) <= set(classes)


def infer_label(
    path: Path, edges: dict[str, Edge], width: int | None, fractional: bool, like: Expected | None
) -> str:
    """Return first, last or none. ``fractional`` says that the inner columns hold fractions."""
    found = [side for side, edge in edges.items() if edge.is_label(fractional)]
    possible = [side for side, edge in edges.items() if edge.is_text() or edge.is_whole(0.5)]
    if like:
        known = [side for side in edges if edges[side].holds(like.classes)]
        if like.steps and width == like.steps:
            if not any(edges[side].is_text() or side in known for side in found):
                return "none"
        elif like.steps and width == like.steps + 1:
            for sides in (known, found, possible):
                if like.label in sides or len(sides) == 1:
                    return like.label if like.label in sides else sides[0]
            if like.label in edges and not edges[like.label].cells.size:
                return like.label  # the column is there, but left blank
        elif like.label in known and (fractional or like.label in found):
            return like.label
        elif not (found or known):
            return "none"
    if len(found) == 1 and not (edge := edges[found[0]]).is_id(fractional):
        rivals = all(other.is_numbered() for other in edges.values())
        if edge.is_text() or not rivals:
            return found[0]
    if not possible:
        return "none"
    raise InputError(
        f"{path}: cannot tell which column holds the labels. Set the option `label` to first, "
        "last, none or a column's name, and `ignore_columns` if there is an id."
    )


def has_fractions(cells: list[str]) -> bool:
    """Whether most of the cells that are not zero or gaps hold fractions."""
    values = [value for cell in cells if (value := number(cell)) and np.isfinite(value)]
    return 2 * sum(map(_is_fraction, values)) > len(values)


def _is_fraction(value: float | None) -> bool:
    return value is not None and value % 1 > 0
