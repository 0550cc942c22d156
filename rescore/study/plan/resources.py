"""Estimate the memory and the time that each rule asks of a cluster, from the size of its work.

The estimates allow for a core several times slower than a recent one, and they grow with each
retry. Snakemake asks for them again when a job is ready to run. By then the file with the job's
training and test split exists, and tells the size of the data.
"""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from rescore.model.settings import SETTINGS
from rescore.study.config.keys import Comparison
from rescore.study.config.survey import Survey
from rescore.study.config.values import is_users_class
from rescore.study.plan.cells import Cell
from rescore.study.plan.datasets import Plan

# A rule's `resources`: a function for `mem_mb`, and one for `runtime` in minutes.
Resources = dict[str, Callable[..., int]]
# The number of float64 values that a job holds at once, and of arithmetic operations that it does.
Work = tuple[float, float]

_INTERPRETER_MB = 400  # for Python, the libraries, and numba if it has to compile
_OPERATIONS_PER_MINUTE = 60 * 2e9
_RECIPE_VALUES = 7e7
_RECIPE_OPERATIONS_PER_SAMPLE = 2e5
_USERS_DENSITY = 10  # A user's `step` may be dense and slow, so it counts as ten dense products.


class Size(NamedTuple):
    """The size of one job's data and reservoir."""

    plan: Plan
    survey: Survey
    values: float  # the number of values in the job's signals
    cell: Cell | None  # None for a job that drives no reservoir

    def setting(self, name: str) -> Any:
        """Return the value of a model setting for this job's reservoir, or else its default."""
        settings = self.cell.settings if self.cell else {}
        return settings.get(name, SETTINGS[name].default)

    @property
    def train(self) -> int:
        """The number of training signals."""
        return sum(self.survey.training_sizes)

    @property
    def classes(self) -> int:
        """The number of classes among the training signals."""
        return len(self.survey.training_sizes)

    @property
    def samples(self) -> int:
        """The number of time steps that driving the reservoir with every signal takes."""
        passes = 2 if self.setting("bidirectional") else 1
        return sum(self.survey.class_sizes) * self.survey.steps * passes

    @property
    def nodes(self) -> float:
        """The number of nodes or, if no reservoir is simulated, of channels in the data."""
        if self.cell and self.cell.is_simulated:
            return self.setting("nodes")
        return self.values / self.samples

    @property
    def features(self) -> float:
        """The number of values in the feature vectors of all signals."""
        widths = {"states": self.samples * self.nodes, "pooled": 20 * self.train * self.nodes}
        return self.samples + widths.get(self.setting("features"), 0)

    @property
    def driving(self) -> float:
        """The number of operations that driving the reservoir with every signal takes."""
        is_users = is_users_class(self.setting("reservoir"))
        links = self.nodes * (_USERS_DENSITY if is_users else self.setting("density"))
        return self.samples * self.nodes * (20 + links + self.survey.channels)

    @property
    def fits(self) -> int:
        """The number of times that a readout is fitted: once to test, and once for each fold."""
        validation = self.plan.config.validation
        return 1 + math.ceil(validation.folds * min(1, validation.enough / self.train))


def little() -> Resources:
    """Return the memory and time requests of a job that needs little more than Python itself."""
    return fixed(0, 0)


def fixed(values_held: float, operations: float) -> Resources:
    """Return the memory and time requests of a job whose size does not depend on the data.

    The job holds ``values_held`` floats at once, and does ``operations`` arithmetic operations.
    """
    return for_work(lambda *_: (values_held, operations))


def sized(plans: dict[str, Plan], work: Callable[[Size], Work]) -> Resources:
    """Return the memory and time requests of a rule whose cost grows with the data set.

    The sizes are read from the job's input files ``pool`` (the signals) and ``split``. ``work``
    turns them into the numbers of floats held and of arithmetic operations.
    """

    def of_job(wildcards: Any, files: Any) -> Work:
        plan, pool, split = plans[wildcards.dataset], Path(files.pool), Path(files.split)
        if not (pool.exists() and split.exists()):
            return 0, 0
        survey = _survey(split, split.stat().st_mtime_ns)
        size = Size(plan, survey, pool.stat().st_size / 8, plan.cells.get(wildcards.get("cell")))
        if work is to_tune or not size.cell or size.cell.has_states:
            return work(size)
        return to_fit_recipe(size)  # The reservoir pools its states as it runs, as a recipe's does.

    return for_work(of_job)


def for_work(work: Callable[[Any, Any], Work]) -> Resources:
    """Return the functions that give a Snakemake rule its ``mem_mb`` and ``runtime``.

    ``work`` maps a job's wildcards and input files to the number of floats that it holds at once,
    and the number of arithmetic operations that it does. Both requests grow with each retry.
    """

    def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
        values_held, _ = work(wildcards, input)
        return attempt * math.ceil(_INTERPRETER_MB + 8e-6 * values_held)

    def runtime(wildcards: Any, input: Any, attempt: int) -> int:
        _, operations = work(wildcards, input)
        return attempt * (1 + math.ceil(operations / _OPERATIONS_PER_MINUTE))

    return {"mem_mb": mem_mb, "runtime": runtime}


