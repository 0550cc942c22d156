"""Read a data set's files, and make sure that they have not changed since the run was planned."""

from dataclasses import fields
from pathlib import Path

import numpy as np
from pydantic import SecretStr

from rescore.data.pool import Pool
from rescore.data.preparation import median_length
from rescore.data.traces import Multiplexing
from rescore.io.download import USPS_ARCHIVE, USPS_SHA256
from rescore.reading.sources.datasets import load_pool
from rescore.study.config.data_files import checksums, fetched, fingerprint, local_paths
from rescore.study.config.keys import Source
from rescore.support.errors import InputError


def read_source(
    source: Source, urls: list[SecretStr | None], data_dir: str, planned: str
) -> tuple[Pool, list[str], str]:
    """Read a data source, and return its signals, messages on what was read, and file checksums.

    ``urls`` holds each file's URL with any password, which is stripped from ``source`` before it
    reaches a job. ``planned`` is the digest that the local files had when the study was planned.
    """
    pairs = zip(source.files, urls, strict=True)
    paths = fetched([file.model_copy(update={"url": url}) for file, url in pairs], Path(data_dir))
    before = checksums(paths, source.layout)
    pool, lines = load_pool(source.builtin, paths, source.layout, data_dir)
    is_as_planned = fingerprint(checksums(local_paths(source), source.layout)) == planned
    if not is_as_planned or checksums(paths, source.layout) != before:
        raise InputError(f"{' or '.join(paths)} changed while it was read. Run again.")
    return pool, lines, f"{USPS_SHA256}  {USPS_ARCHIVE}\n" if source.is_usps else before


def check_folded_lengths(states: Pool, source: Source, inputs: Pool) -> None:
    """Raise an error unless a device's recorded states have one time step for each input sample.

    The states come from folding: each recorded trace is cut into time steps of virtual nodes.
    Without this check, a wrong ``samples_per_node`` could cut a trace into twice the time steps.
    Inputs of unequal lengths may have been played as they are, or resampled to their median length.
    """
    if not source.virtual_nodes:
        return
    timing = source.model_dump(include={x.name for x in fields(Multiplexing)}, exclude_none=True)
    multiplexing, steps = Multiplexing(**timing), median_length(inputs.lengths)
    wrong = np.flatnonzero((states.lengths != steps) & (states.lengths != inputs.lengths))
    if len(wrong):
        length = multiplexing.length(int(states.lengths[wrong[0]]))
        raise InputError(multiplexing.wrong_length(str(wrong[0] + 1), length, steps))
