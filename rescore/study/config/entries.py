"""Read the entries under the config key ``reservoirs``, for classification and sequence tasks.

In an entry, a single value is fixed, a list is swept, and a mapping with ``low`` and ``high`` is a
range to search. Each combination of the listed values is one *variant* of the entry.
"""

import hashlib
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from pydantic import PositiveInt, model_validator

from rescore.analysis.facts import RESERVED
from rescore.model.settings import SETTINGS
from rescore.reservoirs.interface import RESERVOIRS
from rescore.study.config.keys import Section, nearest_hint, validated
from rescore.study.config.survey import bad_key
from rescore.study.config.values import Values, is_ours, is_users_class, parsed, typed
from rescore.study.search.ranges import Range
from rescore.study.search.tuning import MaskTuning, Tuning

Entries = Mapping[str, Mapping[str, Any] | None]

DEFAULT_BUDGET, DEFAULT_MASK_BUDGET = 60, 400
# Each way to ask for a designed mask, with the random mask that takes the same values.
DESIGNED_MASKS = {"designed": "uniform", "designed_binary": "binary"}
BEST_RANDOM, ONE_RANDOM = "best random mask", "one random mask"

_SET_ELSEWHERE = {
    **dict.fromkeys(["rank", "norm"], "the section `subspace` sweeps it"),
    **dict.fromkeys(["ridge_lambda", "time_weights"], "the section `ridge` sets it"),
    **dict.fromkeys(["seed", "random_state", "trial"], "`seed` and `trials` draw the reservoirs"),
    "channels": "the data sets it",
    "class_weight": "it is for `rescore fit`, and a study reports `balanced_accuracy`",
}


@dataclass(frozen=True)
class Variant:
    """One reservoir to run: one combination of the setting values that a config entry lists.

    A designed (optimised) input mask comes with two more variants, its random controls. One takes
    the best of as many random masks, and the other a single random mask.
    """

    name: str  # for the column `reservoir` of the result tables
    folder: str  # a file name that is unique in the study, and stays if the sweep is extended
    key: str  # the entry's config key, for error messages
    kind: str  # a built-in kind of reservoir, or "module:Class"
    values: Values  # the fixed settings
    tuning: Tuning | None = None
    designed_mask: str | None = None  # a key of DESIGNED_MASKS, also for the random controls
    compared_with: str | None = None  # for a random control, the name of the designed reservoir
    control: str | None = None  # for a random control, BEST_RANDOM or ONE_RANDOM

    def at_range_ends(self) -> list[Values]:
        """Return the settings twice: with all search ranges at their low ends, then their high.

        If no setting is searched, the list holds just the fixed settings.
        """
        ranges = self.tuning["ranges"] if self.tuning else {}
        if not ranges:
            return [self.values]
        lowest = {name: bounds["low"] for name, bounds in ranges.items()}
        highest = {name: bounds["high"] for name, bounds in ranges.items()}
        return [self.values | lowest, self.values | highest]


class Budgets(NamedTuple):
    """How many candidates a study tries in each search for settings, and in each for a mask."""

    settings: int = DEFAULT_BUDGET
    masks: int = DEFAULT_MASK_BUDGET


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


def variants_of(entries: Entries | None) -> list[Variant]:
    """Return each combination of settings that the config's ``reservoirs`` list, as a ``Variant``.

    Null entries are skipped. Every search gets the same number of candidates to try.
    """
    budgets = budgets_of(entries)
    return [
        variant
        for name, entry in (entries or {}).items()
        if entry is not None
        for variant in variants_of_entry(name, entry, f"reservoirs.{name}", budgets)
    ]


def budgets_of(entries: Entries | None) -> Budgets:
    """Return the most candidates that any reservoir's config entry asks its searches to try.

    Every reservoir then gets these numbers, so that the comparison is fair.
    """
    asked = _asked_budgets(entries).values()
    return Budgets(
        max((own.search for own in asked if own.search), default=DEFAULT_BUDGET),
        max((own.mask_search for own in asked if own.mask_search), default=DEFAULT_MASK_BUDGET),
    )


