"""The accuracy of the subspace readout against its rank R, the number of principal components."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW, Facts
from rescore.analysis.tables import Tables, algorithms, methods, reservoir_name
from rescore.figures.marks import BASELINE, curve, looks
from rescore.figures.style import GREY, Look, add_legend, new_figure, notice, wrapped
from rescore.statistics.intervals import Interval

_MOST_READOUTS = 2
_HEADLINE: Look = {"color": GREY, "linestyle": ":"}


def draw(tables: Tables, facts: Facts) -> Figure:
    """Plot accuracy against subspace rank and, below it, the gain over using no reservoir.

    Each variant of the readout, such as the plain or the squared norm, gets a column.
    """
    evidence = Evidence(tables, facts.kinds)
    cells = evidence.cells.dropna(subset="rank")
    if cells.empty:
        return notice("No readout of this study has a rank.")
    shown = looks(cells.reservoir.unique())
    by_norm = algorithms(cells)[1]
    readouts = methods(pd.concat(by_norm.values()) if by_norm else cells)[:_MOST_READOUTS]
    # The paper's baseline is Algorithm 2 on the signal, whichever norm the reservoir uses.
    raw = algorithms(evidence.raw)[1].get("plain") if by_norm else None
    rows = 1 if raw is None else 2
    figure = new_figure(0.9 + 1.3 * rows)
    panels = figure.subplots(rows, len(readouts), sharex="col", sharey="row", squeeze=False)
    for column, method in zip(panels.T, readouts, strict=True):
        for reservoir, own in cells[cells.method == method].groupby("reservoir", sort=False):
            curve(column[0], _by_rank(own, evidence.accuracy), shown[reservoir])
            if raw is not None:
                shared = own[own["rank"].isin(raw["rank"])]
                curve(column[1], _by_rank(shared, partial(_lead, evidence, raw)), shown[reservoir])
        column[0].set_title(wrapped(method, 24), size=7)
    for axes in panels.flat:
        axes.axvline(facts.rank, zorder=1, **_HEADLINE)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        axes.grid(axis="y")
    key = {wrapped(reservoir_name(name), 14): look for name, look in shown.items()}
    if raw is not None:
        for top, bottom in panels.T:
            curve(top, _by_rank(raw, evidence.accuracy), BASELINE)
            bottom.axhline(0, zorder=1, **BASELINE)
        panels[1, 0].set_ylabel("lead over the\nraw input (points)")
        key[RAW] = BASELINE
    panels[0, 0].set_ylabel("test accuracy (%),\nmean of the cells")
    figure.supxlabel("subspace rank R")
    add_legend(figure, key | {f"R = {facts.rank}": _HEADLINE}, 3)
    return figure


def _by_rank(rows: pd.DataFrame, interval: Callable[[pd.DataFrame], Interval]) -> pd.DataFrame:
    points = [(rank, *interval(own)) for rank, own in rows.groupby("rank")]
    return pd.DataFrame(points, columns=["x", *Interval._fields])


def _lead(evidence: Evidence, raw: pd.DataFrame, rows: pd.DataFrame) -> Interval:
    return evidence.lead(rows, raw[raw["rank"].isin(rows["rank"])]).interval()
