"""The paper's Figure 3: how well a reservoir's states, and their norms, separate the classes.

It shows the largest value over time of the separation ratio, which compares the distance between
the classes with their spread.
"""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables
from rescore.figures.marks import CIRCLE, STAR, handles
from rescore.figures.panels import Grid
from rescore.figures.style import add_legend
from rescore.statistics.intervals import Estimate, Interval, Noise, jackknife, scatter

_NAMES = {"ridge": "states (Algorithm 1)", "subspace": "norms (Algorithm 2)"}
_LOOKS = dict(zip(_NAMES.values(), (STAR, CIRCLE), strict=True))


def draw(tables: Tables, _: Facts) -> Figure:
    """Plot the class separation ratio of states and their norms against reservoir settings."""
    key = ["cell", "trial", "classifier"]
    table = tables["separation"].merge(tables["separation_replicates"][[*key, "replicates"]])
    grid = Grid(table, "largest separation ratio")
    grid.plot({_NAMES[name]: own for name, own in table.groupby("classifier")}, _LOOKS, _interval)
    grid.axes[0].set_ylim(bottom=0)
    add_legend(grid.figure, handles(_LOOKS))
    return grid.figure


def _interval(trials: pd.DataFrame) -> Interval:
    """Return the mean separation ratio over trials, with its 95% interval."""
    signals = Noise(*np.mean([jackknife(own) for own in trials.replicates], axis=0))
    return Estimate(trials.separation.mean(), (signals, *scatter(trials.separation))).interval()
