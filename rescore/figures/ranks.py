"""Algorithm 2's accuracy against the number of principal components."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rescore.analysis.series import CELL, Tables, cell_name, featured, subspace_name
from rescore.figures.panels import plot_with_spread
from rescore.figures.style import GREY, add_legend, marks, new_figure


def draw(tables: Tables, rank: int) -> Figure:
    accuracy = tables["accuracy"]
    cells = featured(accuracy[accuracy.classifier == "subspace"]).groupby(CELL, dropna=False)
    shown = {cell_name(*cell): rows for cell, rows in cells}
    if "raw_baseline" in tables:
        shown["No reservoir"] = tables["raw_baseline"]
    figure = new_figure(2.7)
    (panels,) = figure.subplots(1, len(shown), sharey=True, squeeze=False)
    for axes, (title, table) in zip(panels, shown.items(), strict=True):
        for norm, rows in table.groupby("norm"):
            [(label, mark)] = marks([subspace_name(norm)]).items()
            plot_with_spread(axes, 100 * rows.accuracy, rows["rank"], label=label, **mark)
        axes.axvline(rank, color=GREY, linestyle=":", zorder=1, label=f"headline R = {rank}")
        axes.set(title=title, xlabel="principal components R")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.grid(axis="y")
    panels[0].set_ylabel("test accuracy (%)")
    add_legend(figure)
    return figure
