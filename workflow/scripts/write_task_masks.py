"""Write the input masks that won a reservoir's searches on the sequence tasks to CSV files."""

from rescore.io import archive
from rescore.study.runtime.job import job
from rescore.study.search.masks import write_mask
from rescore.study.tasks.trial import draw

with job(snakemake):
    for scores, path in zip(snakemake.input.scores, snakemake.output, strict=True):
        # A random mask may have won if the entry lists one too, so the reservoir is drawn again.
        write_mask(path, draw(**archive.load(scores)["winner"]).mask)
