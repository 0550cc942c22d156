"""Check that the config fits the size of the data, and store the study's facts for its summary."""

from rescore.analysis.facts import Facts
from rescore.io import archive
from rescore.study.classification.trial import Trial
from rescore.study.config.checks import check_settings
from rescore.study.config.keys import Config
from rescore.study.config.survey import Survey
from rescore.study.runtime.job import job, log

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    survey, config = Survey.load(files.split), Config(**params.config)
    notices = check_settings(survey, config) + params.notices
    design = Trial.load(files.pool, files.split).design(survey, **params.folds)
    for line in [f"Split {design['split']}.", *notices]:
        log.warning("%s: %s", snakemake.wildcards.dataset, line)

    ranks, rank = survey.ranks(
        config.omega_step, config.subspace.ranks, config.subspace.headline_rank
    )
    facts = Facts(about=" ".join(notices), rank=rank, design=design, **params.facts)
    archive.save(snakemake.output[0], facts=facts, ranks=ranks)
