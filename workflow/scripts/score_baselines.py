"""Tune and test the baselines of a sequence task, and any recordings that it has."""

from rescore.io import archive
from rescore.sequences.tasks import TaskData
from rescore.study.runtime.job import job
from rescore.study.tasks.scoring import score_baselines

with job(snakemake):
    params, data = snakemake.params, archive.load(snakemake.input.data, [TaskData])["data"]
    tables = score_baselines(snakemake.wildcards.task, data, params.most_features, params.trials)
    archive.save(snakemake.output[0], **tables)
