"""Adjustments to the way Snakemake starts jobs, within a cluster job and on a single machine."""

import multiprocessing
import os
import runpy
import subprocess
import threading
from contextlib import nullcontext
from multiprocessing.connection import wait
from typing import Any

from rescore.study.runtime.job import ONE_BLAS_THREAD

_VARIABLES = {"_cores": "RESCORE_JOB_CORES", "mem_mb": "RESCORE_JOB_MEM_MB"}
_DEFAULT_RATE_LIMIT = (100, 1)  # Snakemake starts at most 100 jobs in 1 second.
# With these, glibc reuses the memory of freed arrays, which halves a job's time in the kernel.
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**30), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
_PRELOADED = [
    "snakemake.cli",  # Each forked process runs the imports of the command that started the run.
    "rescore.study.runtime.job",
    "rescore.study.classification.readouts",
    "rescore.kernels.cache",
    "scipy.linalg.lapack",
    "llvmlite.binding",
    "rescore.paper.distances",
]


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


def fork_scripts() -> None:
    """Fork each job's script from one process that has already imported what most jobs need.

    A new Python takes a third of a second to import that, which is as long as many jobs work. Each
    job still has a process of its own. One that is to run in another environment starts as usual.
    """
    from snakemake.benchmark import benchmarked
    from snakemake.script import PythonScript

    os.environ.update(_KEEP_FREED_MEMORY | dict(os.environ) | ONE_BLAS_THREAD)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    start_python = PythonScript.execute_script
    # Starting a process also collects the exit codes of the others, which only one thread may do.
    collecting = threading.Lock()

    def fork(script: Any, path: str, edit: bool = False) -> None:
        if script.conda_env or script.container_img or script.env_modules:
            return start_python(script, path, edit)
        process = context.Process(target=_run_script, args=(path,))
        with collecting:
            process.start()
        record = script.bench_record
        with benchmarked(process.pid, record) if record else nullcontext():
            wait([process.sentinel])
        with collecting:
            process.join()
            if process.exitcode:
                raise subprocess.CalledProcessError(process.exitcode, f"python {path}")

    PythonScript.execute_script = fork


def _run_script(path: str) -> None:
    # As in a new Python. Under the fork server's method, a job's semaphores would count as leaked.
    multiprocessing.set_start_method(None, force=True)
    runpy.run_path(path, run_name="__main__")


def report_ended_jobs_as_failed() -> None:
    """Make Snakemake's Slurm plugin retry a preempted or cancelled job. Its profile calls this.

    Version 2.8 takes every state that it does not know, such as "CANCELLED by 1000", to mean that
    the job still runs, and has no setting for this.
    """
    import snakemake_executor_plugin_slurm as plugin

    query = plugin.query_job_status

    async def corrected(command: str, logger: Any) -> Any:
        states, seconds = await query(command, logger)
        for job, state in (states or {}).items():
            if state.startswith(("PREEMPTED", "CANCELLED")):
                states[job] = "CANCELLED"
        return states, seconds

    plugin.query_job_status = corrected
