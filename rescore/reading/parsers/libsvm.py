"""LIBSVM text, read with scikit-learn: a first field, then index:value for each nonzero value."""

import io
import re
from pathlib import Path

from sklearn.datasets import load_svmlight_file

from rescore.reading.layout import Layout
from rescore.reading.parsed import Table, check_size
from rescore.reading.parsers.text import lines
from rescore.support.errors import InputError


def parse(path: Path, layout: Layout) -> Table:
    """Return a dense signal and a label for each line. Indices count from 1 unless a 0 occurs."""
    body = list(lines(path, ("#",)))
    if not body:
        raise InputError(f"{path}: found no rows of numbers.")
    # scikit-learn wants a number in the first field, so it gets a zero and the text is kept here.
    rows, stream = [], io.BytesIO()
    for line in body:
        first = re.match(r"\s*([^\s:]*(?!\S))?", line.text)
        assert first is not None  # The pattern also matches nothing.
        rows.append((line.number, [first[0].strip().removeprefix("?")]))
        stream.write(f"0 {line.text[first.end() :]}\n".encode())
    stream.seek(0)
    try:
        matrix = load_svmlight_file(stream, zero_based=True)[0]
    except (ValueError, OverflowError) as error:
        line = body[stream.getvalue().count(b"\n", 0, stream.tell()) - 1]
        cause = "an index is too large" if isinstance(error, OverflowError) else str(error)[:120]
        raise line.error(f"expected index:value pairs with rising indices ({cause}).") from None
    base = 0 if (matrix.indices == 0).any() else 1
    check_size(path, matrix.shape[1] - base, "steps in a sparse row")
    check_size(path, matrix.shape[1] * len(body), "values")
    signals = list(matrix.toarray()[:, base:, None])
    return Table.of_rows(path, rows, [], types=["nominal"], signals=signals, index_base=base)
