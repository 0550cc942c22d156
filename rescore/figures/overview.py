"""Several data sets side by side: each accuracy, and a critical-difference diagram of the ranks."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rescore.analysis.standings import UNDECIDED
from rescore.analysis.tables import Tables, reservoir_name
from rescore.figures.marks import grouped_forest, looks
from rescore.figures.style import GREY, add_legend, new_figure, notice, wrapped

_BAR_SPACING = 0.35  # as a share of the spacing of the names


def draw(tables: Tables, _: None) -> Figure:
    """Plot each reservoir's test accuracy, grouped by data set and in order of mean rank."""
    rows = tables["accuracy"].rename(columns={"accuracy": "effect", "dataset": "label"})
    shown = looks(tables["mean_ranks"].reservoir)
    figure = new_figure(0.6 + 0.08 * len(shown) + rows.label.nunique() * (0.1 + 0.08 * len(shown)))
    axes = figure.subplots()
    grouped_forest(axes, rows, "reservoir", shown)
    axes.set_xlabel("test accuracy (%), with 95% interval")
    key = {wrapped(reservoir_name(name), 18): look for name, look in shown.items()}
    add_legend(figure, key, 3 if max(map(len, key)) < 16 else 2)
    return figure


def draw_ranks(tables: Tables, _: None) -> Figure:
    """Plot the mean rank of each reservoir or baseline that ran on every data set, best at left."""
    ranks = tables["mean_ranks"].dropna(subset="mean_rank").set_index("reservoir").mean_rank
    if len(ranks) < 2:
        return notice("Fewer than two reservoirs ran on every data set.")
    ranks = ranks.sort_values(kind="stable")
    spans = undecided_spans(list(ranks.index), tables["pairs"])
    first_name = _BAR_SPACING * len(spans) + 0.8
    depth = first_name + math.ceil(len(ranks) / 2) - 0.5
    figure = new_figure(0.7 + 0.27 * depth)
    axes = figure.subplots()
    _draw_names(axes, ranks, first_name)
    for number, (first, last) in enumerate(spans, 1):
        ends = [ranks.iloc[first] - 0.04, ranks.iloc[last] + 0.04]
        axes.plot(ends, [_BAR_SPACING * number] * 2, color="black", linewidth=2.5, clip_on=False)
    axes.set(xlim=(1, len(ranks)), ylim=(depth, 0), yticks=[])
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.set_xlabel(f"mean rank on {tables['mean_ranks'].datasets.max()} data sets (1 is best)")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    if spans:
        figure.supxlabel("A bar joins entries that these data sets cannot tell apart.", size=7)
    return figure


def undecided_spans(names: list[str], pairs: pd.DataFrame) -> list[tuple[int, int]]:
    """Return the first and last index of each longest run of ``names`` without a firm pair."""
    decided = pairs[pairs.verdict != UNDECIDED]
    firm = {frozenset(pair) for pair in zip(decided["first"], decided.second, strict=True)}
    spans, reached = [], 0
    for first in range(len(names)):
        last = first
        while last + 1 < len(names) and not any(
            frozenset([name, names[last + 1]]) in firm for name in names[first : last + 1]
        ):
            last += 1
        if last > max(first, reached):
            spans.append((first, last))
            reached = last
    return spans


def _draw_names(axes: Axes, ranks: pd.Series, top: float) -> None:
    """Draw a line from each mean rank to its reservoir's name, with the better half at the left."""
    for index, (name, rank) in enumerate(ranks.items()):
        is_left = index < len(ranks) / 2
        height = top + (index if is_left else len(ranks) - 1 - index)
        edge = 1 if is_left else len(ranks)
        axes.plot([rank, rank, edge], [0, height, height], color=GREY, linewidth=0.7, clip_on=False)
        axes.annotate(
            wrapped(f"{reservoir_name(str(name))} ({rank:.2f})", 16, 2),
            (edge, height),
            xytext=(-3 if is_left else 3, 0),
            textcoords="offset points",
            ha="right" if is_left else "left",
            va="center",
            size=7,
        )
