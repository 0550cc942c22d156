"""Fit the "original" RBF classifier on the standard USPS split, and measure its errors.

This baseline feeds an image's distances to clusters of training images into perceptrons.
"""

from rescore.data.pool import Split
from rescore.io import archive
from rescore.paper.comparison import error_row, in_excerpt_scale
from rescore.paper.rbf.original import OriginalSystem
from rescore.study.runtime.job import job

with job(snakemake):
    split = in_excerpt_scale(archive.load_one(snakemake.input.split, Split))
    system = OriginalSystem.fit(split.train, split.train_classes, snakemake.params.settings["seed"])
    archive.save(snakemake.output[0], errors=[error_row("original", system.scores, split, {})])
