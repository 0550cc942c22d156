"""Confusion matrices of the reservoirs and settings that validation ranked highest."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables, cell_name, chosen
from rescore.figures.style import new_figure, wrapped

_MOST_TICKS, _MOST_RESERVOIRS = 10, 3


def draw(tables: Tables, _: Facts) -> Figure:
    """Draw confusion matrices for the best reservoirs, each with its best ridge and subspace model.

    The first trial's validation picks the settings, and the counts are summed over all trials.
    """
    table, validation = tables["confusion"], tables["validation"]
    validation = validation[(validation.trial == 0) & validation.cell.isin(table.cell)]
    best = chosen(validation, "reservoir").nlargest(_MOST_RESERVOIRS, "validation").cell
    cells = list(best) or [table.cell.iloc[0]]
    names = [wrapped(str(name), 10, 1) for name in table.names.iloc[0]]
    figure = new_figure(0.9 + 0.06 * max(map(len, names)) + 1.6 * len(cells))
    columns = table.classifier.nunique()
    panels = figure.subplots(len(cells), columns, squeeze=False, sharex=True, sharey=True)
    for row, cell in zip(panels, cells, strict=True):
        own = table[table.cell == cell]
        name = cell_name(own.reservoir.iloc[0], own.settings.iloc[0])
        row[0].set_ylabel(wrapped(name, 24), size=7)
        shown = _best_readouts(own, validation[validation.cell == cell])
        for axes, rows in zip(row, shown, strict=False):
            image = _draw_matrix(axes, np.sum(list(rows.counts), axis=0), names)
            axes.set_title(wrapped(_readout_name(rows.iloc[0]), 22), size=7, pad=2)
        for axes in row[len(shown) :]:
            axes.set_axis_off()
    label = "share (%) of the true class (row)\nthat is taken for each class (column)"
    ticks = [0, 1, 5, 20, 50, 100]
    figure.colorbar(
        image, ax=panels, label=label, ticks=ticks, location="bottom", aspect=35, pad=0.02
    )
    return figure


def _best_readouts(rows: pd.DataFrame, validation: pd.DataFrame) -> list[pd.DataFrame]:
    """Return the results of the best-validated variant of each kind of readout, such as ridge."""
    scores = rows.method.map(validation.groupby("method").validation.max())
    ranked = rows.assign(score=scores).sort_values("score", ascending=False, kind="stable")
    best = ranked.groupby("classifier").method.first()
    return [rows[rows.method == method] for method in best]


def _readout_name(row: pd.Series) -> str:
    return row.method if pd.isna(row["rank"]) else f"{row.method}, R = {row['rank']:.0f}"


def _draw_matrix(axes: Axes, counts: np.ndarray, names: list[str]) -> AxesImage:
    ticks = range(0, len(names), math.ceil(len(names) / _MOST_TICKS))
    labels = [names[tick] for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=90 if max(map(len, labels)) > 1 else 0)
    axes.set_yticks(ticks, labels)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # The scale is steep, so that errors of one percent show beside the diagonal. Seaborn's heat map
    # is not used, because it renders the whole figure once for each panel.
    return axes.imshow(shares, cmap="Blues", norm=PowerNorm(0.4, 0, 100))
