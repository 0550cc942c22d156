"""Write the overview of several data sets, its HTML page, and the findings that the run prints."""

from pathlib import Path

from rescore.io import archive
from rescore.report.rendering import markdown_to_html
from rescore.report.summary import overview_findings, overview_summary
from rescore.study.runtime.frames import gather_frames
from rescore.study.runtime.job import job

with job(snakemake):
    tables, output = gather_frames(snakemake.input.rows), snakemake.output
    summary = overview_summary(tables, snakemake.params.figures)
    Path(output.summary).write_text(summary, encoding="utf-8")
    Path(output.page).write_text(markdown_to_html(overview_summary(tables)), encoding="utf-8")
    archive.save(output.findings, findings=overview_findings(tables))
