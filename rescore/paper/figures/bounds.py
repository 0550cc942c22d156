"""The paper's Figure 5: the distance between two signals' states, divided by each bound on it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables, cell_name
from rescore.figures.marks import BASELINE
from rescore.figures.style import BLUE, Look, add_legend, new_panels, wrapped

# The bounds that are drawn for each kind of reservoir. Theorem 2 needs no correction.
_BOUNDS = {
    ("esn", "paper"): "Theorem 1 as printed",
    ("esn", "corrected"): "Theorem 1 corrected",
    ("esn", "tight"): "tight bound",
    ("tdr", "paper"): "Theorem 2",
    ("tdr", "tight"): "tight bound",
}
_MOST_PANELS = 10
_ONE_PAIR: Look = {"color": BLUE, "linewidth": 0.7}
_ALL_PAIRS: Look = {"color": "#b5b5b5", "linewidth": 0.7}


def draw(tables: Tables, facts: Facts) -> Figure:
    """Plot the distance between two signals' states over time, divided by each upper bound on it.

    There is a panel for each bound of each reservoir, at the settings nearest to the paper's.
    """
    curves = _featured(tables["curves"]).groupby(["reservoir", "bound"], sort=False)
    shown = [
        (facts.kinds[reservoir], bound, rows)
        for (reservoir, bound), rows in curves
        if (facts.kinds[reservoir], bound) in _BOUNDS
    ][:_MOST_PANELS]
    figure, panels = new_panels(len(shown), 0.9, sharey=True)
    for axes, (kind, bound, rows) in zip(panels, shown, strict=True):
        _draw_ratios(axes, rows, kind)
        name = cell_name(rows.reservoir.iloc[0], rows.settings.iloc[0])
        axes.set_title(wrapped(f"{name}: {_BOUNDS[kind, bound]}", 52), size=7, pad=2)
    panels[0].set_ylim(0, 1.1 * max(axes.dataLim.ymax for axes in panels))
    figure.supylabel("distance / bound")
    figure.supxlabel("time step")
    label = wrapped(str(rows.label.iloc[0]), 12, 1)
    add_legend(figure, {f"a pair of class {label}": _ONE_PAIR, "highest pair": _ALL_PAIRS})
    return figure


def _draw_ratios(axes: Axes, trials: pd.DataFrame, kind: str) -> None:
    """Plot distance over bound for one pair of signals, and the highest of any pair or trial."""
    example, length = trials.example.iloc[0], min(map(len, trials.highest))
    highest = np.fmax.reduce([own[:length] for own in trials.highest])
    steps_per_sample = max(trials.nodes.iloc[0] - 1, 1) if kind == "tdr" else 1
    times = steps_per_sample * np.arange(len(example))
    axes.plot(times[:length], highest, **_ALL_PAIRS)
    axes.plot(times, example, **_ONE_PAIR)
    axes.axhline(1, zorder=1, **BASELINE)


def _featured(table: pd.DataFrame) -> pd.DataFrame:
    """Keep each reservoir's cell that is nearest to the N = 100 and alpha = 0.5 of Figure 5."""
    nodes, alpha = table.nodes.astype(float).fillna(100), table.alpha.astype(float).fillna(0.5)
    distance = 10 * np.abs(np.log(nodes / 100)) + (alpha - 0.5).abs()
    return table[table.cell.isin(table.cell[distance.groupby(table.reservoir).idxmin()])]
