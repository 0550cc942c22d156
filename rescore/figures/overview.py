"""The accuracy of each reservoir on each data set."""

import numpy as np
from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables, reservoir_name
from rescore.figures.marks import bars, handles, label_rows, looks
from rescore.figures.style import add_legend, new_figure, wrapped


def draw(tables: Tables, _: Facts | None) -> Figure:
    """Plot each reservoir's test accuracy, grouped by data set and in order of mean rank."""
    accuracy, shown = tables["accuracy"], looks(tables["mean_ranks"].reservoir)
    datasets = list(accuracy.dataset.unique())
    figure = new_figure(0.6 + 0.08 * len(shown) + len(datasets) * (0.1 + 0.08 * len(shown)))
    axes = figure.subplots()
    for index, (reservoir, look) in enumerate(shown.items()):
        own = accuracy[accuracy.reservoir == reservoir]
        heights = own.dataset.map(datasets.index) + 0.8 * ((index + 0.5) / len(shown) - 0.5)
        bars(axes, own.assign(effect=own.accuracy), heights, look)
    label_rows(axes, datasets)
    axes.set_yticks(np.arange(len(datasets) - 1) + 0.5, minor=True)
    axes.tick_params(axis="y", which="minor", length=0)
    axes.grid(axis="y", which="minor")
    axes.set_xlabel("test accuracy (%), with 95% interval")
    key = {wrapped(reservoir_name(name), 18): look for name, look in shown.items()}
    add_legend(figure, handles(key), 3 if max(map(len, key)) < 16 else 2)
    return figure
