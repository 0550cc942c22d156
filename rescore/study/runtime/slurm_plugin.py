"""A correction to Snakemake's Slurm executor plugin, which the ``slurm`` profile applies.

Version 2.8 of the plugin takes every state that it does not know to mean "still running". So it
waits for ever on a job that preemption has cancelled, and on one that ``sacct`` reports as
"CANCELLED by 1000". The plugin has no setting for this.
"""

from logging import Logger

JobStates = dict[str, str]  # Slurm's state for each job's id.


def report_ended_jobs_as_failed() -> None:
    """Make the plugin treat a preempted or cancelled job as failed, so that it is retried."""
    import snakemake_executor_plugin_slurm as plugin

    query = plugin.query_job_status

    async def corrected(command: str, logger: Logger) -> tuple[JobStates | None, float | None]:
        states, seconds = await query(command, logger)
        for job, state in (states or {}).items():
            if state.startswith(("PREEMPTED", "CANCELLED")):
                states[job] = "CANCELLED"
        return states, seconds

    plugin.query_job_status = corrected
