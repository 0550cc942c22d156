"""Search for one reservoir's best settings and input mask, on the training signals of one trial."""

from rescore.io import archive
from rescore.study.classification.cell_job import CellJob
from rescore.study.classification.cell_tuning import search_tables, tune_cell
from rescore.study.config.survey import Survey
from rescore.study.runtime.job import job

with job(snakemake):
    cell, params = CellJob.of(snakemake), snakemake.params
    survey = Survey.load(snakemake.input.first_split)
    settings, tuned = tune_cell(cell, params.tuning, params.sweeps, survey, params.folds)
    archive.save(snakemake.output.tuned, settings=settings)
    archive.save(snakemake.output.rows, **search_tables(cell, tuned, params.mask_file))
