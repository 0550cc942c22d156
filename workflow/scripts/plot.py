"""Draw the figures that the rule lists as its output."""

import numpy as np

from rescore.analysis.facts import Facts
from rescore.io import archive
from rescore.report.catalogue import draw_figures
from rescore.study.classification.trial import Trial
from rescore.study.runtime.frames import gather_frames
from rescore.study.runtime.job import job

with job(snakemake):
    files, facts, samples = snakemake.input, None, None
    if files.get("signals"):  # The comparison, the overview and the capacity need tables only.
        facts = archive.load(files.facts[0], [Facts])["facts"]
        trial = Trial.load(*files.signals)
        preparation, picture = snakemake.params.picture
        encoded = trial.encoder(trial.settings(preparation, reservoir="none")).encode(trial.train)
        samples = picture | {
            "signals": np.asarray(encoded.signals),
            "classes": trial.classes,
            "names": trial.pool.names,
        }
    draw_figures(gather_frames(files.rows), facts, list(snakemake.output), samples)
