"""The linear memory capacity of each cell."""

import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.intervals import Estimate, Interval, scatter
from rescore.analysis.series import Tables
from rescore.figures.panels import Grid
from rescore.figures.style import BLUE


def draw(tables: Tables, _: Facts) -> Figure:
    grid = Grid(tables["capacity"], ["memory capacity (samples)"])
    grid.plot(0, {"": tables["capacity"]}, {"": {"color": BLUE, "marker": "o"}}, _over_trials)
    grid.axes[0][0].set_ylim(bottom=0)
    return grid.labelled()


def _over_trials(trials: pd.DataFrame) -> Interval:
    return Estimate(trials.capacity.mean(), scatter(trials.capacity)).interval()
