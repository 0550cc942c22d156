"""Remove a folder's outdated results, and record the config, code and data of the new ones."""

from pathlib import Path

import yaml

from rescore.analysis.facts import Facts
from rescore.io import archive
from rescore.io.download import USPS_ARCHIVE, USPS_SHA256
from rescore.study.runtime.job import job
from rescore.study.runtime.provenance import remove_outdated, versions

with job(snakemake):
    files, params, output = snakemake.input, snakemake.params, snakemake.output
    remove_outdated(Path(output.config).parent)
    config = dict(params.config)
    for path in files.facts:  # The record states the ranks as the data has clipped them.
        checked = archive.load(path, [Facts])
        config["subspace"] |= {"ranks": checked["ranks"], "headline_rank": checked["facts"].rank}
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    Path(output.config).write_text(text, "utf-8")
    Path(output.versions).write_text(versions(params.code), "utf-8")
    checksums = [archive.peek(path, "facts")["checksums"] for path in files.origins]
    checksums += [f"{USPS_SHA256}  {USPS_ARCHIVE}\n"] if params.has_usps else []
    Path(output.checksums).write_text("".join(dict.fromkeys(checksums)), "utf-8", "surrogateescape")
