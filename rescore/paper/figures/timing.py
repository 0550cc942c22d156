"""The lower half of the paper's Figure 4: the time to classify the test signals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables, algorithms
from rescore.figures.marks import CIRCLE, STAR, handles
from rescore.figures.panels import Grid
from rescore.figures.style import add_legend, notice
from rescore.statistics.intervals import Interval

_LOOKS = {"ridge (Algorithm 1)": STAR, "subspace (Algorithm 2)": CIRCLE}
_SHORTEST = 1e-6  # seconds; a coarse clock reads zero for a short job


def draw(tables: Tables, _: Facts) -> Figure:
    """Plot the time that the ridge and subspace readouts take, against the ESN and TDR settings."""
    rows = tables["timing"][tables["timing"].reservoir.isin(["esn", "tdr"])]
    if rows.empty:
        return notice("This study timed neither of the paper's reservoirs.")
    rows = rows.assign(seconds=rows.seconds.clip(lower=_SHORTEST))
    ridge, by_norm = algorithms(rows)
    subspace = pd.concat([rows[:0], *by_norm.values()])
    grid = Grid(rows, "CPU time for the test signals (s)")
    grid.plot(dict(zip(_LOOKS, (ridge, subspace), strict=True)), _LOOKS, _range_of_times)
    _choose_scale(grid.axes[0], rows.seconds)
    add_legend(grid.figure, handles(_LOOKS))
    return grid.figure


def _choose_scale(axes: Axes, seconds: pd.Series) -> None:
    """Use a log scale if the times span a wide range, and otherwise start at zero."""
    decades = np.ptp(np.log10(seconds))
    if decades < 0.7:
        axes.set_ylim(bottom=0)
        return
    axes.set_yscale("log")
    axes.yaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,)),
        major_formatter=StrMethodFormatter("{x:g}"),
        minor_formatter=NullFormatter(),
    )


def _range_of_times(rows: pd.DataFrame) -> Interval:
    return Interval(rows.seconds.mean(), rows.seconds.min(), rows.seconds.max())
