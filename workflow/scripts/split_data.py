from rescore import archive
from rescore.data.pool import Pool
from rescore.data.splits import split_rows
from rescore.study.job import job

with job(snakemake):
    pool = archive.load_one(snakemake.input.pool, Pool)
    trial = int(snakemake.wildcards.trial)
    rows = split_rows(pool.classes, pool.given, trial=trial, **snakemake.params.split)
    archive.save(snakemake.output.split, split=pool.prepared(*rows, snakemake.params.scale))
