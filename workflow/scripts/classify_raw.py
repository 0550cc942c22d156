"""Test class subspaces (the paper's Algorithm 2) on the raw signals, with no reservoir.

This baseline runs on each trial's training and test split, and on many further splits.
"""

from collections import defaultdict

from rescore.io import archive
from rescore.study.classification.readouts import classify_raw
from rescore.study.classification.trial import Trial
from rescore.study.config.survey import Survey
from rescore.study.runtime.job import job

COLUMNS = "trial", "rank", "norm", "accuracy", "balanced_accuracy"

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    first, survey = Trial.load(files.pool, files.split), Survey.load(files.split)
    further_splits = 0 if survey.is_split_fixed else params.splits
    tables = defaultdict(list)
    for number in range(max(params.trials, further_splits)):
        trial = Trial.draw(first.pool, number, params.split)
        is_paired = number < params.trials  # The reservoirs are tested on this split too.
        folds = trial.folds(**params.folds) if is_paired else []
        outcomes = classify_raw(trial, params.settings, params.sweep, survey, folds)
        tables["raw_baseline"] += [
            {x: row[x] for x in COLUMNS} for row in outcomes.tables["accuracy"]
        ]
        if is_paired:
            for name, rows in outcomes.evidence.items():
                tables[name] += rows
    archive.save(snakemake.output[0], **tables)
