"""The end of a series, with its forecast and the interval."""

import numpy as np
import pandas as pd
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from rescore.figures.style import BLUE, COLUMN, GREY, new_figure, wrapped


def draw(
    times: pd.Index,
    values: np.ndarray,
    names: list[str],
    bands: dict[str, np.ndarray],
    level: float,
) -> Figure:
    """Draw a panel for each column. ``times`` covers the values, and then the forecast."""
    point, low, high = bands.values()
    figure = new_figure(0.6 + 1.5 * len(names), 1.8 * COLUMN)
    shown = slice(max(len(values) - max(4 * len(point), 60), 0), len(values))
    axis = times.total_seconds() if times.dtype.kind == "m" else times
    ahead = axis[len(values) :]
    interval = f"{100 * level:g}% interval"
    panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
    for column, panel in enumerate(panels):
        panel.plot(axis[shown], values[shown, column], color=GREY, label="series")
        marker = "o" if len(ahead) < 8 else ""
        panel.plot(ahead, point[:, column], color=BLUE, marker=marker, label="forecast")
        panel.fill_between(
            ahead, low[:, column], high[:, column], color=BLUE, alpha=0.2, label=interval
        )
        panel.set_ylabel(wrapped(names[column], 28))
    if times.dtype.kind == "M":
        panel.xaxis.set_major_formatter(ConciseDateFormatter(panel.xaxis.get_major_locator()))
    else:
        panel.set_xlabel("seconds" if times.dtype.kind == "m" else times.name or "step")
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
