"""Plot linear memory capacity (how many past samples a reservoir recalls) against its settings."""

import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables
from rescore.figures.marks import FILLED
from rescore.figures.panels import Grid
from rescore.statistics.intervals import Estimate, Interval, scatter


def draw(tables: Tables, _: Facts) -> Figure:
    """Plot memory capacity at each reservoir setting, with intervals over trials if several."""
    grid = Grid(tables["capacity"], "memory capacity (samples)")
    grid.plot({"capacity": tables["capacity"]}, {"capacity": FILLED}, _over_trials)
    grid.axes[0].set_ylim(bottom=0)
    return grid.figure


def _over_trials(trials: pd.DataFrame) -> Interval:
    return Estimate(trials.capacity.mean(), scatter(trials.capacity)).interval()
