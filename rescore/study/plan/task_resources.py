"""The memory and the time that the jobs of sequence tasks ask of a cluster."""

from pathlib import Path
from typing import Any

from rescore.io import archive
from rescore.model.settings import SETTINGS
from rescore.sequences.capacity import USUAL_STEPS
from rescore.sequences.regressor import PIECE_STEPS
from rescore.study.config.values import is_users_class
from rescore.study.plan.resources import Resources, Work, for_work
from rescore.study.plan.tasks import Contender, TaskPlan
from rescore.study.tasks.trial import Candidate

# What one call of a user's `step` in Python costs, in arithmetic operations.
_OPERATIONS_PER_PYTHON_STEP = 2e5
_CAPACITY_TARGETS = 8000


def to_score(plan: TaskPlan, baseline_features: int) -> Resources:
    """Return the memory and time requests for tuning and testing one model on a sequence task."""

    def work(wildcards: Any, files: Any) -> Work:
        if not Path(files.data).exists():  # Snakemake asks again when the job is ready
            return 0, 0
        facts, contender = archive.peek(files.data, "facts"), plan.contenders[wildcards.contender]
        nodes = _largest_size(contender) or baseline_features
        fits = sum(map(_fits, contender.candidates)) or plan.budget
        steps = facts["training_steps"] + facts["validation_steps"] + facts["test_steps"]
        held = Path(files.data).stat().st_size + 6 * PIECE_STEPS * nodes + 12 * nodes**2
        return held, fits * (steps * _operations_per_step(contender, nodes) + 50 * nodes**3)

    return for_work(work)


def to_measure_capacity(plan: TaskPlan) -> Resources:
    """Return the memory and time requests for measuring a reservoir's memory capacities."""

    def work(wildcards: Any, _files: Any) -> Work:
        contender = plan.contenders[wildcards.contender]
        nodes = _largest_size(contender)
        per_step = _operations_per_step(contender, nodes) + 2 * _CAPACITY_TARGETS * (nodes + 10)
        return USUAL_STEPS * (6 * nodes + 300), USUAL_STEPS * per_step

    return for_work(work)


def _largest_size(contender: Contender) -> int:
    """Return the most nodes that a reservoir's listed or searched sizes reach; 0 for a baseline."""
    sizes = [0]
    for candidate in contender.candidates:
        ranges = candidate["tuning"]["ranges"] if candidate["tuning"] else {}
        listed = candidate["values"].get("nodes", SETTINGS["nodes"].default)
        sizes.append(int(ranges["nodes"]["high"]) if "nodes" in ranges else listed)
    return max(sizes)


def _fits(candidate: Candidate) -> int:
    """Return how many models are fitted to tune one combination of settings, with the final fit."""
    tuning = candidate["tuning"]
    if not tuning:
        return 1
    settings = tuning["budget"] if tuning["ranges"] else 0
    return 1 + settings + (tuning["mask"]["budget"] if tuning["mask"] else 0)


def _operations_per_step(contender: Contender, nodes: int) -> float:
    is_own = is_users_class(contender.kind or "")
    return 6 * nodes**2 + 100 * nodes + (_OPERATIONS_PER_PYTHON_STEP if is_own else 0)
