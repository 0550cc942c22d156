"""Plot the test accuracy of each readout, with a reservoir and on the raw input.

A study of only the paper's ESN and TDR gets the layout of the paper's Figure 4. Any other study
gets one row for each readout, since it may have ten of them.
"""

import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW, Facts
from rescore.analysis.tables import Tables, algorithms, chosen, headline, methods
from rescore.figures.marks import (
    BASELINE,
    FILLED,
    HOLLOW,
    Look,
    bars,
    handles,
    label_rows,
    method_looks,
)
from rescore.figures.panels import Grid
from rescore.figures.style import GREY, add_legend, new_figure

_MOST_LINES = 4
_TICK: Look = {"color": GREY, "marker": "|", "linestyle": "none", "markersize": 3}


def draw(tables: Tables, facts: Facts) -> Figure:
    """Draw the test accuracy of every readout."""
    evidence = Evidence(tables, facts.kinds)
    cells = evidence.cells
    has_only_grids = set(cells.reservoir) <= {"esn", "tdr"}
    if has_only_grids and cells.method.nunique() <= _MOST_LINES:
        return _along_the_grids(evidence, facts.rank)
    return _by_readout(evidence)


def _along_the_grids(evidence: Evidence, rank: int) -> Figure:
    """Plot each readout's accuracy against the reservoir settings, as in the paper's Figure 4."""
    cells = headline(evidence.cells, rank)
    looks = method_looks(methods(cells))
    grid = Grid(cells, f"test accuracy (%), subspaces at R = {rank}")
    grid.plot({name: cells[cells.method == name] for name in looks}, looks, evidence.accuracy)
    raw = algorithms(headline(evidence.raw, rank))[1].get("plain")
    ridge = algorithms(cells)[0].groupby(["cell", "method"]).accuracy.mean()
    # The line belongs to the subspace readout. Ridge above it would look like a gain from the
    # reservoir, when it may be a gain from the readout.
    if raw is not None and not (ridge > raw.accuracy.mean()).any():
        for axes in grid.axes:
            axes.axhline(100 * raw.accuracy.mean(), zorder=1, **BASELINE)
        looks[f"subspace on the {RAW}"] = BASELINE
    add_legend(grid.figure, handles(looks))
    return grid.figure


def _by_readout(evidence: Evidence) -> Figure:
    """Draw each readout's accuracy on the raw input and on the reservoir that validation chose."""
    cells, raw = evidence.cells, evidence.rows[evidence.rows.reservoir == RAW]
    names = methods(cells)
    figure = new_figure(1.0 + 0.3 * len(names))
    axes = figure.subplots()
    key = {}
    series = [("the reservoir that validation chose", cells, FILLED), (RAW, raw, HOLLOW)]
    for (label, rows, look), offset in zip(series, (0, 0.28), strict=True):
        picks = chosen(rows[rows.method.isin(names)].dropna(subset="validation"), "method")
        points = {name: evidence.accuracy(own) for name, own in picks.groupby("method")}
        if points:
            heights = [names.index(name) + offset for name in points]
            bars(axes, pd.DataFrame(points.values()), heights, look)
            key[label] = look
    each = chosen(cells, "cell", "method").groupby(["method", "cell"]).accuracy.mean()
    axes.plot(100 * each, [names.index(name) - 0.25 for name, _ in each.index], **_TICK)
    label_rows(axes, names)
    axes.set_yticks([height + 0.5 for height in range(len(names) - 1)], minor=True)
    axes.tick_params(axis="y", which="minor", length=0)
    axes.grid(axis="y", which="minor")
    axes.set_xlabel("test accuracy (%)")
    add_legend(figure, handles(key | {"each cell": _TICK}))
    return figure
