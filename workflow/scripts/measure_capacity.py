"""Measure one reservoir's linear memory capacity: how well its state recalls past inputs."""

import numpy as np

from rescore.io import archive
from rescore.sequences.memory import memory_capacity
from rescore.study.classification.cell_job import CellJob
from rescore.study.runtime.job import job

with job(snakemake):
    cell = CellJob.of(snakemake)
    settings = cell.settings()
    reservoir = cell.trial.encoder(settings).reservoir
    rng = np.random.default_rng([settings.random_state, cell.trial.number])
    row = cell.row(reservoir.nodes) | {"capacity": memory_capacity(reservoir, rng)}
    archive.save(snakemake.output[0], capacity=[row])
