"""Write docs/results.md from the summaries, and copy their figures beside it."""

import shutil
from pathlib import Path

from rescore.report.summary import results_page
from rescore.study.runtime.job import job

with job(snakemake):
    for source, target in zip(snakemake.input.figures, snakemake.output.figures, strict=True):
        shutil.copyfile(source, target)
    summaries = [Path(page).read_text(encoding="utf-8") for page in snakemake.input.pages]
    page = results_page(summaries, snakemake.params.trials)
    Path(snakemake.output.page).write_text(page, encoding="utf-8")
