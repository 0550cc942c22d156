"""Draw the figures that the rule lists as its output."""

import numpy as np

from rescore.report.catalogue import draw_figures
from rescore.study.classification.trial import Trial
from rescore.study.runtime.folders import results_of
from rescore.study.runtime.job import job

with job(snakemake):
    samples = None
    if snakemake.input.signals:
        trial = Trial.load(*snakemake.input.signals)
        preparation, picture = snakemake.params.picture
        encoded = trial.encoder(trial.settings(preparation, reservoir="none")).encode(trial.train)
        samples = picture | {
            "signals": np.asarray(encoded.signals),
            "classes": trial.classes,
            "names": trial.pool.names,
        }
    draw_figures(*results_of(snakemake), list(snakemake.output), samples)
