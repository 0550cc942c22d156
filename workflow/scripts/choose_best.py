"""Fit the model that validated best in the first trial, and only then test it."""

import numpy as np

from rescore.io import archive
from rescore.model.model import Model
from rescore.model.storage.file import save_model
from rescore.study.classification.best import best_validated, settings_of_row
from rescore.study.classification.cell_job import tuned_values
from rescore.study.classification.trial import Trial
from rescore.study.runtime.job import job

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    index, row = best_validated(files.rows)
    cell = params.cells[index]
    trial = Trial.load(files.pools[cell["source"]], files.split)
    tuned = [] if cell["tuned"] is None else [files.tuned[cell["tuned"]]]
    values = tuned_values(cell["settings"], tuned)
    settings = settings_of_row(trial, values, row, params.time_weights)
    labels, related = trial.labels(trial.train_rows), trial.related_in_training
    del related["copies"]  # The fit finds them itself.
    model = Model.fit(settings, trial.train, labels, trial.pool.description, **related)
    save_model(snakemake.output.model, model)

    truth = trial.labels(trial.test_rows)
    accuracy = np.mean(model.classes[model.scores(trial.test).argmax(axis=1)] == truth)
    archive.save(snakemake.output.row, best=[row | {"accuracy": accuracy}])
    np.savez(snakemake.output.test, X=trial.pool.padded(trial.test_rows), y=truth)
