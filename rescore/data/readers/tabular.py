"""Delimited text and workbooks: the one path from a table to its recordings."""

from pathlib import Path

from rescore.data.layout import Layout
from rescore.data.readers.cells import source
from rescore.data.readers.contents import Expected, Found, remembered
from rescore.data.readers.rows import read_rows
from rescore.data.readers.samples import holds_samples, read_samples
from rescore.data.readers.table import read_table, transposed


def read(path: Path, layout: Layout, like: Expected | None, is_recording: bool = False) -> Found:
    earlier = remembered(like)
    cells = source(path, layout, earlier)
    by_sample = is_recording or (not like and holds_samples(layout, None, 0, []))
    table = read_table(path, cells, layout, like, by_sample and layout.axes != "channels-time")
    if like and like.data.width and not layout.axes:
        is_turned = len(table.head) == like.channels <= table.width and not table.names
        is_turned &= earlier.axes == "channels-time" or (is_recording and like.channels == 1)
        is_turned &= is_recording or like.channels > 1  # else a row is a signal, maybe labelled
    else:
        is_turned = layout.axes == "channels-time" and not (layout.channels or earlier.channels)
        is_turned &= by_sample or bool(like and like.channels > 1)
    if is_turned:
        return read_samples(transposed(table, layout, like), layout, like)
    if by_sample:
        return read_samples(table, layout, like)
    if holds_samples(layout, like, table.width, table.names):
        return read_samples(read_table(path, cells, layout, like, True), layout, like)
    return read_rows(table, layout, like)
