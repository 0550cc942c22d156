"""Test the paper's claims against one data set's results, rank the reservoirs, and store both."""

from rescore.analysis.facts import Facts
from rescore.io import archive
from rescore.report.results import result_tables
from rescore.study.runtime.frames import gather_frames
from rescore.study.runtime.job import job

with job(snakemake):
    facts = archive.load(snakemake.input.facts, [Facts])["facts"]
    archive.save(snakemake.output[0], **result_tables(gather_frames(snakemake.input.rows), facts))
