"""Run one reservoir on every signal of a trial, and store the features that its readouts need."""

from rescore.io import archive
from rescore.study.classification.cell_job import CellJob
from rescore.study.runtime.job import job

with job(snakemake):
    features = CellJob.of(snakemake).features(snakemake.params.readouts)
    archive.save(snakemake.output.features, **features)
