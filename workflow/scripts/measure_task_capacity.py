"""Measure the capacities of a reservoir that a task tuned, at the amplitude of that task."""

from rescore.analysis.task_capacities import measured_row
from rescore.io import archive
from rescore.model.drawing import draw_reservoir
from rescore.model.settings import Settings
from rescore.sequences.capacity import USUAL_WASHOUT, driven_with_noise
from rescore.sequences.tasks import TaskData
from rescore.study.runtime.job import job

with job(snakemake):
    scores = archive.load(snakemake.input.scores)
    data = archive.load(snakemake.input.data, [TaskData])["data"]
    settings = Settings(**scores["settings"])
    reservoir = draw_reservoir(settings, scores["channels"])
    seed = [settings.random_state, settings.trial]
    run = driven_with_noise(reservoir, data.inputs[: data.validation_start], seed)
    opening = {key: scores["errors"][0][key] for key in ("task", "reservoir", "role")}
    archive.save(snakemake.output[0], capacities=[opening | measured_row(*run, USUAL_WASHOUT)])
