"""The improved recipe beside the paper's method."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.series import Tables, headline, per_cell
from rescore.figures.style import GREEN, GREY, marks, new_figure


def draw(tables: Tables, rank: int) -> Figure:
    cells, raw = per_cell(headline(tables["accuracy"], rank), "accuracy"), tables["raw_baseline"]
    improved = tables["improved"]
    plain = raw.accuracy[(raw["rank"] == rank) & (raw["norm"] == "plain")]
    rows: list[tuple[str, pd.Series, dict[str, Any]]] = [
        (f"{m}\n(each cell)", cells[m], mark) for m, mark in marks(cells).items()
    ]
    rows.append(("no reservoir\n(each split)", plain, {"color": GREY, "marker": "."}))
    mark: dict[str, Any] = {"color": GREEN, "marker": "D", "markersize": 5}
    rows.append((f"{improved.recipe.iloc[0]} recipe\n(each trial)", improved.accuracy, mark))

    figure = new_figure(0.7 + 0.42 * len(rows))
    axes = figure.subplots()
    for place, (_, values, mark) in enumerate(rows):
        offsets = np.linspace(-0.3, 0.3, len(values) + 2)[1:-1]
        axes.plot(100 * values, place + offsets, linestyle="none", **mark)
    axes.set_yticks(range(len(rows)), [label for label, _, _ in rows])
    axes.set(xlabel="test accuracy (%)", ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="x")
    means = axes.secondary_yaxis("right")
    means.set_yticks(range(len(rows)), [f"mean {values.mean():.1%}" for _, values, _ in rows])
    means.tick_params(length=0)
    return figure
