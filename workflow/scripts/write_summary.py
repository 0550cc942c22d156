from pathlib import Path

from rescore.study.frames import gather_frames
from rescore.study.job import job
from rescore.study.summary import study_summary

with job(snakemake):
    page = study_summary(gather_frames(snakemake.input), **snakemake.params.study)
    Path(snakemake.output[0]).write_text(page, encoding="utf-8")
