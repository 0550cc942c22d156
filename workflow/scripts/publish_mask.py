"""Write the optimised input mask of a time-delay reservoir to a CSV file that a lab can load."""

from rescore.io import archive
from rescore.study.runtime.job import job
from rescore.study.search.masks import write_mask

with job(snakemake):
    write_mask(snakemake.output[0], archive.load(snakemake.input.tuned)["settings"]["mask"])
