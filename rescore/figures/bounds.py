"""Figure 5: the distance between two signals' states, over each bound."""

import numpy as np
from matplotlib.figure import Figure

from rescore.analysis.series import CELL, Tables, cell_name, featured
from rescore.figures.style import BLUE, GREEN, GREY, RED, new_figure

_BOUNDS = {
    ("esn", "paper"): ("Theorem 1 as printed", BLUE),
    ("esn", "corrected"): ("corrected", RED),
    ("esn", "tight"): ("tight", GREEN),
    ("tdr", "paper"): ("Theorem 2", BLUE),
    ("tdr", "tight"): ("tight", GREEN),
}


def draw(tables: Tables) -> Figure:
    figure = new_figure(3.0)
    cells = featured(tables["curves"]).groupby(CELL)
    for axes, (cell, table) in zip(figure.subplots(1, 2, sharey=True), cells, strict=True):
        reservoir, nodes, _ = cell
        for bound, trials in table.groupby("bound", sort=False):
            if (reservoir, bound) in _BOUNDS:
                label, colour = _BOUNDS[reservoir, bound]
                example = trials.example.iloc[0]
                length = min(map(len, trials.highest))
                highest = np.fmax.reduce([curve[:length] for curve in trials.highest])
                times = np.arange(len(example)) * (max(nodes - 1, 1) if reservoir == "tdr" else 1)
                axes.plot(times, example, color=colour, label=label)
                axes.plot(times[:length], highest, color=colour, linewidth=0.6, alpha=0.4)
        axes.axhline(1, color=GREY, linestyle="--", zorder=1)
        axes.set(title=cell_name(*cell), xlabel="time step t")
        axes.legend(ncols=3, loc="upper center", fontsize=7, columnspacing=1, handlelength=1.4)
    top = 1.15 * max(1.0, *(axes.dataLim.ymax for axes in figure.axes))
    figure.axes[0].set(ylabel="distance / bound", ylim=(0, top))
    key = f"Solid: one pair of class {table.label.iloc[0]}. Faint: the highest of all pairs."
    figure.supxlabel(key, fontsize=7)
    return figure
