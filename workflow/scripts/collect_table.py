"""Gather the rows of one result table from the jobs' files, and write them as CSV."""

from pathlib import Path

from rescore.io import archive
from rescore.io.tables import write_csv
from rescore.study.runtime.columns import leading_columns
from rescore.study.runtime.job import job

with job(snakemake):
    table = snakemake.wildcards.table
    rows = [row for path in snakemake.input.rows for row in archive.peek(path, table)]
    leading = leading_columns(table, rows)
    with Path(snakemake.output[0]).open("w", encoding="utf-8", newline="") as file:
        if rows:
            write_csv([dict.fromkeys(leading) | row for row in rows], file)
        else:
            print(*leading, sep=",", file=file)
