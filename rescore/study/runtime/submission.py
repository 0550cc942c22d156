"""Adjustments to Snakemake's scheduler, within a cluster job and on a single machine."""

import os
from typing import Any

_VARIABLES = {"_cores": "RESCORE_JOB_CORES", "mem_mb": "RESCORE_JOB_MEM_MB"}
_DEFAULT_RATE_LIMIT = (100, 1)  # Snakemake starts at most 100 jobs in 1 second.


def granted() -> dict[str, int]:
    """Return the cores and memory of the enclosing cluster job, by Snakemake's names for them.

    When Snakemake submits a group of jobs as one cluster job, it requests enough for only some of
    them to run at once, but then runs them with no limit on memory. So the generic cluster profile
    passes the limits on in environment variables, and the Snakefile restores them.
    """
    return {name: int(os.environ[key]) for name, key in _VARIABLES.items() if key in os.environ}


def lift_default_rate_limit(scheduler: Any) -> None:
    """Turn off Snakemake's limit on jobs started per second, unless the user has changed it.

    The limit protects a cluster's queue, and a run on one machine never reaches it. But to enforce
    it, Snakemake 9 starts one more repeating timer for every job, and after a few hundred jobs the
    timers take most of a core. No command-line option turns the limit off.
    """
    limit = scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == _DEFAULT_RATE_LIMIT:
        scheduler.job_rate_limiter = None