def to_generate_states(size: Size) -> Work:
    """Estimate the floats held and operations done to compute the features of every signal."""
    return 3 * size.values + 2 * size.features + 6 * size.nodes**2, size.driving


def to_classify_ridge(size: Size) -> Work:
    """Estimate the floats held and operations done to fit a ridge readout at each time step."""
    nodes, lambdas = size.nodes, len(size.plan.config.ridge.lambdas)
    weights = lambdas * size.survey.steps * size.classes * nodes
    held = 4 * size.values + 3 * size.features + 5 * nodes * size.train + 2 * weights + 6 * nodes**2
    fitting = size.survey.steps * nodes**2 * (size.train + lambdas * nodes)
    return held, size.fits * (fitting + lambdas * size.driving)


def to_classify_subspace(size: Size) -> Work:
    """Estimate the floats held and operations done to fit and test the class subspaces."""
    components = size.classes * max(size.plan.config.subspace.ranks)
    gram = min(size.survey.steps * size.nodes, max(size.survey.training_sizes))
    signals, vectors = sum(size.survey.class_sizes), size.values + size.features
    held = 4 * vectors + 3 * signals * components + 4 * gram**2
    return held, size.fits * 2 * vectors * (components + gram)


def to_classify(readout: str) -> Callable[[Size], Work]:
    """Return the function that estimates the memory and computation of the named readout.

    A readout other than "ridge" and "subspace" gets the estimate for the signal or image recipe.
    """
    papers = {"ridge": to_classify_ridge, "subspace": to_classify_subspace}
    return papers.get(readout, to_fit_recipe)


def to_tune(size: Size) -> Work:
    """Estimate the floats held and operations done in one reservoir's hyperparameter search.

    Every candidate is tried with each of the reservoir's readouts.
    """
    assert size.cell and size.cell.variant.tuning
    tuning = size.cell.variant.tuning
    candidates = tuning["budget"] + (tuning["mask"]["budget"] if tuning["mask"] else 0)
    steps = [to_generate_states, *map(to_classify, size.cell.readouts)]
    works = [step(size) for step in steps] if size.cell.has_states else [to_fit_recipe(size)]
    held, operations = zip(*works, strict=True)
    return size.values + max(held), candidates * sum(operations)


def to_classify_raw(size: Size) -> Work:
    """Estimate the floats held and operations done by the no-reservoir baseline, on all splits."""
    held, operations = to_classify_subspace(size)
    return held, operations * max(size.plan.config.trials, size.plan.config.raw_baseline.splits)


def to_verify_bounds(size: Size) -> Work:
    """Estimate the floats held and operations done to measure distances between states.

    The job measures how far apart the classes lie, and checks the paper's bounds on the distances.
    """
    nodes, pairs, steps = size.nodes, size.plan.config.bounds.pairs, size.survey.steps
    separating = nodes * (4 * size.train + 4 * size.classes * steps + 6 * nodes)
    bounding = pairs * (20 * nodes + steps * (12 + 5 * size.survey.channels))
    held = 3 * size.values + size.features + separating + bounding
    return held, 2 * size.driving + pairs * steps * nodes * (200 + nodes)


def to_measure_capacity(size: Size) -> Work:
    """Estimate the floats held and operations done to measure a reservoir's memory capacity."""
    return 3 * size.values + 300 * size.nodes * max(size.nodes, 800), 1000 * size.nodes**3


def to_fit_recipe(size: Size) -> Work:
    """Estimate the floats held and operations done to fit and test the signal or image recipe."""
    return 6 * size.values + _RECIPE_VALUES, _RECIPE_OPERATIONS_PER_SAMPLE * size.samples


def to_choose_best(size: Size) -> Work:
    """Estimate the floats held and operations done to refit the study's best model.

    Any reservoir of the study may turn out best, so the estimate is for the costliest.
    """
    cells = [size._replace(cell=cell) for cell in size.plan.cells.values()]
    held, operations = zip(to_fit_recipe(size), *map(to_classify_ridge, cells), strict=True)
    return max(held), 2 * max(operations)


def to_compare(comparison: Comparison | None = None) -> Resources:
    """Return the memory and time requests for one classifier of the USPS comparison.

    Pass ``comparison`` for a job that tries its reservoirs, whose sizes add to the cost.
    """
    grids = list(comparison.grids.values()) if comparison else []
    fitting = sum(len(grid.alphas) * nodes**2 for grid in grids for nodes in grid.nodes)
    widest = max((nodes for grid in grids for nodes in grid.nodes), default=0)
    return fixed(max(_RECIPE_VALUES, 4e4 * widest), 4e11 + 2e6 * fitting)


@functools.cache
def _survey(split: Path, _modified: int) -> Survey:
    """Read the data's sizes from a trial's split file, cached until the file is modified."""
    return Survey.load(str(split))
