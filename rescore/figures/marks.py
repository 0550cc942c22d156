"""Lines, points and heat maps, as the figures use them.

A table of points has the columns ``effect``, ``low`` and ``high``: a value and the ends of its
interval. If an end is missing or infinite, no interval is drawn, just as the summaries give none.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.image import AxesImage
from matplotlib.ticker import LogLocator, NullFormatter

from rescore.figures.style import BLUE, GREY, Look, wrapped

_SMALLEST_TEXT = 3.5  # in points

_NO_LINE: Look = {"linestyle": "none"}
FILLED: Look = {"color": BLUE, "marker": "o"}
HOLLOW: Look = {"color": GREY, "marker": "s", "markerfacecolor": "white"}
BASELINE: Look = {"color": GREY, "linestyle": "--", "marker": ""}


def looks(names: Iterable[str]) -> dict[str, Look]:
    """Return a colour and a marker for each name. Every second marker is hollow."""
    names = list(names)
    colours = sns.color_palette("dark", len(names))
    markers, faces = itertools.cycle("os^DvP<X>"), itertools.cycle([None, "white"])
    return {
        name: {"color": colour, "marker": marker, "markerfacecolor": face or colour}
        for name, colour, marker, face in zip(names, colours, markers, faces, strict=False)
    }


def curve(axes: Axes, table: pd.DataFrame, look: Look, is_joined: bool = True) -> None:
    """Plot a table's ``effect`` against its ``x``, with intervals from ``low`` to ``high``.

    The points form a line in a shaded band if ``is_joined``, and else each has an error bar.
    """
    table = table.sort_values("x")
    x, (effect, low, high) = table.x.to_numpy(dtype=float), _values(table)
    if is_joined and len(table) > 1:
        axes.fill_between(x, low, high, color=look["color"], alpha=0.15, linewidth=0)
        axes.plot(x, effect, **look)
    else:
        axes.vlines(x, low, high, color=look["color"])
        axes.plot(x, effect, **look | _NO_LINE)


def bars(axes: Axes, table: pd.DataFrame, heights: Iterable[float], look: Look) -> None:
    """Plot each row's ``effect`` at its height, with a horizontal bar from ``low`` to ``high``."""
    heights, (effect, low, high) = list(heights), _values(table)
    axes.hlines(heights, low, high, color=look["color"])
    axes.plot(effect, heights, zorder=3, **look | _NO_LINE)


def forest(axes: Axes, table: pd.DataFrame, row_looks: Sequence[Look]) -> None:
    """Draw a forest plot: each row's value and interval beside its ``label``, from the top down."""
    for height, look in enumerate(row_looks):
        bars(axes, table[height : height + 1], [height], look)
    _label_rows(axes, list(table.label))


def _label_rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), [wrapped(label, 26, 2) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def grouped_forest(axes: Axes, table: pd.DataFrame, by: str, shown: dict[str, Look]) -> None:
    """Draw a row for each ``label``, with a bar in it for each value of the column ``by``."""
    labels = list(table.label.unique())
    for index, (name, look) in enumerate(shown.items()):
        own = table[table[by] == name]
        offset = 0.8 * ((index + 0.5) / len(shown) - 0.5)
        bars(axes, own, own.label.map(labels.index) + offset, look)
    _label_rows(axes, labels)
    axes.set_yticks(np.arange(len(labels) - 1) + 0.5, minor=True)
    axes.tick_params(axis="y", which="minor", length=0)
    axes.grid(axis="y", which="minor")


def choose_scale(axes: Axes, along: Literal["x", "y"], values: pd.Series) -> None:
    """Give the "x" or "y" axis a log scale if the values span a wide range, or else start at 0."""
    if values.min() <= 0 or values.max() < 10 * values.min():
        axes.set(**{f"{along}lim": (-0.03 * values.max() or None, None)})
        axes.locator_params(along, nbins=5)
        return
    axes.set(**{f"{along}scale": "log"})
    is_narrow = along == "y" and values.max() < 300 * values.min()
    ticks = LogLocator(subs=(1, 2, 5)) if is_narrow else LogLocator(numticks=5)
    axis = axes.yaxis if along == "y" else axes.xaxis
    axis.set(major_locator=ticks, major_formatter="{x:g}", minor_formatter=NullFormatter())


def confusion_matrix(axes: Axes, counts: np.ndarray, text_size: float) -> AxesImage:
    """Shade each entry by its share of the true class, and write its count in it if that fits."""
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    if text_size >= _SMALLEST_TEXT:
        for row, column in np.argwhere(counts):
            look = {"color": "white" if shares[row, column] > 35 else "black", "size": text_size}
            axes.text(column, row, counts[row, column], look, ha="center", va="center_baseline")
            axes.texts[-1].set_in_layout(False)  # Measuring each number would be slow.
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    # The scale is steep, so that errors of one percent show beside the diagonal. Seaborn's heat map
    # is not used, because it renders the whole figure once for each panel.
    return axes.imshow(shares, cmap="Blues", norm=PowerNorm(0.4, 0, 100), aspect="auto")


def _values(table: pd.DataFrame) -> np.ndarray:
    values = table[["effect", "low", "high"]].to_numpy(dtype=float).T
    return np.where(np.isfinite(values).all(axis=0), values, values[0])
