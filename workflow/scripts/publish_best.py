import shutil

from rescore.study.job import job

with job(snakemake):
    for name, path in snakemake.output.items():
        shutil.copyfile(snakemake.input[name], path)
