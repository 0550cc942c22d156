"""The test accuracy of each readout, with a reservoir and on the raw input."""

import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW, Facts
from rescore.analysis.tables import Tables, chosen, methods
from rescore.figures.marks import FILLED, HOLLOW, bars, label_rows, rule_between_rows
from rescore.figures.style import GREY, Look, add_legend, new_figure

_TICK: Look = {"color": GREY, "marker": "|", "linestyle": "none", "markersize": 3}


def draw(tables: Tables, facts: Facts) -> Figure:
    """Draw each readout's accuracy on the raw input and on the reservoir that validation chose."""
    evidence = Evidence(tables, facts.kinds)
    cells, raw = evidence.cells, evidence.rows[evidence.rows.reservoir == RAW]
    names = methods(cells)
    figure = new_figure(1.0 + 0.3 * len(names))
    axes = figure.subplots()
    key = {}
    sides = [("the reservoir that validation chose", cells, FILLED), (RAW, raw, HOLLOW)]
    for (label, rows, look), offset in zip(sides, (0, 0.28), strict=True):
        picks = chosen(rows[rows.method.isin(names)].dropna(subset="validation"), "method")
        points = {name: evidence.accuracy(own) for name, own in picks.groupby("method")}
        if points:
            heights = [names.index(name) + offset for name in points]
            bars(axes, pd.DataFrame(points.values()), heights, look)
            key[label] = look
    each = chosen(cells, "cell", "method").groupby(["method", "cell"]).accuracy.mean()
    axes.plot(100 * each, [names.index(name) - 0.25 for name, _ in each.index], **_TICK)
    label_rows(axes, names)
    rule_between_rows(axes, len(names))
    axes.set_xlabel("test accuracy (%)")
    add_legend(figure, key | {"each cell": _TICK})
    return figure
