"""Search for a cell's best settings and mask, on the training signals of one trial."""

from rescore.io import archive
from rescore.study.cell import Cell
from rescore.study.classification.cell_tuning import search_tables, validation_error
from rescore.study.classification.trial import Trial
from rescore.study.config.survey import Survey
from rescore.study.runtime.job import job
from rescore.study.search.tuning import tune

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    cell, trial = Cell(**params.cell), Trial.load(files.pool, files.split)
    loss = validation_error(trial, params.to_try, Survey.load(files.first_split), params.folds)
    channels = len(trial.preparation(cell.settings).offset)
    tuned = tune(cell, loss, trial.number, channels)
    archive.save(snakemake.output.tuned, settings=tuned.settings, channels=channels)
    archive.save(snakemake.output.rows, **search_tables(cell, tuned))
