"""Figure 5: the distance between two signals' states, over each bound."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.series import Tables, cell_name, featured
from rescore.figures.marks import BASELINE
from rescore.figures.style import BLUE, GREEN, RED, new_figure, wrapped

_BOUNDS = {
    ("esn", "paper"): ("Theorem 1 as printed", BLUE),
    ("esn", "corrected"): ("corrected", RED),
    ("esn", "tight"): ("tight", GREEN),
    ("tdr", "paper"): ("Theorem 2", BLUE),
    ("tdr", "tight"): ("tight", GREEN),
}


def draw(tables: Tables, facts: Facts) -> Figure:
    cells = featured(tables["curves"]).groupby("reservoir", sort=False)
    rows = -(-len(cells) // 2)
    figure = new_figure(0.4 + 2.6 * rows)
    panels = figure.subplots(rows, min(len(cells), 2), sharey=True, squeeze=False)
    for axes, (reservoir, table) in zip(panels.flat, cells, strict=False):
        _draw_cell(axes, table, facts.kinds[reservoir])
        axes.set_title(wrapped(cell_name(reservoir, table.settings.iloc[0]), 50))
    for axes in panels.flat[len(cells) :]:
        axes.remove()
    top = 1.15 * max(1.0, *(axes.dataLim.ymax for axes in figure.axes))
    for axes in panels[:, 0]:
        axes.set(ylabel="distance / bound", ylim=(0, top))
    label = wrapped(str(table.label.iloc[0]), 30, 1)
    figure.supxlabel(f"Solid: one pair of class {label}. Faint: the highest of all pairs.", size=7)
    return figure


def _draw_cell(axes: Axes, table: pd.DataFrame, kind: str) -> None:
    for bound, trials in table.groupby("bound", sort=False):
        if (kind, bound) in _BOUNDS:
            label, colour = _BOUNDS[kind, bound]
            example, length = trials.example.iloc[0], min(map(len, trials.highest))
            highest = np.fmax.reduce([own[:length] for own in trials.highest])
            steps = max(trials.nodes.iloc[0] - 1, 1) if kind == "tdr" else 1
            times = steps * np.arange(len(example))
            sns.lineplot(x=times, y=example, estimator=None, color=colour, label=label, ax=axes)
            axes.plot(times[:length], highest, color=colour, linewidth=0.6, alpha=0.4)
    axes.axhline(1, zorder=1, **BASELINE)
    axes.set_xlabel("time step t")
    axes.legend(ncols=3, loc="upper center", columnspacing=1, handlelength=1.4)
