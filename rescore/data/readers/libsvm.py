"""LIBSVM text: a label, then index:value for each value that is not zero."""

import io
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file

from rescore.data.layout import Layout
from rescore.data.readers.contents import Contents, Expected, assemble
from rescore.data.readers.limits import check_size
from rescore.data.readers.text import lines
from rescore.errors import InputError


def read(path: Path, layout: Layout, like: Expected | None) -> Contents:
    body = list(lines(path, ("#",)))
    if not body:
        raise InputError(f"{path}: found no rows of numbers.")
    # scikit-learn wants a number for a label, so it is given a zero and the label kept as text.
    labels, stream = [], io.BytesIO()
    for line in body:
        first = "".join(line.text.split(None, 1)[:1])
        labels.append("" if ":" in first else first)
        stream.write(f"0 {line.text.lstrip().removeprefix(labels[-1])}\n".encode())
    stream.seek(0)
    try:
        matrix = load_svmlight_file(stream, zero_based=True)[0]
    except (ValueError, OverflowError) as error:
        line = body[stream.getvalue().count(b"\n", 0, stream.tell()) - 1]
        cause = "an index is too large" if isinstance(error, OverflowError) else str(error)[:120]
        raise line.error(f"expected index:value pairs with rising indices ({cause}).") from None
    start = 0 if (matrix.indices == 0).any() else 1
    steps = matrix.shape[1] - start
    if like and like.steps:
        if steps > like.steps:
            row = np.searchsorted(matrix.indptr, matrix.indices.argmax(), side="right") - 1
            raise body[row].error(f"{steps} steps, but the training data has {like.steps}.")
        steps = like.steps
    check_size(path, steps, "steps in a sparse row")
    check_size(path, steps * len(body), "values")
    matrix.resize(len(body), steps + start)
    signals = assemble(matrix.toarray()[:, start:, None], labels, [line.place for line in body])
    notes = [] if start else ["indices count from 0"]
    return Contents(signals, layout.model_copy(update={"label": "first"}), notes)
