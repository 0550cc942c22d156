"""The memory and the time that each rule asks of a cluster, from the size of its work.

The estimates allow for a core several times slower than a recent one, and grow with each retry.
"""

import math
from collections.abc import Callable
from typing import Any

from rescore.config import Comparison
from rescore.study.plan import Plan

Resources = dict[str, Callable[..., int]]
# The float64 values that a job holds at once, and its arithmetic operations.
Work = tuple[float, float]

_INTERPRETER_MB = 400  # Python, the libraries, and numba if it has to compile
_OPERATIONS_PER_MINUTE = 60 * 2e9


def little() -> Resources:
    return _resources(lambda _: (0, 0))


def to_copy_data(plan: Plan) -> Resources:
    return _resources(lambda _: (6 * _values(plan), 100 * _values(plan)))


def to_generate_states(plan: Plan) -> Resources:
    def work(wildcards: Any) -> Work:
        nodes = plan.cells[wildcards.cell]["nodes"]
        per_node = 2 * _train(plan) + 4 * len(plan.training_sizes) * plan.steps + 6 * nodes
        held = 3 * _values(plan) + 2 * _samples(plan) + nodes * per_node
        return held, 2 * _samples(plan) * _per_sample(plan, wildcards)

    return _resources(work)


def to_classify_ridge(plan: Plan) -> Resources:
    def work(wildcards: Any) -> Work:
        nodes, lambdas = plan.cells[wildcards.cell]["nodes"], len(plan.config.ridge.lambdas)
        weights = lambdas * plan.steps * len(plan.training_sizes) * nodes
        held = 2 * _values(plan) + 5 * nodes * _train(plan) + 2 * weights + 6 * nodes**2
        fitting = plan.steps * nodes**2 * (_train(plan) + lambdas * nodes)
        return held, fitting + lambdas * _samples(plan) * _per_sample(plan, wildcards)

    return _resources(work)


def to_classify_subspace(plan: Plan, repeats: int = 1) -> Resources:
    components = len(plan.training_sizes) * max(plan.config.subspace.ranks)
    gram = min(plan.steps * plan.survey.channels, plan.training_sizes.max())
    held = 5 * _values(plan) + 3 * len(plan.survey.classes) * components + 4 * gram**2
    return _resources(lambda _: (held, repeats * 4 * _values(plan) * (components + gram)))


def to_verify_bounds(plan: Plan) -> Resources:
    def work(wildcards: Any) -> Work:
        nodes, pairs = plan.cells[wildcards.cell]["nodes"], plan.config.bounds.pairs
        held = 2 * _values(plan) + pairs * (
            20 * nodes + plan.steps * (12 + 5 * plan.survey.channels)
        )
        return held + 6 * nodes**2, pairs * plan.steps * nodes * (200 + nodes)

    return _resources(work)


def to_classify_improved(plan: Plan) -> Resources:
    return _resources(lambda _: (6 * _values(plan) + 7e7, 2e5 * _samples(plan)))


def to_compare(comparison: Comparison | None = None) -> Resources:
    """The standard split has one size, so only a grid of reservoirs changes the work."""
    grids = [comparison.esn, comparison.tdr] if comparison else []
    fitting = sum(len(grid.alphas) * nodes**2 for grid in grids for nodes in grid.nodes)
    widest = max((nodes for grid in grids for nodes in grid.nodes), default=0)
    return _resources(lambda _: (max(7e7, 4e4 * widest), 4e11 + 2e6 * fitting))


def _resources(work: Callable[[Any], Work]) -> Resources:
    def mem_mb(wildcards: Any, attempt: int) -> int:
        return attempt * math.ceil(_INTERPRETER_MB + 8e-6 * work(wildcards)[0])

    def runtime(wildcards: Any, attempt: int) -> int:
        return attempt * (1 + math.ceil(work(wildcards)[1] / _OPERATIONS_PER_MINUTE))

    return {"mem_mb": mem_mb, "runtime": runtime}


def _train(plan: Plan) -> int:
    return int(plan.training_sizes.sum())


def _samples(plan: Plan) -> int:
    return len(plan.survey.classes) * plan.steps


def _values(plan: Plan) -> int:
    return max(_samples(plan), int(plan.survey.lengths.sum())) * plan.survey.channels


def _per_sample(plan: Plan, wildcards: Any) -> float:
    cell = plan.cells[wildcards.cell]
    links = plan.config.esn.density * cell["nodes"] if cell["reservoir"] == "esn" else 1
    return cell["nodes"] * (20 + links + plan.survey.channels)
