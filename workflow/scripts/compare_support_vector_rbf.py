"""Fit the support-vector RBF system on the standard USPS split, and count its support vectors."""

from rescore.data.pool import Split
from rescore.io import archive
from rescore.paper.comparison import count_rows, error_row, in_excerpt_scale
from rescore.paper.rbf.support_vector import SupportVectorRbf
from rescore.study.runtime.job import job

with job(snakemake):
    split = in_excerpt_scale(archive.load_one(snakemake.input.split, Split))
    settings = snakemake.params.settings
    system = SupportVectorRbf.fit(split.train, split.train_classes, **settings)
    archive.save(
        snakemake.output[0],
        errors=[error_row("support_vector_rbf", system.scores, split, settings)],
        support_vectors=count_rows("support_vectors", system.per_recogniser),
        distinct_support_vectors=count_rows("distinct_support_vectors", system.distinct_per_class),
    )
