"""Measure the capacities and the effective rank of each of a task's recordings."""

from rescore.analysis.task_capacities import measured_row
from rescore.io import archive
from rescore.sequences.tasks import RECORDED, TaskData
from rescore.study.runtime.job import job

with job(snakemake):
    data = archive.load(snakemake.input.data, [TaskData])["data"]
    rows = [
        {"task": snakemake.wildcards.task, "reservoir": name, "role": RECORDED}
        | measured_row(data.played, states, data.washout)
        for name, states in data.recordings.items()
    ]
    archive.save(snakemake.output[0], capacities=rows)
