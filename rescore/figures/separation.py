"""Figure 3: the largest separation ratio over time."""

from matplotlib.figure import Figure

from rescore.analysis.series import Tables
from rescore.figures.panels import grid_figure, plot_over_grid
from rescore.figures.style import CIRCLE, STAR, add_legend

_FORMS = {"ridge": ("states (Algorithm 1)", STAR), "subspace": ("norms (Algorithm 2)", CIRCLE)}


def draw(tables: Tables) -> Figure:
    table = tables["separation"]
    figure, (panels,) = grid_figure(table, rows=1)
    for classifier, rows in table.groupby("classifier"):
        label, mark = _FORMS[classifier]
        plot_over_grid(panels, rows, "separation", label=label, **mark)
    panels[0].set(ylabel="largest separation ratio", ylim=(0, None))
    add_legend(figure)
    return figure
