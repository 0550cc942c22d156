"""The look that all figures share."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

WIDTH = 7.2  # inches: two columns of a journal
BLUE, CYAN, RED, DARK_RED, GREY, GREEN = (
    "#1f4fd8", "#00a8c0", "#e02b20", "#8b0f14", "#666666", "#1a7f4b",
)  # fmt: skip
_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.7,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "text.parse_math": False,  # a class called $x$ is text
}
# The paper's markers: a blue star and a cyan square for Algorithm 1, a red circle for Algorithm 2.
STAR: dict[str, Any] = {"color": BLUE, "marker": (6, 2, 0), "markersize": 4.5}
CIRCLE: dict[str, Any] = {"color": RED, "marker": "o", "markerfacecolor": "none"}
_RIDGE_MARKS = [
    STAR,
    {"color": CYAN, "marker": "s", "markerfacecolor": "none"},
    {"color": "#7a4fd0", "marker": "^", "markerfacecolor": "none"},
    {"color": "#0b2a66", "marker": "x"},
]


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def marks(methods: Iterable[str]) -> dict[str, dict[str, Any]]:
    ridge = itertools.cycle(_RIDGE_MARKS)
    plain = {"color": DARK_RED, "marker": "o"}
    return {
        method: next(ridge) if "ridge" in method else plain if "plain" in method else CIRCLE
        for method in methods
    }


def add_legend(figure: Figure, columns: int = 5) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    place: Any = "outside upper center"
    figure.legend(
        entries.values(), entries, loc=place, ncols=columns, columnspacing=1.2, fontsize=7
    )


def save_figure(draw: Callable[[], Figure], paths: Iterable[str]) -> None:
    with matplotlib.rc_context(_SETTINGS):
        figure = draw()
        for path in paths:
            figure.savefig(path)
            figure.set_layout_engine("none")  # the layout is the slow part, and is done
