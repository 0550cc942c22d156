"""Read one long time series without labels, for a task such as forecasting."""

from pathlib import Path

import numpy as np

from rescore.reading.layout import Layout
from rescore.reading.parsed import Remarks
from rescore.reading.recordings.assembly import assemble
from rescore.reading.schema import Schema
from rescore.reading.sources.source import read_source
from rescore.support.errors import InputError


def read_series(path: Path, layout: Layout) -> tuple[list[str] | None, np.ndarray, list[str]]:
    """Read a file in which each row is one time step of a single recording.

    Returns the channels' names if there is a header, the (time, channels) values in the order of
    time with NaN for gaps, and notes on what was done.
    """
    # With a window, rows are read as time steps. The windows themselves are never cut.
    by_sample, remarks = layout.but(label="none", window=1, channels=None), Remarks()
    # A series has no labels, so a column named "target" is a channel like any other.
    schema = Schema(channel_names=["target", "targets"])
    reading = read_source(path, by_sample, schema, False, remarks)
    if len(reading.recordings) > 1:
        raise InputError(f"{path}: holds {len(reading.recordings)} signals, but one is needed.")
    signals = assemble(path, reading.recordings, layout.but(window=None), remarks)
    remarks.issue_warnings(path)
    return reading.schema.channel_names, signals.values[0], list(dict.fromkeys(remarks.notes))
