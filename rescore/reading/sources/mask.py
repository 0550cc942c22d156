"""Read a time-delay reservoir's mask: the fixed pattern that multiplies each input sample."""

from pathlib import Path

import numpy as np

from rescore.reading.columns.roles import Roles
from rescore.reading.layout import Layout
from rescore.reading.recordings.sample_rows import read_samples
from rescore.reading.sources.series import has_numbered_columns, steps_table
from rescore.support.errors import InputError


def read_mask(path: Path) -> np.ndarray:
    """Read a file with a row for each entry of a mask, as an (entries, channels) array."""
    if not path.is_file():
        raise InputError(f"The mask {str(path)!r} is neither a kind of mask nor a file.")
    table = steps_table(path, Layout(), [])
    first = 1 if table.names[:1] == [""] else 0  # pandas writes row numbers under an empty name.
    roles = Roles(table, by_sample=True, values=list(range(first, table.width)))
    samples = read_samples(roles, Layout())
    if not (is_whole := np.isfinite(samples.values).all(axis=1)).all():
        place = table.place(samples.lines[is_whole.argmin()])
        raise InputError(f"{place}: a value of the mask is missing.")
    if has_numbered_columns(table) and any("0" in cells for cells in table.head[1:]):
        raise InputError(
            f"{path}: its first row may be an entry, or the column numbers that pandas writes. "
            "Put a name such as `mask` above the entries."
        )
    return samples.values[int(has_numbered_columns(table)) :]
