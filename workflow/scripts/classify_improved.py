"""Fit the signal or image recipe (rescore's own tuned models) in one trial, and test it."""

import numpy as np

from rescore.analysis.facts import IMPROVED
from rescore.io import archive
from rescore.model.model import Model
from rescore.model.settings import Settings
from rescore.study.classification.trial import Trial
from rescore.study.runtime.job import job

with job(snakemake):
    trial, params = Trial.load(snakemake.input.pool, snakemake.input.split), snakemake.params
    seed = int(np.random.default_rng([params.seed, trial.number]).integers(2**31))
    settings, description = Settings(**params.settings, random_state=seed), trial.pool.description
    model = Model.fit(settings, trial.train, trial.classes, description, calibrate=False)
    outcomes = trial.outcomes({"reservoir": IMPROVED})
    outcomes.add(model.scores(trial.test))
    [scored] = outcomes.tables["accuracy"]
    row = {"recipe": snakemake.wildcards.recipe}
    row |= {name: scored[name] for name in ("trial", "accuracy", "balanced_accuracy")}
    evidence = outcomes.evidence if params.is_first else {}  # The ranking takes only one recipe.
    archive.save(snakemake.output[0], improved=[row], **evidence)
