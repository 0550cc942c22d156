"""Gather the results of the jobs on sequence tasks, and write each table as CSV."""

from rescore.study.runtime.job import job
from rescore.study.tasks.tables import gather_rows, write_table

with job(snakemake):
    for table, path in snakemake.output.items():
        write_table(table, gather_rows(snakemake.input.rows, table), path)
