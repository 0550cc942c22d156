"""Work out from the config which sequence tasks to run, and with which reservoirs.

A sequence task, such as NARMA10, has a target at every time step. No data is read here.
"""

import re
from dataclasses import dataclass
from typing import Any, Self

from pydantic import NonNegativeInt, field_validator, model_validator

from rescore.model.parts import parts_of
from rescore.model.settings import Settings
from rescore.sequences.taps import BASELINES
from rescore.sequences.tasks import STANDARD_TASKS
from rescore.study.config.entries import Variant, budget_notices, budgets_of, variants_of
from rescore.study.config.keys import Config, Name, Source, nearest_hint, validated
from rescore.study.config.survey import bad_key
from rescore.study.config.values import Values, is_ours, is_users_class, with_values
from rescore.study.tasks.trial import Candidate, draw
from rescore.support.errors import InputError

_ADVICE = "; an entry for classification alone belongs under its data set's own `reservoirs`"


class Series(Source):
    """The config entry for a user's time series: a table file, and the column to predict.

    The table has one row per time step.
    """

    name: Name | None = None
    target: str
    horizon: NonNegativeInt = 1
    inputs: list[str] | None = None

    @field_validator("target", mode="before")
    @classmethod
    def _as_name(cls, value: object) -> object:
        """Accept a column's number, which YAML does not read as text."""
        return str(value) if type(value) is int else value

    @field_validator("inputs", mode="before")
    @classmethod
    def _as_names(cls, value: object) -> object:
        """Turn the config's ``inputs`` into a list of column names, even if it is a single one."""
        if value is None:
            return None
        return list(map(cls._as_name, value if isinstance(value, list) else [value]))

    @model_validator(mode="after")
    def _is_one_file(self) -> Self:
        if not self.path:
            raise ValueError("give the file of the series as `path`")
        return self


@dataclass(frozen=True)
class Contender:
    """A reservoir or a baseline filter that is scored on the sequence tasks.

    It gets one row per task and trial in errors.csv.
    """

    name: str
    candidates: list[Candidate]  # its combinations of settings; none for a baseline
    control_of: str | None = None  # for a random-mask control, the reservoir it is compared with
    has_designed_mask: bool = False

    @property
    def kind(self) -> str | None:
        """The kind of reservoir, or None for a baseline."""
        return self.candidates[0]["kind"] if self.candidates else None


@dataclass(frozen=True)
class TaskPlan:
    """The sequence tasks of a study, and the reservoirs and baselines to score on them.

    Their results go under results/tasks/.
    """

    tasks: dict[str, Series | None]  # by name; a standard task has no entry of its own
    contenders: dict[str, Contender]  # by the names of their files
    budget: int  # the number of settings that a search tries
    notices: list[str]

    @classmethod
    def of(cls, config: Config) -> Self:
        """Check the config keys ``tasks`` and ``reservoirs``, and return what they ask to run."""
        by_name: dict[str, list[Variant]] = {}
        for variant in variants_of(config.reservoirs):
            by_name.setdefault(variant.name, []).append(variant)
        contenders = [Contender(name, []) for name in BASELINES]
        contenders += [_contender(variants, config.activation) for variants in by_name.values()]
        return cls(
            _tasks(config.tasks),
            {re.sub(r"[ ()]+", "+", each.name).strip("+"): each for each in contenders},
            budgets_of(config.reservoirs).settings,
            budget_notices(config.reservoirs),
        )

    @property
    def reservoirs(self) -> dict[str, Contender]:
        """The reservoirs to score, by file name, without baselines and random-mask controls."""
        return {
            file: each
            for file, each in self.contenders.items()
            if each.kind and not each.control_of
        }

    @property
    def controls(self) -> dict[str, list[str]]:
        """For each reservoir with an optimised mask, the names of its random-mask controls."""
        controls: dict[str, list[str]] = {}
        for contender in self.contenders.values():
            if contender.control_of:
                controls.setdefault(contender.control_of, []).append(contender.name)
        return controls

    def is_generated(self, task: str) -> bool:
        """Return whether each trial of a task has new data."""
        return self.tasks[task] is None and STANDARD_TASKS[task].generate is not None


def _tasks(given: Any) -> dict[str, Series | None]:
    tasks: dict[str, Series | None] = {}
    for item in given if isinstance(given, list) else [given]:
        series = validated(Series, item, "tasks.") if isinstance(item, dict) else None
        name = _series_name(series) if series else _standard_name(item)
        if name in tasks:
            raise bad_key("tasks", f"{name!r} stands there twice; give each series its own `name`")
        tasks[name] = series
    return tasks


def _standard_name(given: object) -> str:
    name = str(given).lower().replace("-", "_")
    if name not in STANDARD_TASKS:
        hint = nearest_hint(name, STANDARD_TASKS)
        raise bad_key(
            "tasks",
            f"{given!r} is not one of {', '.join(STANDARD_TASKS)}{hint}; write a series of your "
            "own as {path: FILE, target: COLUMN, horizon: 1}",
        )
    return name


def _series_name(series: Series) -> str:
    """Return the task name of a user's series: the config's, or one made from its target column."""
    name = series.name or re.sub(r"\W+", "_", series.target).strip("_") or "series"
    if name.lower() in STANDARD_TASKS:
        raise bad_key("tasks.name", f"{name!r} is a standard task, so give the series another name")
    return name


def _contender(variants: list[Variant], activation: str) -> Contender:
    first = variants[0]
    try:
        candidates = [_candidate(variant, activation) for variant in variants]
    except InputError as error:
        raise bad_key(first.key, str(error).rstrip(".")) from None
    is_designed = any(variant.designed_mask for variant in variants) and not first.compared_with
    return Contender(first.name, candidates, first.compared_with, is_designed)


def _candidate(variant: Variant, activation: str) -> Candidate:
    """Check one combination of a reservoir's settings for a sequence task, and make it a dict.

    A setting that has a search range is checked at both ends of the range.
    """
    kind, values = variant.kind, variant.values
    ranges = variant.tuning["ranges"] if variant.tuning else {}
    taken = _settings_taken(kind)
    for name in [*values, *ranges]:
        if is_ours(name, kind) and name not in taken:
            raise InputError(f"the kind {kind} takes no `{name}` in a sequence task{_ADVICE}")
    if "activation" in taken:
        values = {"activation": activation} | values
    _check(kind, values | {name: bounds["low"] for name, bounds in ranges.items()})
    _check(kind, values | {name: bounds["high"] for name, bounds in ranges.items()})
    return Candidate(kind=kind, values=values, tuning=variant.tuning)


def _settings_taken(kind: str) -> set[str]:
    """Return the names of the settings that rescore declares for a kind of reservoir."""
    parts = parts_of(Settings(reservoir=kind))
    if not parts.has_states:
        raise InputError(f"the kind {kind} gives no state for each step of a task{_ADVICE}")
    return set(parts.reservoir_settings().declared())


def _check(kind: str, values: Values) -> None:
    """Raise an error for a bad reservoir setting. A user's class is not imported to check it."""
    settings = Settings(**with_values({"reservoir": kind}, values))
    if not is_users_class(kind) and isinstance(settings.mask, str):
        # Drawing a small one shows a conflict between settings, such as no feedback being left.
        draw(kind, values | {"nodes": 2, "density": 1.0}, channels=1, seed=0, trial=0)