def budget_notices(entries: Entries | None) -> list[str]:
    """Return a notice for each reservoir whose search tries more candidates than it asked for."""
    common = budgets_of(entries)
    return [
        f"`reservoirs.{name}` tries {given} {what} instead of {asked}, so that every contender "
        "has the same budget."
        for name, own in _asked_budgets(entries).items()
        for what, asked, given in [
            ("settings", own.search, common.settings),
            ("masks", own.mask_search, common.masks),
        ]
        if asked and asked < given
    ]


def variants_of_entry(
    name: str, entry: Mapping[str, Any], key: str, budgets: Budgets
) -> Iterator[Variant]:
    """Yield a ``Variant`` for each combination of the values that a reservoir's entry lists.

    One with a designed (optimised) mask is followed by two with random masks, as controls.
    """
    kind = entry.get("kind")
    if not isinstance(kind, str) or not (kind in RESERVOIRS.entries or is_users_class(kind)):
        raise bad_key(
            f"{key}.kind", f"give one of {', '.join(RESERVOIRS.entries)}, or module:Class"
        )
    swept, ranges = _lists_and_ranges(entry, kind, key)
    tuning = Tuning(ranges=ranges, budget=budgets.settings, mask=None) if ranges else None
    for combination in itertools.product(*swept.values()):
        values = dict(zip(swept, combination, strict=True))
        variant = Variant(name, _folder(name, values), key, kind, values, tuning)
        if _is_designed(values.get("mask")):
            _check_has_mask(kind, key)
            yield from _designed_with_controls(variant, budgets.masks)
        else:
            yield variant


def _asked_budgets(entries: Entries | None) -> dict[str, _WrittenBudgets]:
    given = {name: entry for name, entry in (entries or {}).items() if entry is not None}
    return {name: _own_budgets(entry, f"reservoirs.{name}") for name, entry in given.items()}


def _own_budgets(entry: Mapping[str, Any], key: str) -> _WrittenBudgets:
    """Return how many settings and how many masks a reservoir's config entry asks to try.

    If the entry has no range of settings to search, its key ``search`` counts the masks.
    """
    written = {word: entry.get(word) for word in _WrittenBudgets.model_fields}
    own = validated(_WrittenBudgets, written, f"{key}.")
    designs = any(map(_is_designed, _as_list(entry.get("mask"))))
    if own.mask_search and not designs:
        raise bad_key(f"{key}.mask_search", "it has no effect without `mask: designed`")
    if not own.search or any(map(_is_range, entry.values())):
        return own
    if not designs:
        problem = "the entry has no range to search, such as {low: 0.1, high: 1}"
        raise bad_key(f"{key}.search", problem)
    return _WrittenBudgets(mask_search=own.mask_search or own.search)


def _lists_and_ranges(
    entry: Mapping[str, Any], kind: str, key: str
) -> tuple[dict[str, list[Any]], dict[str, Range]]:
    """Return the values to sweep and the ranges to search, by the names of their settings."""
    swept, ranges = {}, {}
    for word, given in entry.items():
        if word == "kind" or word in _WrittenBudgets.model_fields:
            continue
        setting, own_key = "alpha" if word == "alphas" else word, f"{key}.{word}"
        _check_name(setting, kind, own_key)
        if _is_range(given):
            ranges[setting] = _range(given, setting, kind, own_key)
        else:
            swept[setting] = _distinct_values(given, setting, kind, own_key)
    return swept, ranges


def _check_name(setting: str, kind: str, key: str) -> None:
    if setting in _SET_ELSEWHERE:
        raise bad_key(key, f"not a setting of an entry; {_SET_ELSEWHERE[setting]}")
    if setting in RESERVED - {"features"}:
        raise bad_key(key, "the tables have a column of that name, so rename the setting")
    known = SETTINGS.keys() - {"reservoir", "options", "image_shape"}
    if is_ours(setting, kind) and setting not in known:
        raise bad_key(key, f"the kind {kind} has no such setting{nearest_hint(setting, known)}")


