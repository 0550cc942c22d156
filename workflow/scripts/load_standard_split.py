"""Store the standard training and test split of the USPS digits, for comparing classifiers."""

from rescore.data.splits import split_rows
from rescore.io import archive
from rescore.reading.sources.datasets import load_pool
from rescore.study.runtime.job import job

with job(snakemake):
    pool, _ = load_pool("usps_standard", [], {}, snakemake.params.data_dir)
    rows = split_rows(pool.classes, pool.given, seed=0, trial=0)
    archive.save(snakemake.output.split, split=pool.prepared(*rows, "none"))
