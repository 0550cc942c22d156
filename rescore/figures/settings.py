"""Accuracy against the swept settings: a line for one setting, and a heat map for two.

Each point uses the readout that validation chose for it. If more than two settings were swept,
validation also chooses the remaining ones at each point of the heat map.
"""

from functools import partial
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables, chosen, reservoir_name, setting_name, value_name
from rescore.figures.marks import FILLED, HOLLOW, curve
from rescore.figures.panels import Panel, swept_settings
from rescore.figures.style import Look, add_legend, new_panels, notice, wrapped

_MOST_RESERVOIRS, _MOST_COLUMNS_WITH_NUMBERS = 6, 10
_CHOICE: Look = HOLLOW | {"color": "black", "markerfacecolor": "none", "markersize": 8, "ls": ""}


def draw(tables: Tables, facts: Facts) -> Figure:
    """Plot test accuracy against the settings that the study varied, in a panel per reservoir."""
    evidence = Evidence(tables, facts.kinds)
    by_reservoir = evidence.cells.groupby("reservoir", sort=False)
    sweeps = [rows for _, rows in by_reservoir if swept_settings(rows.settings)]
    if not sweeps:
        return notice("This study sweeps no setting.")
    shown = sweeps[:_MOST_RESERVOIRS]
    figure, panels = new_panels(len(shown), 1.65, margin=0.3)
    for axes, rows in zip(panels, shown, strict=True):
        swept, title = swept_settings(rows.settings), reservoir_name(rows.reservoir.iloc[0])
        if len(swept) == 1:
            _draw_line(axes, evidence, rows, swept[0])
        else:
            _draw_heat_map(axes, rows, *swept[:2])
            title += ": test accuracy (%)"
        if len(swept) > 2:
            title += f", with {', '.join(map(setting_name, swept[2:]))} chosen by validation"
        axes.set_title(wrapped(title, 48))
    when = " in one or more trials" if len(evidence.experiment.sizes) > 1 else ""
    add_legend(figure, {f"chosen by validation{when}": _CHOICE})
    if len(sweeps) > len(shown):
        figure.supxlabel(f"These are the first {len(shown)} of {len(sweeps)} reservoirs.")
    return figure


def _draw_line(axes: Axes, evidence: Evidence, rows: pd.DataFrame, setting: str) -> None:
    cells = dict(list(chosen(rows, "cell").groupby("cell", sort=False)))
    values = {cell: own.settings.iloc[0].get(setting) for cell, own in cells.items()}
    panel = Panel("", setting_name(setting), values)
    points = pd.DataFrame([evidence.accuracy(own) for own in cells.values()], index=list(cells))
    points["x"] = pd.Series(panel.places)
    curve(axes, points, FILLED, panel.is_numeric)
    picked = points.loc[chosen(rows).cell.unique()]
    axes.plot(picked.x, picked.effect, **_CHOICE)
    panel.label_axis(axes)
    axes.set_ylabel("test accuracy (%)")
    axes.grid(axis="y")


def _draw_heat_map(axes: Axes, rows: pd.DataFrame, across: str, down: str) -> None:
    x_values, y_values = ([own.get(name) for own in rows.settings] for name in (across, down))
    rows = rows.assign(x=list(map(value_name, x_values)), y=list(map(value_name, y_values)))
    percent = 100 * chosen(rows, "x", "y").pivot_table("accuracy", "y", "x")
    percent = percent.reindex(index=_in_order(y_values)[::-1], columns=_in_order(x_values))
    has_numbers = percent.shape[1] <= _MOST_COLUMNS_WITH_NUMBERS and len(percent) <= 8
    short = partial(wrapped, width=12, lines=2)
    sns.heatmap(
        percent.rename(index=short, columns=short),
        ax=axes,
        cmap=sns.light_palette("#6f9be0", as_cmap=True),
        annot=has_numbers,
        fmt=".1f",
        annot_kws={"size": 6.5, "color": "black"},
        cbar=not has_numbers,
    )
    for x, y in chosen(rows)[["x", "y"]].drop_duplicates().itertuples(index=False):
        corner = percent.columns.get_loc(x), percent.index.get_loc(y)
        box = Rectangle(corner, 1, 1, fill=False, linewidth=1.2, clip_on=False, zorder=3)
        box.set_path_effects([withStroke(linewidth=2.2, foreground="white")])
        axes.add_patch(box)
    axes.set(xlabel=wrapped(setting_name(across), 40), ylabel=wrapped(setting_name(down), 20))
    axes.tick_params(length=0)
    axes.tick_params(axis="y", labelrotation=0)


def _in_order(values: list[Any]) -> list[str]:
    """Return the names of the distinct values: numbers in rising order, others as they came."""
    if all(type(value) in (int, float) for value in values):
        values = sorted(values)
    return list(dict.fromkeys(map(value_name, values)))
