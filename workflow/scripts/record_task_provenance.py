"""Remove outdated results of the sequence tasks, and record the new config, code and data."""

from pathlib import Path

import yaml

from rescore.io import archive
from rescore.study.runtime.job import job
from rescore.study.runtime.provenance import remove_outdated, versions

with job(snakemake):
    params, folder = snakemake.params, Path(snakemake.output.config).parent
    remove_outdated(folder)
    for pattern in ("comparisons.csv", "memory.csv", "figures/memory.p*", "figures/errors_*.p*"):
        for path in folder.glob(pattern):
            path.unlink()
    texts = {
        "config": yaml.safe_dump(params.config, sort_keys=False, allow_unicode=True),
        "versions": versions(params.code),
        "checksums": "".join(archive.peek(path, "facts")["checksums"] for path in snakemake.input),
    }
    for name, text in texts.items():
        Path(snakemake.output[name]).write_text(text, "utf-8", "surrogateescape")
