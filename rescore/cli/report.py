"""The lines of text that `score` and `evaluate` print.

Users' scripts look for the lines that start with "class " and "accuracy ". No other line may start
with those words.
"""

from collections.abc import Iterator

import numpy as np

from rescore.analysis.measures import Measures
from rescore.io.tables import printable

_WIDEST_MATRIX = 30
_CONFUSIONS_LISTED = 20


def report_lines(measures: Measures, split: str | None = None) -> Iterator[str]:
    """Yield the lines of a classification report: by class, confusion matrix, and accuracy.

    ``split`` is a sentence on how the signals were split, which comes first.
    """
    names, counts = [printable(name) for name in measures.classes], measures.counts
    if split:
        yield printable(split)
    for name, hits, size in zip(names, counts.diagonal(), counts.sum(axis=1), strict=True):
        if size:
            yield f"class {name}: {hits / size:.4f} ({hits} of {size})"

    rates = np.column_stack([measures.precision, measures.recall, measures.f1])
    cells = [["-" if np.isnan(rate) else f"{rate:.4f}" for rate in row] for row in rates]
    yield from _table("by class:", ["precision", "recall", "F1"], names, cells)
    if len(names) <= _WIDEST_MATRIX:
        title = "confusion matrix, with a row for each true class and a column for each prediction:"
        yield from _table(title, names, names, counts.astype(str).tolist())
    else:
        yield from _confusions(names, counts)

    yield f"balanced accuracy {measures.balanced_accuracy:.4f}"
    if measures.interval:
        low, high = measures.interval
        yield f"95% interval of the accuracy {low:.4f} to {high:.4f}, over {measures.units}"
    else:
        yield "no interval, since the model was trained on these signals"
    yield f"accuracy {measures.accuracy:.4f}"


def _table(title: str, heads: list[str], names: list[str], cells: list[list[str]]) -> Iterator[str]:
    rows = [["", *heads], *([name, *row] for name, row in zip(names, cells, strict=True))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield title
    for name, *row in rows:
        yield "  ".join(["", name.ljust(widths[0]), *map(str.rjust, row, widths[1:])])


def _confusions(names: list[str], counts: np.ndarray) -> Iterator[str]:
    errors = [pair for pair in zip(*np.nonzero(counts), strict=True) if pair[0] != pair[1]]
    yield "the confusion matrix is too wide to print; its largest errors:"
    for true, taken in sorted(errors, key=lambda pair: -counts[pair])[:_CONFUSIONS_LISTED]:
        yield f"  {names[true]} taken for {names[taken]}: {counts[true, taken]}"
