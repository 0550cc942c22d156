"""Draw one trial's split into training and test signals."""

from rescore.data.pool import Pool
from rescore.io import archive
from rescore.study.classification.trial import Trial
from rescore.study.runtime.job import job

with job(snakemake):
    pool, params = archive.load_one(snakemake.input.pool, Pool), snakemake.params
    trial = Trial.draw(pool, int(snakemake.wildcards.trial), params.split)
    trial.save(snakemake.output.split, trial.survey(params.preparation, params.split))
