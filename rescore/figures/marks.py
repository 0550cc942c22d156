"""Lines and points with intervals, drawn by seaborn.

A table here has the columns ``effect``, ``low`` and ``high``. Seaborn's own intervals would take
rows for independent samples, so it is given the three values, of which it draws the middle one
and the range.
"""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from rescore.figures.style import BLUE, CYAN, DARK_RED, GREY, RED, wrapped

Look = dict[str, Any]
# The paper's markers: a blue star and a cyan square for Algorithm 1, a red circle for Algorithm 2.
STAR: Look = {"color": BLUE, "marker": (6, 2, 0), "markersize": 4.5}
CIRCLE: Look = {"color": RED, "marker": "o", "markerfacecolor": "none"}
BASELINE: Look = {"color": GREY, "linestyle": "--", "marker": ""}
_RIDGE = [STAR, {"color": CYAN, "marker": "s", "markerfacecolor": "none"}]
_SUBSPACE = {
    "subspace, squared norm": CIRCLE,
    "subspace, plain norm": {"color": DARK_RED, "marker": "o"},
}
_OUR_INTERVAL: dict[str, Any] = {"estimator": "median", "errorbar": ("pi", 100)}


def looks(names: Iterable[str]) -> dict[str, Look]:
    """A colour and a marker for each."""
    names = list(names)
    colours = sns.color_palette("colorblind" if len(names) <= 8 else "husl", len(names))
    marks = zip(names, colours, itertools.cycle("osD^vP<X>"))
    return {name: {"color": colour, "marker": marker} for name, colour, marker in marks}


def method_looks(methods: list[str]) -> dict[str, Look]:
    ridge = [method for method in methods if method.startswith("ridge, ")]
    papers = dict(zip(ridge, _RIDGE, strict=False)) | _SUBSPACE
    return {m: papers[m] for m in methods} if set(methods) <= set(papers) else looks(methods)


def handles(shown: dict[str, Look]) -> dict[str, Line2D]:
    return {name: Line2D([], [], **look) for name, look in shown.items()}


def curve(axes: Axes, table: pd.DataFrame, look: Look, is_joined: bool = True) -> None:
    """Along the column ``x``: a line in a band, or points with bars."""
    style: dict[str, Any] = {"err_kws": {"linewidth": 0, "alpha": 0.15}}
    if not is_joined or len(table) == 1:
        style = {"err_style": "bars", "linestyle": "none"}
    style |= {"markeredgecolor": look["color"], "markeredgewidth": 0.7} | _OUR_INTERVAL
    sns.lineplot(_three_rows(table, "x"), x="x", y="value", ax=axes, **(look | style))
    axes.set(xlabel=None, ylabel=None)


def forest(axes: Axes, table: pd.DataFrame, colours: list[Any] | None = None) -> None:
    """A row for each ``label``, from the top down."""
    rows = _three_rows(table.assign(place=range(len(table))), "place")
    palette = colours or [BLUE] * len(table)
    sns.pointplot(
        rows,
        x="value",
        y="place",
        hue="place",
        palette=palette,
        orient="y",
        legend=False,
        markersize=3.5,
        linewidth=1,
        capsize=0.2,
        ax=axes,
        **_OUR_INTERVAL,
    )
    axes.set_yticks(range(len(table)), [wrapped(label, 48, 2) for label in table.label])
    axes.set(ylabel=None, ylim=(len(table) - 0.5, -0.5))
    axes.grid(axis="x")


def _three_rows(table: pd.DataFrame, key: str) -> pd.DataFrame:
    """A value with no interval gets no bar."""
    values = table[["effect", "low", "high"]].to_numpy(dtype=float)
    values = np.where(np.isfinite(values), values, values[:, :1])
    return pd.DataFrame({key: np.repeat(table[key].to_numpy(), 3), "value": values.ravel()})
