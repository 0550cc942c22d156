"""Confusion matrices of the reservoirs and settings that validation ranked highest."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables, cell_name, chosen, readout_name
from rescore.figures.marks import confusion_matrix
from rescore.figures.style import new_panels, wrapped

_MOST_TICKS, _MOST_RESERVOIRS, _MOST_READOUTS = 10, 3, 2
_DIGITS_PER_INCH = 105  # at a size of one point


def draw(tables: Tables, _: Facts) -> Figure:
    """Draw confusion matrices for the best reservoirs, each with its best two kinds of readout.

    The first trial's validation picks the settings, and the counts are summed over all trials.
    """
    table, validation = tables["confusion"], tables["validation"]
    validation = validation[(validation.trial == 0) & validation.cell.isin(table.cell)]
    best = chosen(validation, "reservoir").nlargest(_MOST_RESERVOIRS, "validation").cell
    cells = list(best) or [table.cell.iloc[0]]
    names = [wrapped(str(name), 10, 1) for name in table.names.iloc[0]]
    shown = [
        rows
        for cell in cells
        for rows in _best_readouts(table[table.cell == cell], validation[validation.cell == cell])
    ]
    matrices = [np.sum(list(rows.counts), axis=0) for rows in shown]
    # A matrix takes the figure's whole width if its numbers need that room.
    digits = len(names) * (len(str(np.max(matrices))) + 0.5)
    columns = min(len(shown), 2 if digits <= 24 else 1)
    margin = 0.06 * max(map(len, names))
    height = np.clip(0.13 * len(names), 1, 2.8) + margin + 0.55
    figure, panels = new_panels(len(shown), height, columns, sharey=True)
    text_size = min(6.5, _DIGITS_PER_INCH * (3 - margin) / columns / digits)
    for axes, rows, counts in zip(panels, shown, matrices, strict=True):
        image, first = confusion_matrix(axes, counts, text_size), rows.iloc[0]
        _name_classes(axes, names)
        title = [cell_name(first.reservoir, first.settings), readout_name(first)]
        axes.set_title("\n".join(wrapped(line, 52 // columns, 2) for line in title), size=7, pad=2)
    label = "Rows are true classes, and columns predicted ones.\nShade: share (%) of the row."
    ticks = [0, 1, 5, 20, 50, 100]
    figure.colorbar(
        image, ax=panels, label=label, ticks=ticks, location="bottom", aspect=35, pad=0.02
    )
    return figure


def _best_readouts(rows: pd.DataFrame, validation: pd.DataFrame) -> list[pd.DataFrame]:
    """Return the results of the best-validated variant of each kind of readout, such as ridge."""
    scores = rows.method.map(validation.groupby("method").validation.max())
    ranked = rows.assign(score=scores).sort_values("score", ascending=False, kind="stable")
    best = ranked.drop_duplicates("classifier").method[:_MOST_READOUTS]
    return [rows[rows.method == method] for method in best]


def _name_classes(axes: Axes, names: list[str]) -> None:
    ticks = range(0, len(names), math.ceil(len(names) / _MOST_TICKS))
    labels = [names[tick] for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=90 if max(map(len, labels)) > 1 else 0)
    axes.set_yticks(ticks, labels)
