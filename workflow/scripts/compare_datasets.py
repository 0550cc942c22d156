"""Compare the reservoirs across the data sets, and store the tables of the overview."""

from rescore.analysis.overview import overview
from rescore.io import archive
from rescore.study.runtime.frames import gather_frames
from rescore.study.runtime.job import job

with job(snakemake):
    judged = zip(snakemake.params.names, snakemake.input, strict=True)
    tables = overview({name: gather_frames([path]) for name, path in judged})
    archive.save(snakemake.output[0], **tables)
