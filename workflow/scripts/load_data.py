"""Read a data set's input signals or recorded states, and store them with the files' checksums."""

from pathlib import Path

from rescore.data.leaks import check_for_leaks
from rescore.data.pool import Pool
from rescore.io import archive
from rescore.study.classification.loading import check_folded_lengths, read_source
from rescore.study.config.keys import Source
from rescore.study.config.survey import check_same_signals
from rescore.study.runtime.job import job, log

with job(snakemake):
    params = snakemake.params
    source = Source(**params.source)
    pool, lines, checksums = read_source(source, params.urls, params.data_dir, params.fingerprint)
    log.warning("\n".join(lines))
    check_for_leaks(pool.signals(), pool.classes, pool.given if params.keeps_split else None)
    for path in snakemake.input.followed:
        key = "datasets.{dataset}.operating_points.{source}".format_map(snakemake.wildcards)
        followed = archive.load_one(path, Pool)
        check_same_signals(pool, followed, key, Path(path).stem)
        if params.follows_played_samples and not followed.description.get("is_sound"):
            check_folded_lengths(pool, source, followed)
    archive.save(snakemake.output.pool, pool=pool)
    Path(snakemake.output.checksums).write_text(checksums, "utf-8", "surrogateescape")
