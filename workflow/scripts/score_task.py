"""Tune one reservoir or baseline on one trial of a sequence task, and test the best model."""

from rescore.io import archive
from rescore.sequences.tasks import TaskData
from rescore.study.runtime.job import job
from rescore.study.tasks.trial import result_rows, tune_baseline, tune_reservoir

with job(snakemake):
    params, trial = snakemake.params, int(snakemake.wildcards.trial)
    data = archive.load(snakemake.input.data, [TaskData])["data"]
    tuning_data, drawing = data.for_tuning(), None
    if params.baseline:
        winner = tune_baseline(params.name, **params.baseline, data=tuning_data)
    else:
        winner = tune_reservoir(params.candidates, tuning_data, params.seed, trial)
        # With these arguments, a later job draws the winner again.
        drawing = {"kind": params.candidates[0]["kind"], "values": winner.values}
        drawing |= {"channels": tuning_data.channels, "seed": params.seed, "trial": trial}
    opening = {"task": snakemake.wildcards.task, "reservoir": params.name, "trial": trial}
    archive.save(snakemake.output[0], **result_rows(winner, data, opening), winner=drawing)
