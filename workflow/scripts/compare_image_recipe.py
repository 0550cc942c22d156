"""Fit rescore's tuned model for images on the standard USPS split, and measure its errors."""

from rescore.data.pool import Split
from rescore.io import archive
from rescore.model.model import Model
from rescore.model.settings import Settings
from rescore.paper.comparison import error_row
from rescore.study.runtime.job import job

with job(snakemake):
    split, seed = archive.load_one(snakemake.input.split, Split), snakemake.params.settings["seed"]
    settings = Settings(**snakemake.params.recipe, random_state=seed)
    model = Model.fit(settings, split.train, split.train_classes, calibrate=False)
    archive.save(snakemake.output[0], errors=[error_row("image_recipe", model.scores, split, {})])
