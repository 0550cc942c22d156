"""The data sets side by side, and the reservoirs' leads over each other across them."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.series import Tables, reservoir_name
from rescore.figures.marks import BASELINE, curve, forest, handles, looks
from rescore.figures.style import BLUE, GREY, WIDTH, add_legend, new_figure, wrapped

_MOST_PAIRS = 28


def draw(tables: Tables, _: Facts | None) -> Figure:
    accuracy, means = tables["accuracy"], tables["mean_ranks"]
    pairs = tables.get("pairs", accuracy[:0])[:_MOST_PAIRS]
    datasets, shown = list(accuracy.dataset.unique()), looks(means.reservoir)
    heights = [2.6, 0.2 + 0.2 * len(pairs)][: 1 + bool(len(pairs))]
    figure = new_figure(sum(heights) + 0.9, max(WIDTH, 0.07 * len(accuracy)))
    parts = figure.subfigures(
        len(heights), height_ratios=np.add(heights, 0.45), squeeze=False
    ).ravel()
    axes, key = parts[0].subplots(), {}
    for index, row in enumerate(means.itertuples()):
        own = accuracy[accuracy.reservoir == row.reservoir]
        places = own.dataset.map(datasets.index) + 0.7 * ((index + 0.5) / len(means) - 0.5)
        curve(axes, own.assign(x=places, effect=own.accuracy), shown[row.reservoir], False)
        rank = "" if np.isnan(row.mean_rank) else f" (mean rank {row.mean_rank:.2f})"
        key[wrapped(reservoir_name(row.reservoir), 24) + rank] = shown[row.reservoir]
    is_level = len(datasets) * max(map(len, datasets)) <= 100
    slant: dict[str, Any] = {} if is_level else {"rotation": 30, "ha": "right"}
    axes.set_xticks(range(len(datasets)), [wrapped(name, 24, 2) for name in datasets], **slant)
    axes.set_xticks(np.arange(len(datasets) - 1) + 0.5, minor=True)
    axes.tick_params(axis="x", which="both", length=0)
    axes.set(ylabel="test accuracy (%)", xlim=(-0.5, len(datasets) - 0.5))
    axes.grid(axis="y")
    axes.grid(axis="x", which="minor")
    add_legend(parts[0], handles(key), 3)
    if len(pairs):
        axes = parts[1].subplots()
        names = pairs["first"].map(reservoir_name) + " over " + pairs.second.map(reservoir_name)
        colours = [GREY if verdict == "inconclusive" else BLUE for verdict in pairs.verdict]
        forest(axes, pairs.assign(label=names), colours)
        axes.axvline(0, zorder=1, **BASELINE)
        axes.set_xlabel("mean lead across the data sets (points); grey is inconclusive")
    return figure
