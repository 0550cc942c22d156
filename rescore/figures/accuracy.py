"""Figure 4: accuracy, and the time to classify the test set."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from rescore.analysis.series import Tables, headline
from rescore.figures.panels import grid_figure, plot_over_grid
from rescore.figures.style import GREY, add_legend, marks


def draw(tables: Tables, rank: int) -> Figure:
    accuracy, timing = headline(tables["accuracy"], rank), headline(tables["timing"])
    accuracy["accuracy"] *= 100
    figure, (top, bottom) = grid_figure(accuracy, rows=2)
    for method, mark in marks(accuracy.method.cat.categories).items():
        plot_over_grid(top, accuracy[accuracy.method == method], "accuracy", label=method, **mark)
        plot_over_grid(bottom, timing[timing.method == method], "seconds", **mark)
    if (raw := tables.get("raw_baseline")) is not None:
        level = 100 * raw.accuracy[(raw["rank"] == rank) & (raw["norm"] == "plain")].mean()
        for axes in top:
            axes.axhline(level, color=GREY, linestyle="--", zorder=1, label="no reservoir")
    top[0].set_ylabel(f"test accuracy (%), R = {rank}")
    bottom[0].set(ylabel="CPU time for the test set (s)", yscale="log")
    bottom[0].yaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5)),
        major_formatter=StrMethodFormatter("{x:g}"),
        minor_formatter=NullFormatter(),
    )
    add_legend(figure)
    return figure
