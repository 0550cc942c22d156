"""The accuracy of the subspace readout against its rank R, the number of principal components."""

import pandas as pd
from matplotlib.axes import Axes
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
            curve(column[0], _accuracies(evidence, own), shown[reservoir])
            if raw is not None:
                curve(column[1], _leads(evidence, own, raw), shown[reservoir])
        _finish_column(column, method, facts.rank)
    key = {wrapped(reservoir_name(name), 14): look for name, look in shown.items()}
    if raw is not None:
        _draw_raw(panels.tolist(), _accuracies(evidence, raw))
        key[RAW] = BASELINE
    panels[0, 0].set_ylabel("test accuracy (%),\nmean of the cells")
    figure.supxlabel("subspace rank R")
    add_legend(figure, key | {f"R = {facts.rank}": _HEADLINE}, 3)
    return figure


def _accuracies(evidence: Evidence, rows: pd.DataFrame) -> pd.DataFrame:
    return _points({rank: evidence.accuracy(own) for rank, own in rows.groupby("rank")})


def _leads(evidence: Evidence, rows: pd.DataFrame, raw: pd.DataFrame) -> pd.DataFrame:
    """Return a reservoir's accuracy minus the raw input's, at each subspace rank that both have."""
    shared = rows[rows["rank"].isin(raw["rank"])].groupby("rank")
    return _points(
        {rank: evidence.lead(own, raw[raw["rank"] == rank]).interval() for rank, own in shared}
    )


def _points(by_rank: dict[float, Interval]) -> pd.DataFrame:
    return pd.DataFrame(by_rank.values(), columns=Interval._fields).assign(x=list(by_rank))


def _draw_raw(panels: list[list[Axes]], accuracies: pd.DataFrame) -> None:
    for top, bottom in zip(*panels, strict=True):
        curve(top, accuracies, BASELINE)
        bottom.axhline(0, zorder=1, **BASELINE)
    panels[1][0].set_ylabel("lead over the\nraw input (points)")


def _finish_column(column: list[Axes], title: str, rank: int) -> None:
    column[0].set_title(wrapped(title, 24), size=7)
    for axes in column:
        axes.axvline(rank, zorder=1, **_HEADLINE)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        axes.grid(axis="y")
