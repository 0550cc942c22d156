"""Read a data set's input signals or recorded states, and store them with the files' checksums."""

from pathlib import Path

from rescore.data.leaks import warn_of_copies
from rescore.data.pool import Pool
from rescore.io import archive
from rescore.reading.sources.datasets import load_pool
from rescore.study.classification import recordings
from rescore.study.config.data_files import read_unchanged
from rescore.study.config.keys import Source
from rescore.study.runtime.job import job, log

with job(snakemake):
    params = snakemake.params
    source = Source(**params.source)
    (pool, lines), checksums = read_unchanged(
        source,
        params.urls,
        params.data_dir,
        params.fingerprint,
        lambda paths: load_pool(source.builtin, paths, source.layout, params.data_dir),
    )
    log.warning("\n".join(lines))
    warn_of_copies(pool.related, pool.classes, pool.given if params.keeps_split else None)
    if params.holds_states:
        recordings.check_has_nodes(pool, source, params.key)
    for path in snakemake.input.followed:
        followed = archive.load_one(path, Pool)
        recordings.check_same_signals(pool, followed, params.key, Path(path).stem)
        if params.follows_played_samples and not followed.description.get("is_sound"):
            recordings.check_folded_lengths(pool, source, followed)
    archive.save(snakemake.output.pool, pool=pool)
    archive.save(snakemake.output.origin, facts={"checksums": checksums})
