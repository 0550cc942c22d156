"""Validate and test one readout on one reservoir, at each penalty or rank that the config lists."""

from rescore.io import archive
from rescore.study.classification.cell_job import CellJob
from rescore.study.classification.readouts import candidates_for, classified, is_validated
from rescore.study.config.survey import Survey
from rescore.study.runtime.job import job

with job(snakemake):
    cell, files, params = CellJob.of(snakemake), snakemake.input, snakemake.params
    survey = Survey.load(files.first_split)
    search = candidates_for(cell.trial, cell.values, params.sweep, survey)
    folds = cell.trial.folds(**params.folds) if is_validated(search, params.sweep) else []
    archive.save(snakemake.output[0], **classified(cell, search, files.features, folds))
