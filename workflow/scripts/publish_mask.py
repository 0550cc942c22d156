"""Write the mask that won a search to a CSV file that a lab can load."""

from rescore.io import archive
from rescore.model.drawing import draw_reservoir
from rescore.model.settings import Settings
from rescore.study.runtime.job import job
from rescore.study.search.masks import write_mask

with job(snakemake):
    tuned = archive.load(snakemake.input.tuned)
    # On a task, a random mask may have won if the entry lists one too.
    reservoir = draw_reservoir(Settings(**tuned["settings"]), tuned["channels"])
    write_mask(snakemake.output[0], reservoir.mask)
