"""Measure how far apart one reservoir's states lie for signals of different classes.

Where they apply, also check the paper's upper bounds on the distance between two signals' states.
"""

import numpy as np

from rescore.io import archive
from rescore.paper.distances import bound_tables, separation_tables
from rescore.study.classification.cell_job import CellJob, training_norms
from rescore.study.runtime.job import job

with job(snakemake):
    cell, params = CellJob.of(snakemake), snakemake.params
    trial, settings = cell.trial, cell.settings(features="norms", bidirectional=False)
    encoded = trial.encoder(settings).encode(trial.train)
    reservoir, signals = encoded.reservoir, np.asarray(encoded.signals)
    columns, omega = cell.row(reservoir.nodes), encoded.features.omega(signals.shape[1])
    norms = training_norms(snakemake.input.features, encoded)[:, : len(omega)]
    units = trial.units[trial.train_rows]
    tables = separation_tables(columns, reservoir, signals, omega, norms, trial.classes, units)
    if params.cell["has_bounds"]:
        rng = np.random.default_rng([settings.random_state, trial.number, params.pairs])
        names = trial.pool.names
        tables |= bound_tables(columns, reservoir, signals, trial.classes, names, params.pairs, rng)
    archive.save(snakemake.output[0], **tables)
