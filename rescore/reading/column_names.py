"""The words by which columns and rows are recognised when no option says what they hold."""

import re

from rescore.support.errors import InputError

LABEL_NAME = re.compile(r"(class[ _]?)?labels?|class(es|_?val)?|targets?|category", re.I)
ID_NAME = re.compile(r"|unnamed: \d+|index|name|file(name)?|(.*[ _])?id", re.I)
TIME_NAME = re.compile(r"(t|time|time_?stamp|date(time)?|step|sample)( ?[(\[].*|_[mun]?s)?", re.I)
_TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum|summe|gesamt|average|mean)\W*", re.I)


def is_annotation(name: str) -> bool:
    """Return whether a column is named like a label, an ID or a clock."""
    return any(pattern.fullmatch(name) for pattern in (LABEL_NAME, ID_NAME, TIME_NAME))


def total_word(cells: list[str]) -> str | None:
    """Return the first cell of a row that holds a word such as "Total" or "Mean", or None."""
    return next((cell.strip() for cell in filter(_TOTAL.fullmatch, cells)), None)


def count_captioned(rows: list[tuple[int, list[str]]]) -> int:
    """Return how many of the last rows hold a word such as "Total" that no row above them has."""
    end = len(rows)
    while end > 2 and (word := total_word(rows[end - 1][1])):
        if any(word in cells for _, cells in rows[: end - 1]):
            break
        end -= 1
    return len(rows) - end


def fitting(wanted: str, names: list[str]) -> list[int]:
    """Return which names fit a name or a pattern, in which * stands for any text.

    Letter case counts only if some name fits with it. A matrix's name fits all of its columns.

    >>> fitting("*_v[V]", ["8_V[V]", "8_I[A]", "9_V[V]"]), fitting("X", ["t", "X[1]", "X[2]"])
    ([0, 2], [1, 2])
    """
    if wanted in names:
        return [names.index(wanted)]
    pattern = ".*".join(map(re.escape, wanted.strip().split("*"))) + r"(\[\d+\])?"
    exact = [index for index, name in enumerate(names) if re.fullmatch(pattern, name)]
    return exact or [i for i, name in enumerate(names) if re.fullmatch(pattern, name, re.I)]


def listed(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:8]) + (", ..." if len(names) > 8 else "")


def positions_by_name(place: object, names: list[str], known: list[str], noun: str) -> list[int]:
    """Return where among ``names`` each name of the training data is, in any letter case."""
    spell = str.lower if len(set(map(str.lower, known))) == len(set(known)) else str
    places: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        places.setdefault(spell(name), []).append(index)
    found = [(places.get(spell(name)) or [-1]).pop(0) for name in known]
    if missing := [repr(name) for name, index in zip(known, found, strict=True) if index < 0]:
        raise InputError(
            f"{place}: lacks the {noun} {listed(missing)}, which the training data has. It has "
            f"{listed(names)}. Name them as in training."
        )
    return found
