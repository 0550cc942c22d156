"""A row of panels over the grid: one for each reservoir and size, with alpha along it."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rescore.analysis.series import cell_name
from rescore.figures.style import WIDTH, new_figure


def grid_figure(table: pd.DataFrame, rows: int) -> tuple[Figure, np.ndarray]:
    sizes = list(table.groupby(["reservoir", "nodes"]).groups)
    figure = new_figure(0.7 + 1.9 * rows, max(WIDTH, 0.8 * len(sizes)))
    panels = figure.subplots(rows, len(sizes), sharex=True, sharey="row", squeeze=False)
    for axes, size in zip(panels[0], sizes, strict=True):
        axes.set_title(cell_name(*size).replace(", ", "\n"))
    has_alpha = table.alpha.notna().any()
    for axes in panels.flat:
        axes.grid(axis="y")
        axes.set(xlim=(0, 1.05), xticks=[0.1, 0.5, 0.9] if has_alpha else [])
    if has_alpha:
        figure.supxlabel("input gain α", fontsize=8)
    return figure, panels


def plot_over_grid(panels: np.ndarray, table: pd.DataFrame, value: str, **line: Any) -> None:
    for axes, (_, rows) in zip(panels, table.groupby(["reservoir", "nodes"]), strict=True):
        plot_with_spread(axes, rows[value], rows.alpha.fillna(0.5), **line)


def plot_with_spread(axes: Axes, values: pd.Series, positions: pd.Series, **line: Any) -> None:
    """The mean at each position, with a bar from the lowest trial to the highest."""
    trials = values.groupby(positions)
    axes.plot(trials.mean(), **line)
    if trials.size().max() > 1:
        axes.vlines(trials.min().index, trials.min(), trials.max(), color=line["color"], alpha=0.5)
