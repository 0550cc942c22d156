"""Generate or read the data of one sequence task, and store it with its origin and sizes."""

from rescore.io import archive
from rescore.sequences.laser import LASER_SHA256, LASER_WHEEL
from rescore.sequences.tasks import LASER, STANDARD_TASKS, standard_data
from rescore.study.runtime.job import job
from rescore.study.tasks.trial import data_seed

with job(snakemake):
    params, name = snakemake.params, snakemake.wildcards.task
    if params.series:
        from rescore.study.tasks.series import load_series  # it imports pydantic, which is slow

        data, origin = load_series(params.series, params.url, params.data_dir, params.fingerprint)
    else:
        seed = data_seed(params.seed, int(snakemake.wildcards.trial))
        data = standard_data(name, seed, params.data_dir)
        origin = {
            "is_generated": STANDARD_TASKS[name].generate is not None,
            "checksums": f"{LASER_SHA256}  {LASER_WHEEL}\n" if name == LASER else "",
        }
    archive.save(snakemake.output.data, data=data, facts={"name": name} | origin | data.sizes())
