"""Parquet files, read with pyarrow."""

from pathlib import Path

from pyarrow.parquet import ParquetFile

from rescore.reading.layout import Layout
from rescore.reading.parsed import Table, check_size
from rescore.reading.parsers.files import damage_reported, opened
from rescore.support.errors import InputError


def parse(path: Path, layout: Layout) -> Table:
    """Return a Parquet file's columns, after any index of pandas' that is more than row numbers."""
    with (
        damage_reported(path, "Parquet"),
        opened(path) as file,
        ParquetFile(file, pre_buffer=False) as stored,
    ):
        check_size(path, stored.metadata.num_rows * stored.metadata.num_columns, "values")
        frame = stored.read(use_threads=False).to_pandas(use_threads=False)
        frame = frame.reset_index(drop=not any(frame.index.names) and frame.index.dtype.kind == "i")
    if frame.empty:
        raise InputError(f"{path}: found no rows of numbers.")
    columns = [
        (x if x.dtype.kind in "biuf" else x.astype(str).where(x.notna(), "")).to_numpy()
        for _, x in frame.items()
    ]
    return Table.of_columns(path, columns, list(map(str, frame.columns)))
