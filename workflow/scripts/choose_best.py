"""Fit the model that validated best in the first trial, and only then test it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rescore.io import archive
from rescore.model.model import Model
from rescore.model.parts import unused
from rescore.model.settings import SETTINGS
from rescore.model.storage.file import save_model
from rescore.study.classification.cell_job import tuned_values
from rescore.study.classification.trial import Trial
from rescore.study.runtime.job import job
from rescore.support.errors import InputError

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    rows = [(row, Path(x).parent) for x in files.rows for row in archive.peek(x, "validation")]
    if not rows:
        raise InputError("No readout was validated. Set `validation.algorithm_1` to true.")
    row, folder = max(rows, key=lambda found: found[0]["validation"])  # The first wins a tie.
    cell = params.cells[folder.name]
    [pool] = [path for path in files.pools if Path(path).stem == cell["source"]]
    trial = Trial.load(pool, files.split)

    values = tuned_values(cell["settings"], [x for x in files.tuned if Path(x).parent == folder])
    values |= {
        x: row[x] for x in ("features", "ridge_lambda", "rank", "norm") if row[x] is not None
    }
    settings = trial.settings(values, readout=row["classifier"], time_weights=params.time_weights)
    # Some settings may have been meant for another of the cell's readouts.
    settings = replace(settings, **{name: SETTINGS[name].default for name in unused(settings)})
    labels, related = trial.labels(trial.train_rows), trial.related_in_training
    del related["copies"]  # The fit finds them itself.
    model = Model.fit(settings, trial.train, labels, trial.pool.description, **related)
    save_model(snakemake.output.model, model)

    truth = trial.labels(trial.test_rows)
    accuracy = np.mean(model.classes[model.scores(trial.test).argmax(axis=1)] == truth)
    archive.save(snakemake.output.row, best=[row | {"accuracy": accuracy}])
    np.savez(snakemake.output.test, X=trial.pool.padded(trial.test_rows), y=truth)
