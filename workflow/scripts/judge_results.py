"""Compute the standings, comparisons and verdicts of one folder of results."""

from rescore.io import archive
from rescore.report.results import judge
from rescore.study.runtime.folders import results_of
from rescore.study.runtime.job import job

with job(snakemake):
    archive.save(snakemake.output[0], **judge(*results_of(snakemake)))
