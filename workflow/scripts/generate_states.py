import time

import numpy as np

from rescore import archive
from rescore.analysis.separation import norm_separation_ratio, separation_ratio
from rescore.data.pool import Split
from rescore.reservoirs.kinds import draw_for_cell
from rescore.study.job import job

with job(snakemake):
    cell, study = snakemake.params.cell, snakemake.params.study
    split = archive.load_one(snakemake.input.split, Split)
    _, steps, channels = split.train.shape
    omega, classes = np.arange(0, steps, study["omega_step"]), split.train_classes
    reservoir = draw_for_cell(study["seed"], channels, **cell, **snakemake.params.options)
    archive.save(snakemake.output.reservoir, reservoir=reservoir, omega=omega)

    train = reservoir.norms(split.train, omega)
    started = time.process_time()
    test = reservoir.norms(split.test, omega)
    seconds = time.process_time() - started
    norms = Split(train, classes, test, split.test_classes, split.names)
    archive.save(snakemake.output.norms, norms=norms, seconds=seconds)

    states = [reservoir.stream(split.train[classes == k], omega) for k in np.unique(classes)]
    ratios = {"ridge": separation_ratio(states), "subspace": norm_separation_ratio(train, classes)}
    rows = [cell | {"classifier": name, "separation": r.max()} for name, r in ratios.items()]
    archive.save(snakemake.output.separation, separation=rows)
