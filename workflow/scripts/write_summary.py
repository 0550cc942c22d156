"""Write a folder's summary, its HTML page, and the findings that the run prints."""

from pathlib import Path

from rescore.io import archive
from rescore.report.summary import write_up
from rescore.study.runtime.folders import results_of
from rescore.study.runtime.job import job

with job(snakemake):
    written = write_up(*results_of(snakemake), snakemake.params.figures)
    Path(snakemake.output.summary).write_text(written.summary, encoding="utf-8")
    Path(snakemake.output.page).write_text(written.page, encoding="utf-8")
    archive.save(snakemake.output.findings, findings=written.findings)
