import platform
from importlib.metadata import distributions
from pathlib import Path

import yaml

from rescore.study.job import job

with job(snakemake):
    packages = sorted({f"{package.name}=={package.version}" for package in distributions()})
    machine = f"# Python {platform.python_version()} on {platform.platform()}"
    texts = {
        "config": yaml.safe_dump(snakemake.params.config, sort_keys=False, allow_unicode=True),
        "versions": "\n".join([machine, *packages, ""]),
        "checksums": "".join(
            f"{sha}  {name}\n" for name, sha in snakemake.params.checksums.items()
        ),
    }
    for name, text in texts.items():
        Path(snakemake.output[name]).write_text(text, encoding="utf-8")
