from pathlib import Path

from rescore import archive
from rescore.study.job import job
from rescore.tables import write_csv

with job(snakemake):
    rows = [
        row for path in snakemake.input for row in archive.peek(path, snakemake.wildcards.table)
    ]
    with Path(snakemake.output[0]).open("w", encoding="utf-8", newline="") as file:
        write_csv(rows, file)
