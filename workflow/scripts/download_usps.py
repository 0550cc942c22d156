"""Download the archive that holds the USPS digits, unless it is there already."""

from pathlib import Path

from rescore.io.download import USPS_SHA256, fetch_usps
from rescore.study.runtime.job import job

with job(snakemake):
    # The archive is no output: Snakemake deletes those, and this one may have been placed by hand.
    path = fetch_usps(Path(snakemake.params.data_dir))
    Path(snakemake.output.record).write_text(f"{USPS_SHA256}  {path.name}\n")
