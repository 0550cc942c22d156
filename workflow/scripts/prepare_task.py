"""Generate or read the data of one sequence task, and store it with its origin and sizes."""

import functools

from rescore.io import archive
from rescore.sequences.generators import LASER_SHA256, LASER_WHEEL
from rescore.sequences.tasks import STANDARD_TASKS, standard_data
from rescore.study.runtime.job import job, log
from rescore.study.search.ranges import single_seed
from rescore.study.tasks.scoring import DATA_STREAM

with job(snakemake):
    params, name = snakemake.params, snakemake.wildcards.task
    facts = {"name": name, "series": name, "is_generated": False, "checksums": ""}
    if params.series:
        from rescore.study.config import data_files  # These import pydantic, which is slow.
        from rescore.study.tasks.entries import Series
        from rescore.study.tasks.series import read_task

        series = Series(**params.series)
        read = functools.partial(read_task, series)
        (data, own), facts["checksums"] = data_files.read_unchanged(
            series, params.urls, params.data_dir, params.fingerprint, read
        )
        facts |= own
        inputs = ", ".join(own["inputs"])
        log.warning(" ".join([f"{name}: the inputs are {inputs}.", *own["notes"]]))
    else:
        seed = single_seed([params.seed, int(snakemake.wildcards.trial), DATA_STREAM])
        data = standard_data(name, seed, params.data_dir)
        facts["is_generated"] = STANDARD_TASKS[name].generate is not None
        if name == "laser":
            facts["checksums"] = f"{LASER_SHA256}  {LASER_WHEEL}\n"
    archive.save(snakemake.output.data, data=data, facts=facts | data.sizes())