def _is_range(given: Any) -> bool:
    """Return whether a config value is a search range: a mapping with ``low`` or ``high``.

    The keys matter because a user's class may take some other mapping as a setting.
    """
    return isinstance(given, Mapping) and bool({"low", "high"} & given.keys())


def _range(given: Mapping[str, Any], setting: str, kind: str, key: str) -> Range:
    declared_type = SETTINGS[setting].allowed.type if is_ours(setting, kind) else float
    if declared_type not in (int, float):
        raise bad_key(key, "only a number can have a range, so list the values to try")
    if setting in ("step", "attempt", "loss"):
        raise bad_key(
            key, "the record of a search has a column of that name, so rename the setting"
        )
    declared = {"integer": True} if declared_type is int else {}
    written = validated(_WrittenRange, {**given, **declared}, f"{key}.")
    number = int if written.integer else float
    low, high = number(written.low), number(written.high)
    return Range(low=low, high=high, log=written.log, integer=written.integer)


def _distinct_values(given: Any, setting: str, kind: str, key: str) -> list[Any]:
    """Return the values that the config lists for a setting, without repeats such as 2 and 2.0."""
    distinct = []
    for written in _as_list(given):
        if _is_range(written):
            raise bad_key(key, "a range cannot stand inside a list, so remove the brackets")
        value = typed(setting, written) if is_ours(setting, kind) else parsed(written)
        if value not in distinct:
            distinct.append(value)
    if not distinct:
        raise bad_key(key, "the list is empty")
    return distinct


def _as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _is_designed(mask: Any) -> bool:
    return isinstance(mask, str) and mask in DESIGNED_MASKS


def _check_has_mask(kind: str, key: str) -> None:
    if is_users_class(kind):
        raise bad_key(
            f"{key}.mask", "only the mask of a built-in kind, such as tdr, can be designed"
        )
    if "mask" not in RESERVOIRS.entries[kind].settings_class.declared():
        raise bad_key(key, f"the kind {kind} takes no `mask`, so there is none to design")


def _designed_with_controls(asked: Variant, budget: int) -> Iterator[Variant]:
    """Yield the reservoir with an optimised mask, and then two controls with random masks.

    The first control takes the best of ``budget`` random masks, and the second takes one random
    mask. All three start from the same random mask, with which any ranges are searched.
    """
    random_mask = DESIGNED_MASKS[asked.values["mask"]]
    ranges = asked.tuning or Tuning(ranges={}, budget=0, mask=None)
    values = asked.values | {"mask": random_mask}
    if "nodes" not in ranges["ranges"]:
        values.setdefault("nodes", SETTINGS["nodes"].default)
    plain = replace(asked, values=values, designed_mask=asked.values["mask"])

    def with_mask(method: Any) -> Variant:
        mask = MaskTuning(method=method, is_binary=random_mask == "binary", budget=budget)
        return replace(plain, tuning=ranges | {"mask": mask})

    yield with_mask("designed")
    for label, control in {BEST_RANDOM: with_mask("best random"), ONE_RANDOM: plain}.items():
        name, folder = f"{asked.name} ({label})", control_folder(asked.folder, label)
        yield replace(control, name=name, folder=folder, compared_with=asked.name, control=label)


def control_folder(designed_folder: str, control: str) -> str:
    """Return the folder name of a random-mask control, from that of the designed-mask reservoir.

    ``control`` is BEST_RANDOM or ONE_RANDOM.
    """
    return f"{designed_folder}-{control.replace(' ', '_')}"


def _folder(name: str, values: Values) -> str:
    """Return the name of the folder for a reservoir's job files, made of its name and settings.

    It does not depend on the other values in the sweep, so extending a sweep reruns nothing old.
    """
    sizes = [str(values[key]) for key in ("nodes", "alpha") if key in values]
    rest = [f"{key}_{values[key]}" for key in sorted(values.keys() - {"nodes", "alpha"})]
    folder = "-".join([name, *sizes, *rest])
    if re.fullmatch(r"[\w.-]{1,120}", folder, re.ASCII):
        return folder
    digest = hashlib.sha256(folder.encode()).hexdigest()[:12]
    return "-".join([name[:60].replace(" ", "_"), *sizes, digest])
