"""Confusion matrices of the featured cells, summed over trials."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from rescore.analysis.series import CELL, Tables, cell_name, featured, headline
from rescore.figures.style import WIDTH, new_figure

_MOST_TICKS = 12


def draw(tables: Tables, rank: int) -> Figure:
    table = featured(headline(tables["confusion"], rank))
    cells, methods = table.groupby(CELL, dropna=False), table.method.nunique()
    figure = new_figure(0.4 + 1.85 * len(cells), max(WIDTH, 1.7 * methods))
    panels = figure.subplots(len(cells), methods, squeeze=False, sharex=True, sharey=True)
    for row, (cell, own) in zip(panels, cells, strict=True):
        row[0].set_ylabel(f"{cell_name(*cell)}\ntrue class")
        for axes, (method, trials) in zip(row, own.groupby("method", observed=True), strict=True):
            counts = np.sum(list(trials.counts), axis=0)
            image = _draw_matrix(axes, counts, trials.names.iloc[0])
            axes.set_title(f"{method}\n{np.trace(counts) / counts.sum():.1%}")
    figure.supxlabel("predicted class", fontsize=8)
    label, ticks = "share of the true class (%)", [0, 1, 5, 20, 50, 100]
    figure.colorbar(image, ax=panels, label=label, ticks=ticks, shrink=0.8, aspect=30, pad=0.02)
    return figure


def _draw_matrix(axes: Axes, counts: np.ndarray, names: list[str]) -> AxesImage:
    ticks = range(0, len(names), -(-len(names) // _MOST_TICKS))
    labels = [names[tick][:12] for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=90 if max(map(len, labels)) > 1 else 0)
    axes.set_yticks(ticks, labels)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # A steep scale, so that errors of a percent show beside the diagonal.
    return axes.imshow(shares, cmap="Blues", norm=PowerNorm(0.4, 0, 100))
