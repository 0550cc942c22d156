"""The entries of the config key ``tasks``: the names of standard tasks, and users' own files."""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from rescore.model.config import Section, bad_key, nearest_hint, validated
from rescore.sequences.baselines import BASELINES
from rescore.sequences.played import horizon_of
from rescore.sequences.tasks import STANDARD_TASKS
from rescore.study.config.keys import File, Name, Source

# YAML reads a column's number, or an operating point such as 4.2, as a number.
_Text = Annotated[str, BeforeValidator(lambda x: str(x) if type(x) in (int, float) else x)]
_AS_LIST = BeforeValidator(lambda x: x if isinstance(x, list) else [x])
_Columns = Annotated[list[_Text], _AS_LIST, Field(min_length=1)]
_TaskName = Annotated[str, BeforeValidator(lambda x: str(x).lower().replace("-", "_"))]


class OperatingPoint(Section):
    """Where the states of one recording are. What is not given is taken from its task's entry."""

    path: File | None = None
    states: _Columns | None = None
    shift: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_file(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value or {}


class Series(Source):
    """A task on a user's file, which has a row for each time step."""

    name: Name | None = None
    target: _Text | None = None
    task: _TaskName | None = None
    horizon: Annotated[list[NonNegativeInt], _AS_LIST, Field(min_length=1)] | None = None
    order: PositiveInt = 3
    delay: NonNegativeInt = 2
    inputs: _Columns | None = None
    input_noise: Annotated[float, Field(ge=0)] | None = None
    states: _Columns | None = None
    shift: int | None = None
    operating_points: dict[Annotated[_Text, Field(min_length=1)], OperatingPoint] | None = None

    def needs_signals(self) -> bool:
        """Return False, since the operating points may name all the files."""
        return False

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.builtin or self.train or not self.files:
            raise ValueError("give the file of the series as `path`")
        if (self.target is None) == (self.task is None):
            raise ValueError("give either the `target` column, or a `task` that makes the target")
        if self.task != "parity" and (self.order, self.delay) != (3, 2):
            raise ValueError("only the task parity takes `order` and `delay`")
        if self.points and not self.inputs:
            raise ValueError("name the columns that were played as `inputs`")
        if taken := [name for name in self.points if name in (*BASELINES, "step", "target")]:
            raise ValueError(f"the name {taken[0]!r} is taken, so give the operating point another")
        return self

    @property
    def horizons(self) -> list[int]:
        """How many steps the target lies ahead, for each task that the entry stands for."""
        if self.task and self.horizon:
            return [horizon_of(self.task, given) for given in self.horizon]
        return self.horizon or [horizon_of(self.task or "forecast", None)]

    @property
    def points(self) -> dict[str, OperatingPoint]:
        """The recordings by name. ``states`` without ``operating_points`` is one named "device"."""
        own = {"path": self.path, "states": self.states, "shift": self.shift}
        given = self.operating_points or ({"device": OperatingPoint()} if self.states else {})
        return {
            name: point.model_copy(update={k: v for k, v in own.items() if dict(point)[k] is None})
            for name, point in given.items()
        }

    @property
    def files(self) -> list[File]:
        """The file of the inputs, and then any others of the operating points."""
        named = [self.path, *(point.path for point in (self.operating_points or {}).values())]
        return list(dict.fromkeys(filter(None, named)))


def tasks_of(given: Any) -> dict[str, Series | None]:
    """Check the config's ``tasks``, and return each by its name. A standard task has no entry.

    An entry with several horizons gives a task for each, named as in "load_h24".
    """
    tasks: dict[str, Series | None] = {}
    for item in given if isinstance(given, list) else [given]:
        found = _own_tasks(item) if isinstance(item, dict) else {_standard_name(item): None}
        if twice := sorted(found.keys() & tasks.keys()):
            raise bad_key("tasks", f"{twice[0]!r} stands there twice; give each its own `name`")
        tasks |= found
    return tasks


def measured_tasks(tasks: dict[str, Series | None]) -> list[str]:
    """Return the tasks whose recordings get their capacities measured, each recording once."""
    first: dict[str, str] = {}
    for name, series in tasks.items():
        if series and series.points:
            first.setdefault(repr((series.files, series.inputs, series.points)), name)
    return list(first.values())


def _standard_name(given: object) -> str:
    if (name := str(given).lower().replace("-", "_")) not in STANDARD_TASKS:
        known = ", ".join(STANDARD_TASKS) + nearest_hint(name, STANDARD_TASKS)
        own = "write a series of your own as {path: FILE, target: COLUMN, horizon: 1}"
        raise bad_key("tasks", f"{given!r} is not one of {known}; {own}")
    return name


def _own_tasks(item: dict[str, Any]) -> dict[str, Series | None]:
    series = validated(Series, item, "tasks.")
    of_target = re.sub(r"\W+", "_", series.target or "").strip("_")
    name = series.name or series.task or of_target or "series"
    return {
        f"{name}_h{horizon}" if len(series.horizons) > 1 else name: series.model_copy(
            update={"name": name, "horizon": [horizon]}
        )
        for horizon in series.horizons
    }
