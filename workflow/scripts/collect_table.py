"""Gather the rows of one result table from the jobs' files, and write them as CSV."""

from pathlib import Path

from rescore.study.runtime.folders import write_table
from rescore.study.runtime.job import job

with job(snakemake):
    write_table(Path(snakemake.output[0]), snakemake.input.rows)
