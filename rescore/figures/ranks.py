"""The subspace readout's accuracy against the number of principal components."""

from collections.abc import Callable

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rescore.analysis.evidence import Evidence, hits
from rescore.analysis.facts import RAW, Facts
from rescore.analysis.intervals import Interval
from rescore.analysis.series import Tables, methods, reservoir_name
from rescore.figures.marks import BASELINE, curve, handles, looks
from rescore.figures.style import GREY, add_legend, new_figure, notice, wrapped


def draw(tables: Tables, facts: Facts) -> Figure:
    evidence = Evidence(tables)
    cells = evidence.cells.dropna(subset="rank")
    if cells.empty:
        return notice("No readout of this study has a rank.")
    shown, readouts = looks(cells.reservoir.unique()), methods(cells)
    has_raw = not evidence.raw.empty
    figure = new_figure(2.7 + 1.9 * has_raw)
    panels = figure.subplots(1 + has_raw, len(readouts), sharex="col", sharey="row", squeeze=False)
    for column, method in zip(panels.T, readouts, strict=True):
        # Squaring is no part of the paper's baseline.
        raw = evidence.raw[evidence.raw.method == method.replace("squared", "plain")]
        levels = {rank: hits(own) for rank, own in raw.groupby("rank")}

        def lead(rows: pd.DataFrame, levels: dict = levels) -> Interval:
            return evidence.trials.mean(hits(rows) - levels[rows["rank"].iloc[0]]).interval()

        for reservoir, rows in cells[cells.method == method].groupby("reservoir", sort=False):
            curve(column[0], _by_rank(rows, evidence.accuracy), shown[reservoir])
            if len(paired := rows[rows["rank"].isin(levels)]):
                curve(column[1], _by_rank(paired, lead), shown[reservoir])
        if levels:
            curve(column[0], _by_rank(raw, evidence.accuracy), BASELINE)
            column[1].axhline(0, zorder=1, **BASELINE)
        for axes in column:
            axes.axvline(facts.rank, color=GREY, linestyle=":", zorder=1)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
            axes.grid(axis="y")
        column[0].set_title(wrapped(method, 90 // len(readouts)))
    panels[0, 0].set_ylabel("test accuracy (%),\nmean of the cells")
    key = {wrapped(reservoir_name(name), 24): look for name, look in shown.items()}
    if has_raw:
        panels[1, 0].set_ylabel("lead over the\nraw input (points)")
        key[RAW] = BASELINE
    figure.supxlabel("principal components R")
    add_legend(figure, handles(key | {f"R = {facts.rank}": {"color": GREY, "linestyle": ":"}}), 6)
    return figure


def _by_rank(rows: pd.DataFrame, interval: Callable[[pd.DataFrame], Interval]) -> pd.DataFrame:
    return pd.DataFrame({"x": rank} | interval(own)._asdict() for rank, own in rows.groupby("rank"))
