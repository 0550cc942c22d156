"""Fit the classical radial basis function (RBF) classifier on USPS, and measure its errors.

It gets as many Gaussian kernels as the support-vector classifier has support vectors.
"""

import numpy as np

from rescore.data.pool import Split
from rescore.io import archive
from rescore.paper.comparison import error_row, in_excerpt_scale
from rescore.paper.rbf.classical import ClassicalRbf
from rescore.study.runtime.job import job

with job(snakemake):
    split = in_excerpt_scale(archive.load_one(snakemake.input.split, Split))
    source, seed = snakemake.params.settings["kernel_counts"], snakemake.params.settings["seed"]
    counts = [
        row[source] for row in archive.peek(snakemake.input.counts, "distinct_support_vectors")
    ]
    system = ClassicalRbf.fit(split.train, split.train_classes, np.array(counts), seed)
    row = error_row("classical_rbf", system.scores, split, {"kernel_counts": source})
    archive.save(snakemake.output[0], errors=[row])
