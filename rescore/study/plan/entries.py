"""Read the entries under the config key ``reservoirs``.

In an entry, a single value is fixed, a list is swept, and a mapping with ``low`` and ``high`` is a
range to search.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from pydantic import PositiveInt, model_validator

from rescore.analysis.facts import RESERVED
from rescore.model.config import Section, as_list, bad_key, nearest_hint, parsed, typed, validated
from rescore.model.settings import SETTINGS, declaration
from rescore.reservoirs.interface import RESERVOIRS
from rescore.study.cell import Range
from rescore.study.config.values import is_ours, is_users_class

Entry = Mapping[str, Any]

DEFAULT_BUDGET, DEFAULT_MASK_BUDGET = 60, 400
# Each way to ask for a designed mask, with the random mask that takes the same values.
DESIGNED_MASKS = {"designed": "uniform", "designed_binary": "binary"}

_SET_ELSEWHERE = {
    **dict.fromkeys(["rank", "norm"], "the section `subspace` sweeps it"),
    **dict.fromkeys(["ridge_lambda", "time_weights"], "the section `ridge` sets it"),
    **dict.fromkeys(["seed", "random_state", "trial"], "`seed` and `trials` draw the reservoirs"),
    "channels": "the data sets it",
    "class_weight": "it is for `rescore fit`, and a study reports `balanced_accuracy`",
}


class Budgets(NamedTuple):
    """How many candidates each search of a study tries. All get the same, so that it is fair."""

    settings: int
    masks: int
    notices: list[str]  # one for each search that tries more than its entry asked for


class _WrittenBudgets(Section):
    search: PositiveInt | None = None
    mask_search: PositiveInt | None = None


class _WrittenRange(Section):
    low: float
    high: float
    log: bool = False
    integer: bool = False

    @model_validator(mode="after")
    def _can_be_searched(self) -> Self:
        if self.low >= self.high:
            raise ValueError("`low` must be less than `high`")
        if self.log and self.low <= 0:
            raise ValueError("`low` must be above 0 on a log scale")
        if self.integer and not (self.low.is_integer() and self.high.is_integer()):
            raise ValueError("this setting is a whole number, so `low` and `high` must be too")
        return self


def budgets_of(entries: Mapping[str, Entry]) -> Budgets:
    """Return the largest budgets that any of the entries asks for."""
    asked = {name: _own_budgets(x, f"reservoirs.{name}") for name, x in entries.items()}
    settings = max((x.search or 0 for x in asked.values()), default=0) or DEFAULT_BUDGET
    masks = max((x.mask_search or 0 for x in asked.values()), default=0) or DEFAULT_MASK_BUDGET
    notices = [
        f"`reservoirs.{name}` tries {common} {what} instead of {few}, so that every contender "
        "has the same budget."
        for name, own in asked.items()
        for what, few, common in [
            ("settings", own.search, settings),
            ("masks", own.mask_search, masks),
        ]
        if few and few < common
    ]
    return Budgets(settings, masks, notices)


def kind_of(entry: Entry, key: str) -> str:
    kind = entry.get("kind")
    if not isinstance(kind, str) or not (kind in RESERVOIRS.entries or is_users_class(kind)):
        kinds = ", ".join(RESERVOIRS.entries)
        raise bad_key(f"{key}.kind", f"give one of {kinds}, or module:Class")
    return kind


def lists_and_ranges(entry: Entry, key: str) -> tuple[dict[str, list[Any]], dict[str, Range]]:
    """Return the values to sweep and the ranges to search, by the names of their settings."""
    kind, swept, ranges = kind_of(entry, key), {}, {}
    for word, written in entry.items():
        if word == "kind" or word in _WrittenBudgets.model_fields:
            continue
        setting, own_key = "alpha" if word == "alphas" else word, f"{key}.{word}"
        _check_name(setting, kind, own_key)
        if _is_range(written):
            ranges[setting] = _range(written, setting, kind, own_key)
        else:
            swept[setting] = _distinct_values(written, setting, kind, own_key)
    return swept, ranges


def is_designed(mask: Any) -> bool:
    """Return whether this value of the setting ``mask`` asks for an optimised one."""
    return isinstance(mask, str) and mask in DESIGNED_MASKS


def _own_budgets(entry: Entry, key: str) -> _WrittenBudgets:
    """In an entry with no range, ``search`` counts the masks."""
    written = {word: entry.get(word) for word in _WrittenBudgets.model_fields}
    own = validated(_WrittenBudgets, written, f"{key}.")
    designs = any(map(is_designed, as_list(entry.get("mask"))))
    if own.mask_search and not designs:
        raise bad_key(f"{key}.mask_search", "it has no effect without `mask: designed`")
    if not own.search or any(map(_is_range, entry.values())):
        return own
    if not designs:
        problem = "the entry has no range to search, such as {low: 0.1, high: 1}"
        raise bad_key(f"{key}.search", problem)
    return _WrittenBudgets(mask_search=own.mask_search or own.search)


def _check_name(setting: str, kind: str, key: str) -> None:
    if setting in _SET_ELSEWHERE:
        raise bad_key(key, f"not a setting of an entry; {_SET_ELSEWHERE[setting]}")
    if setting in RESERVED - {"features"}:
        raise bad_key(key, "the tables have a column of that name, so rename the setting")
    known = SETTINGS.keys() - {"reservoir", "options", "image_shape"}
    if is_ours(setting, kind) and setting not in known:
        raise bad_key(key, f"the kind {kind} has no such setting{nearest_hint(setting, known)}")


def _is_range(spelt: Any) -> bool:
    """The keys matter, because a user's class may take some other mapping as a setting."""
    return isinstance(spelt, Mapping) and bool({"low", "high"} & spelt.keys())


def _range(spelt: Mapping[str, Any], setting: str, kind: str, key: str) -> Range:
    declared_type = declaration(setting, kind).allowed.type if is_ours(setting, kind) else float
    if declared_type not in (int, float):
        raise bad_key(key, "only a number can have a range, so list the values to try")
    if setting in ("step", "attempt", "loss"):
        raise bad_key(key, "the tables have a column of that name, so rename the setting")
    declared = {"integer": True} if declared_type is int else {}
    written = validated(_WrittenRange, {**spelt, **declared}, f"{key}.")
    number = int if written.integer else float
    low, high = number(written.low), number(written.high)
    return Range(low=low, high=high, log=written.log, integer=written.integer)


def _distinct_values(spelt: Any, setting: str, kind: str, key: str) -> list[Any]:
    distinct = []
    for written in as_list(spelt):
        if _is_range(written):
            raise bad_key(key, "a range cannot stand inside a list, so remove the brackets")
        value = typed(setting, written, kind) if is_ours(setting, kind) else parsed(written)
        if value not in distinct:
            distinct.append(value)
    if not distinct:
        raise bad_key(key, "the list is empty")
    return distinct
