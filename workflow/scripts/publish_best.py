"""Copy the best model and its test signals from work/ into the folder of results."""

import shutil

from rescore.study.runtime.job import job

with job(snakemake):
    for name, path in snakemake.output.items():
        shutil.copyfile(snakemake.input[name], path)
