"""Tune one simulated reservoir on one trial of a sequence task, and test the best model."""

from rescore.io import archive
from rescore.sequences.tasks import TaskData
from rescore.study.cell import Cell
from rescore.study.runtime.job import job
from rescore.study.tasks.scoring import score_reservoir

with job(snakemake):
    params, task, trial = snakemake.params, snakemake.wildcards.task, int(snakemake.wildcards.trial)
    data = archive.load(snakemake.input.data, [TaskData])["data"]
    cells = [Cell(**each) for each in params.cells]
    archive.save(
        snakemake.output[0], **score_reservoir(task, data, cells, trial, params.measurement_noise)
    )
