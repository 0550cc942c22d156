"""What a reservoir can recall and compute: its capacities and its memory curve."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables
from rescore.figures.marks import FILLED, curve, grouped_forest, looks
from rescore.figures.panels import Grid
from rescore.figures.style import add_legend, new_figure, wrapped
from rescore.statistics.intervals import Estimate, Interval, scatter

_FORGOTTEN = 0.01  # the memory curve ends once every capacity is below this


def draw(tables: Tables, _: Facts) -> Figure:
    """Plot memory capacity at each reservoir setting, with intervals over trials if several."""
    grid = Grid(tables["capacity"], "memory capacity (samples)")
    grid.plot({"capacity": tables["capacity"]}, {"capacity": FILLED}, _over_trials)
    grid.axes[0].set_ylim(bottom=0)
    return grid.figure


def draw_degrees(tables: Tables, _: str) -> Figure:
    """Plot each reservoir's information processing capacity of each degree, with its interval."""
    rows = _labelled(tables["capacity"]).assign(kind=lambda own: own.degree.map("degree {}".format))
    shown, figure = looks(rows.kind.unique()), new_figure(0.8 + 0.4 * rows.label.nunique())
    axes = figure.subplots()
    grouped_forest(axes, rows, "kind", shown)
    axes.set_xlabel("capacity, with 95% interval")
    add_legend(figure, shown, 3)
    return figure


def draw_memory(tables: Tables, _: str) -> Figure:
    """Show how many steps back each reservoir can recall its input."""
    rows = _labelled(tables["memory"])
    last_delay = max([10, *(rows.delay[rows.effect > _FORGOTTEN] + 3)])
    shown = looks(rows.label.unique())
    figure = new_figure(2 + 0.06 * len(shown))
    axes = figure.subplots()
    for name, own in rows[rows.delay <= last_delay].groupby("label"):
        curve(axes, own.assign(x=own.delay), shown[name] | {"markevery": max(last_delay // 15, 1)})
    axes.set(xlabel="delay in steps", ylabel="share recalled", ylim=(-0.03, 1.05))
    axes.xaxis.set_major_locator(MaxNLocator(nbins=8, integer=True))
    add_legend(figure, {wrapped(name, 20, 2): look for name, look in shown.items()})
    return figure


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    """Add a ``label`` that names the reservoir, and its task if it was measured for several."""
    has_several = table.groupby("reservoir").task.transform("nunique") > 1
    label = table.reservoir.mask(has_several, table.reservoir + ", " + table.task)
    return table.assign(label=label, effect=table.capacity)


def _over_trials(trials: pd.DataFrame) -> Interval:
    return Estimate(trials.capacity.mean(), scatter(trials.capacity)).interval()
