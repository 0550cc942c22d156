"""Confusion matrices of each reservoir's best cell on validation, summed over trials."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from rescore.analysis.facts import Facts
from rescore.analysis.series import Tables, cell_name, chosen, methods
from rescore.figures.style import WIDTH, new_figure, wrapped

_MOST_TICKS, _MOST_CELLS, _MOST_METHODS = 12, 8, 4


def draw(tables: Tables, _: Facts) -> Figure:
    validation, table = tables["validation"], tables["confusion"]
    best = chosen(validation[validation.trial == 0], "reservoir")
    cells = list(table[table.cell.isin(best.cell)].groupby("cell", sort=False))[:_MOST_CELLS]
    columns = min(table.method.nunique(), _MOST_METHODS)
    names = [wrapped(str(name), 14, 1) for name in table.names.iloc[0]]
    margin = 0.06 * max(map(len, names))
    width = min(WIDTH, 1.6 + 2 * columns + margin)
    figure = new_figure(0.4 + margin + len(cells) * (0.5 + (width - 1.6 - margin) / columns), width)
    panels = figure.subplots(len(cells), columns, squeeze=False, sharex=True, sharey=True)
    for row, (cell, own) in zip(panels, cells, strict=True):
        row[0].set_ylabel(wrapped(cell_name(own.reservoir.iloc[0], own.settings.iloc[0]), 26))
        shown = _best_methods(own, validation[validation.cell == cell])
        for axes, method in zip(row, shown, strict=False):
            counts = np.sum(list(own.counts[own.method == method]), axis=0)
            image = _draw_matrix(axes, counts, names)
            axes.set_title(f"{wrapped(method, 24)}\n{np.trace(counts) / counts.sum():.1%}", size=7)
        for axes in row[len(shown) :]:
            axes.set_axis_off()
    figure.supxlabel("predicted class")
    figure.supylabel("true class")
    label, ticks = "share of the true class (%)", [0, 1, 5, 20, 50, 100]
    shrink = min(0.8, 2 / len(cells))
    figure.colorbar(image, ax=panels, label=label, ticks=ticks, shrink=shrink, aspect=30, pad=0.02)
    return figure


def _best_methods(rows: pd.DataFrame, validation: pd.DataFrame) -> list[str]:
    scores = validation.groupby("method").validation.max().reindex(methods(rows))
    kept = scores.astype(float).fillna(0).nlargest(_MOST_METHODS)
    return [method for method in scores.index if method in kept]


def _draw_matrix(axes: Axes, counts: np.ndarray, names: list[str]) -> AxesImage:
    ticks = range(0, len(names), -(-len(names) // _MOST_TICKS))
    labels = [names[tick] for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=90 if max(map(len, labels)) > 1 else 0)
    axes.set_yticks(ticks, labels)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # A steep scale, so that errors of a percent show beside the diagonal. Seaborn's heatmap would
    # render the whole figure once for each panel.
    return axes.imshow(shares, cmap="Blues", norm=PowerNorm(0.4, 0, 100))
