"""Write the summary that compares reservoirs with radial basis function classifiers on USPS."""

from pathlib import Path

from rescore.report.summary import comparison_summary
from rescore.study.runtime.frames import gather_frames
from rescore.study.runtime.job import job

with job(snakemake):
    page = comparison_summary(gather_frames(snakemake.input.rows))
    Path(snakemake.output[0]).write_text(page, encoding="utf-8")
