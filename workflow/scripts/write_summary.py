"""Write the summary of one data set, its HTML page, and the findings that the run prints."""

from pathlib import Path

from rescore.analysis.facts import Facts
from rescore.io import archive
from rescore.report.summary import study_findings, study_page, study_summary
from rescore.study.runtime.frames import gather_frames
from rescore.study.runtime.job import job

with job(snakemake):
    files, output = snakemake.input, snakemake.output
    facts = archive.load(files.facts, [Facts])["facts"]
    tables = gather_frames([*files.rows, files.judged, files.best])
    summary = study_summary(tables, facts, snakemake.params.figures)
    Path(output.summary).write_text(summary, encoding="utf-8")
    Path(output.page).write_text(study_page(tables, facts), encoding="utf-8")
    archive.save(output.findings, findings=study_findings(tables, facts))
