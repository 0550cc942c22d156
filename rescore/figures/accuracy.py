"""Figure 4: accuracy, and the time to classify the test set."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import Facts
from rescore.analysis.intervals import Interval
from rescore.analysis.series import Tables, algorithms, headline, methods
from rescore.figures.marks import BASELINE, handles, method_looks
from rescore.figures.panels import Grid
from rescore.figures.style import add_legend


def draw(tables: Tables, facts: Facts) -> Figure:
    evidence = Evidence(tables)
    cells, raw = headline(evidence.cells, facts.rank), headline(evidence.raw, facts.rank)
    looks = method_looks(methods(cells))
    quantities = ["test accuracy (%)" + f", R = {facts.rank}" * bool(cells["rank"].notna().any())]
    # A raw input that was tried with several readouts stands among the reservoirs.
    is_level = raw.features.nunique() == 1
    shown = cells if is_level else pd.concat([cells, raw[raw.method.isin(looks)]])
    grid = Grid(shown, quantities + ["CPU time for the test set (s)"] * ("timing" in tables))
    grid.plot(0, _by_method(shown, looks), looks, evidence.accuracy)
    if is_level and (plain := algorithms(raw)[1].get("plain")) is not None:
        for axes in grid.axes[0]:
            axes.axhline(100 * plain.accuracy.mean(), zorder=1, **BASELINE)
        looks["no reservoir"] = BASELINE
    if "timing" in tables:
        grid.plot(1, _by_method(tables["timing"], looks), looks, _range_of_times)
        _scale_for_times(grid.axes[1][0], tables["timing"].seconds)
    add_legend(grid.figure, handles(looks), 5 if len(looks) <= 5 else 4)
    return grid.labelled()


def _by_method(rows: pd.DataFrame, names: dict) -> dict[str, pd.DataFrame]:
    return {name: own for name in names if len(own := rows[rows.method == name])}


def _scale_for_times(axes: Axes, seconds: pd.Series) -> None:
    decades = np.ptp(np.log10(seconds.clip(lower=1e-6)))
    if decades < 0.7:
        axes.set_ylim(bottom=0)
        return
    axes.set_yscale("log")
    axes.yaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,)),
        major_formatter=StrMethodFormatter("{x:g}"),
        minor_formatter=NullFormatter(),
    )


def _range_of_times(trials: pd.DataFrame) -> Interval:
    seconds = trials.seconds.clip(lower=1e-6)
    return Interval(seconds.mean(), seconds.min(), seconds.max())
