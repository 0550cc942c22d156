"""Measure one reservoir's linear capacity, at the amplitude of its data set's signals."""

import numpy as np

from rescore.data.preparation import Prepared
from rescore.io import archive
from rescore.sequences.capacity import STEPS_PER_NODE, USUAL_WASHOUT, Response, driven_with_noise
from rescore.study.classification.cell_job import CellJob
from rescore.study.runtime.job import job

FEWEST_STEPS, SIGNALS_FOR_THE_RANGE = 20_000, 200

with job(snakemake):
    cell = CellJob.of(snakemake)
    settings = cell.settings()
    encoder = cell.trial.encoder(settings)
    reservoir = encoder.reservoir
    signals = np.asarray(Prepared.of(encoder.preparation, cell.trial.train)[:SIGNALS_FOR_THE_RANGE])
    steps = USUAL_WASHOUT + max(FEWEST_STEPS, STEPS_PER_NODE * reservoir.nodes)
    seed = [settings.random_state, cell.trial.number]
    run = driven_with_noise(reservoir, signals.reshape(-1, reservoir.channels), seed, steps)
    capacity = Response.of(*run, USUAL_WASHOUT).capacities(degree=1).mean(axis=0).sum()
    archive.save(snakemake.output[0], capacity=[cell.row(reservoir.nodes) | {"capacity": capacity}])
