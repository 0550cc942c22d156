import numpy as np

from rescore import archive
from rescore.data.signals import warn_of_conflicts
from rescore.data.sources import load_pool
from rescore.study.job import job, log

with job(snakemake):
    pool, lines = load_pool(**snakemake.params.source)
    log.info("\n".join(lines))
    warn_of_conflicts(pool.signals(np.arange(len(pool.classes))), pool.classes)
    archive.save(snakemake.output.pool, pool=pool)
