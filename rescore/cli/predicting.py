"""The command that labels new signals."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np

from rescore.cli.flags import EXISTING, own_class, with_layout
from rescore.cli.inputs import read_new, say
from rescore.data.labels import canonical
from rescore.data.signals import Batch
from rescore.io.tables import write_csv
from rescore.reading.layout import Layout
from rescore.support.errors import InputError

if TYPE_CHECKING:
    from rescore.model.model import Model

Columns = dict[str, Iterable[object]]


@click.command()
@click.argument("model_file", metavar="MODEL", type=EXISTING)
@click.argument("file", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option(
    "--reject",
    type=click.FloatRange(0, 1),
    metavar="TYPICALITY",
    help="Leave the label empty for a signal whose typicality is below this, such as 0.05.",
)
@own_class
@with_layout
def predict(
    model_file: Path,
    file: Path,
    reject: float | None,
    reservoir: str | None,
    part: str | None,
    layout: Layout,
) -> None:
    """Print each signal's label, margin, probability and typicality, as CSV.

    With - as FILE, read samples from standard input, and print a row for each window as soon as
    it is complete.
    """
    from rescore.model.storage.file import load_model

    model = load_model(model_file, reservoir)
    _say_limits(model_file, model.least_typicality, reject)
    if str(file) == "-":
        from rescore.cli.live import predict_live

        predict_live(model, layout, reject)
        return
    if reject:  # Signals far from the training range are what it is for.
        layout = layout.but(unit_factor=layout.unit_factor or 1)
    contents = read_new(model, file, layout, part or "test", labelled=False)
    signals = contents.signals
    numbers = range(1, len(signals) + 1)
    columns: Columns = {
        "signal": numbers if signals.spans is not None else signals.names or numbers
    }
    columns |= judged(model, signals.values, reject)
    if signals.spans is not None:
        columns |= {"file": signals.names or [], "first_sample": signals.spans[:, 1]}
    for name, cells in contents.identifiers.items():
        columns[f"input_{name}" if name in columns else name] = cells
    rows = zip(*columns.values(), strict=True)
    write_csv([dict(zip(columns, row, strict=True)) for row in rows], sys.stdout)


def judged(model: "Model", signals: Batch, reject: float | None) -> Columns:
    """Classify signals, and return the columns label, margin, probability and typicality.

    The margin is the best class's score minus the second best. The typicality is the share of
    training signals that are at least as unusual; below ``reject``, the label is left empty.
    """
    scores, probabilities, typicality = model.judge(signals)
    count, labels = len(scores), canonical(model.classes)[scores.argmax(axis=1)]
    if reject and typicality is not None:
        labels[typicality < reject] = ""
        say(f"Rejected {(typicality < reject).sum()} of {count} as under {reject} in typicality.")
    return {
        "label": labels,
        "margin": _digits(np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0], count),
        "probability": _digits(None if probabilities is None else probabilities.max(axis=1), count),
        "typicality": _digits(typicality, count),
    }


def _say_limits(model_file: Path, least: float | None, reject: float | None) -> None:
    """Refuse a threshold ``reject`` that no typicality, being at ``least``, can be under."""
    uncalibrated = (
        f"{model_file} holds no calibration, so probability and typicality need a new fit"
    )
    if least is None and reject:
        raise InputError(f"{uncalibrated}, and so does --reject.")
    if least is None:
        say(f"{uncalibrated}. Their columns are empty.")
    elif reject and reject <= least:
        raise InputError(
            f"The training set is too small for --reject {reject}. No typicality can be under "
            f"{least:.3g}, so nothing would be rejected. Train on more signals, or raise it."
        )


def _digits(values: np.ndarray | None, count: int) -> list[str]:
    return [""] * count if values is None else [f"{value:.6g}" for value in values]
