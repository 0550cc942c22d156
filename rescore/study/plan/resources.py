"""Estimate the memory and the time that a job asks of a cluster, from the size of its work.

The estimates allow for a core several times slower than a recent one, and they grow with each
retry. Snakemake asks for them again when a job is ready to run, and its data then has a size.
"""

import functools
import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from rescore.io import archive
from rescore.model.parts import parts_of
from rescore.model.settings import Settings
from rescore.study.cell import Cell
from rescore.study.config.survey import Survey
from rescore.study.config.values import is_users_class

# A reservoir that pools its states as it runs, or an RBF system, costs as much as so many nodes.
RECIPE_NODES = 1000
_INTERPRETER_MB = 400  # for Python, the libraries, and numba if it has to compile
_COPIES, _STATES_HELD = 6, 6e4  # of the data and its features; of each node at once
_OPERATIONS_PER_MINUTE = 60 * 5e9
_USERS_SLOWNESS = 30  # A user's `step` runs in Python, and may be dense.
_CAPACITY_STEPS, _CAPACITY_FITS = 5e4, 100  # Its many targets count as so many fits.


class Work(NamedTuple):
    """The size of a job."""

    values: float = 0  # the number of values in its data and in the features that it keeps
    steps: float = 0  # the number of time steps in its data
    nodes: float = 0
    fits: float = 1  # how often it drives a reservoir through all steps and fits a readout

    @property
    def megabytes(self) -> int:
        """The memory for the data, a piece of the states, and a readout's matrices."""
        held = _COPIES * self.values + self.nodes * (_STATES_HELD + 12 * self.nodes)
        return math.ceil(_INTERPRETER_MB + 8e-6 * held)

    @property
    def minutes(self) -> int:
        """The time for the products of matrices at each step, and for solving a readout."""
        operations = self.steps * (self.nodes + 100) ** 2 + 50 * self.nodes**3
        return 1 + math.ceil(self.fits * operations / _OPERATIONS_PER_MINUTE)

    def by(self, cells: Iterable[Cell], is_search: bool = False) -> "Work":
        """Return this work as the costliest of the cells does it. ``nodes`` counts the channels."""
        works = [self._by_one(cell, is_search) for cell in cells]
        return Work(*map(max, zip(*works, strict=True)))

    def _by_one(self, cell: Cell, is_search: bool) -> "Work":
        parts = parts_of(Settings(**cell.settings))
        nodes = self.nodes if parts.has_states else RECIPE_NODES
        if "nodes" in parts.reservoir_settings().declared():
            nodes = max(nodes, parts.value("nodes"))
        states = self.steps * nodes if cell.settings.get("features") == "states" else 0
        fits = self.fits * (_USERS_SLOWNESS if is_users_class(cell.kind) else 1)
        if is_search and (tuning := cell.tuning):
            fits *= tuning["budget"] + (tuning["mask"]["budget"] if tuning["mask"] else 0)
        return self._replace(values=self.values + states, nodes=nodes, fits=fits)


def resources(work: Callable[[Any, Any], Work]) -> dict[str, Callable[..., int]]:
    """Return a rule's ``resources``, given the work of a job by its wildcards and input files."""

    def ready(wildcards: Any, files: Any) -> Work:
        try:
            return work(wildcards, files)
        except FileNotFoundError:  # Snakemake asks again when the files exist.
            return Work()

    def mem_mb(wildcards: Any, input: Any, threads: int, attempt: int) -> int:
        return attempt * threads * ready(wildcards, input).megabytes

    def runtime(wildcards: Any, input: Any, attempt: int) -> int:
        return attempt * ready(wildcards, input).minutes

    return {"mem_mb": mem_mb, "runtime": runtime}


def work_on_signals(pool: str, split: str, folds: int, enough: int) -> Work:
    """Return the work of testing and validating one readout on a data set, with no reservoir."""
    survey = _survey(split, Path(split).stat().st_mtime_ns)
    values, steps = Path(pool).stat().st_size / 8, sum(survey.class_sizes) * survey.steps
    fits = 1 + math.ceil(folds * min(1, enough / sum(survey.training_sizes)))
    return Work(values + steps, steps, values / steps, fits)


def work_on_task(data: str) -> Work:
    """Return the work of one fit on a task's file, where a recording counts with its nodes."""
    facts, values = archive.peek(data, "facts"), Path(data).stat().st_size / 8
    steps = facts["training_steps"] + facts["validation_steps"] + facts["test_steps"]
    return Work(values, steps, values / steps)


def of_capacity(cells: Iterable[Cell]) -> Work:
    """Return the work of measuring the capacities of the costliest of these cells."""
    work = Work(steps=_CAPACITY_STEPS, fits=_CAPACITY_FITS).by(cells)
    return work._replace(values=work.steps * work.nodes)


@functools.cache
def _survey(split: str, _modified: int) -> Survey:
    return Survey.load(split)
