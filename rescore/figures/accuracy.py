"""The test accuracy of each readout, with a reservoir and on the raw input."""

import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW, Facts
from rescore.analysis.tables import Tables, chosen, methods
from rescore.figures.marks import FILLED, HOLLOW, grouped_forest
from rescore.figures.style import GREY, add_legend, new_figure

_CHOSEN = "the reservoir that validation chose"
_LOOKS = {
    _CHOSEN: FILLED,
    RAW: HOLLOW,
    "each cell": {"color": GREY, "marker": "|", "linestyle": ""},
}


def draw(tables: Tables, facts: Facts) -> Figure:
    """Draw each readout's accuracy on the raw input and on the reservoir that validation chose."""
    evidence = Evidence(tables, facts.kinds)
    cells, raw = evidence.cells, evidence.rows[evidence.rows.reservoir == RAW]
    names = methods(cells)
    each = chosen(cells, "cell", "method").groupby(["method", "cell"]).accuracy.mean()
    points = [
        {"label": name, "kind": "each cell", "effect": 100 * accuracy}
        for name in names
        for accuracy in each[name]
    ]
    for kind, rows in {_CHOSEN: cells, RAW: raw}.items():
        picks = chosen(rows[rows.method.isin(names)].dropna(subset="validation"), "method")
        for name, own in picks.groupby("method"):
            points.append({"label": name, "kind": kind} | evidence.accuracy(own)._asdict())
    table = pd.DataFrame(points, columns=["label", "kind", "effect", "low", "high"])
    shown = {kind: look for kind, look in _LOOKS.items() if kind in set(table.kind)}
    figure = new_figure(1.0 + 0.3 * len(names))
    axes = figure.subplots()
    grouped_forest(axes, table, "kind", shown)
    axes.set_xlabel("test accuracy (%)")
    add_legend(figure, shown)
    return figure
