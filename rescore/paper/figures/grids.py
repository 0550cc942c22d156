"""The paper's Figures 3 and 4: separation, accuracy and time against N and alpha."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW, Facts
from rescore.analysis.tables import Tables, algorithms, headline, methods
from rescore.figures.marks import BASELINE, choose_scale
from rescore.figures.panels import Grid
from rescore.figures.standings import draw_readouts
from rescore.figures.style import BLUE, CYAN, DARK_RED, RED, Look, add_legend
from rescore.statistics.intervals import Estimate, Interval, Noise, jackknife, scatter

# The paper's markers: a blue star and a cyan square for Algorithm 1, a red circle for Algorithm 2.
_STAR: Look = {"color": BLUE, "marker": (6, 2, 0), "markersize": 4}
_CIRCLE: Look = {"color": RED, "marker": "o", "markerfacecolor": "none", "markersize": 3}
_RIDGE = [_STAR, _CIRCLE | {"color": CYAN, "marker": "s"}]
_SUBSPACE = {
    "subspace, squared norm": _CIRCLE,
    "subspace, plain norm": {"color": DARK_RED, "marker": "o", "markersize": 2.5},
}
_SHORTEST = 1e-6  # seconds; a coarse clock reads zero for a short job


def draw_separation(tables: Tables, _: Facts) -> Figure:
    """Plot the largest separation ratio over time, of the states and of their norms."""
    key = ["cell", "trial", "classifier"]
    table = tables["separation"].merge(tables["separation_replicates"][[*key, "replicates"]])
    looks = {"states (Algorithm 1)": _STAR, "norms (Algorithm 2)": _CIRCLE}
    rows = [table[table.classifier == name] for name in ("ridge", "subspace")]
    grid = Grid(table, "largest separation ratio")
    grid.plot(dict(zip(looks, rows, strict=True)), looks, _separation)
    grid.axes[0].set_ylim(bottom=0)
    add_legend(grid.figure, looks)
    return grid.figure


def draw_accuracy(tables: Tables, facts: Facts) -> Figure:
    """Plot each readout's accuracy along the grids, if the study has only the paper's methods."""
    evidence = Evidence(tables, facts.kinds)
    cells = headline(evidence.cells, facts.rank)
    ridge = algorithms(cells)[0]
    papers = dict(zip(methods(ridge), _RIDGE, strict=False)) | _SUBSPACE
    if not (cells.reservoir.isin(["esn", "tdr"]) & cells.method.isin(papers)).all():
        return draw_readouts(tables, facts)
    looks = {method: papers[method] for method in methods(cells)}
    grid = Grid(cells, f"test accuracy (%), subspaces at R = {facts.rank}")
    grid.plot({name: cells[cells.method == name] for name in looks}, looks, evidence.accuracy)
    raw = algorithms(headline(evidence.raw, facts.rank))[1].get("plain")
    of_ridge = ridge.groupby(["cell", "method"]).accuracy.mean()
    # The line belongs to the subspace readout. Ridge above it would look like a gain from the
    # reservoir, when it may be a gain from the readout.
    if raw is not None and not (of_ridge > raw.accuracy.mean()).any():
        for axes in grid.axes:
            axes.axhline(100 * raw.accuracy.mean(), zorder=1, **BASELINE)
        looks[f"subspace on the {RAW}"] = BASELINE
    add_legend(grid.figure, looks)
    return grid.figure


def draw_timing(tables: Tables, _: Facts) -> Figure:
    """Plot the time that the ridge and subspace readouts take on the ESN and the TDR."""
    rows = tables["timing"][tables["timing"].reservoir.isin(["esn", "tdr"])]
    rows = rows.assign(seconds=rows.seconds.clip(lower=_SHORTEST))
    ridge, by_norm = algorithms(rows)
    subspace = pd.concat([rows[:0], *by_norm.values()])
    looks = {"ridge (Algorithm 1)": _STAR, "subspace (Algorithm 2)": _CIRCLE}
    grid = Grid(rows, "CPU time for the test signals (s)")
    grid.plot(dict(zip(looks, (ridge, subspace), strict=True)), looks, _range_of_times)
    choose_scale(grid.axes[0], "y", rows.seconds)
    add_legend(grid.figure, looks)
    return grid.figure


def _separation(trials: pd.DataFrame) -> Interval:
    signals = Noise(*np.mean([jackknife(own) for own in trials.replicates], axis=0))
    return Estimate(trials.separation.mean(), (signals, *scatter(trials.separation))).interval()


def _range_of_times(rows: pd.DataFrame) -> Interval:
    return Interval(rows.seconds.mean(), rows.seconds.min(), rows.seconds.max())
