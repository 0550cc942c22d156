"""Panels that follow whatever was swept.

Along a reservoir's panels runs its setting with the most values, and each combination of its other
settings has a panel. Reservoirs of a single cell stand side by side in one panel.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rescore.analysis.intervals import Interval
from rescore.analysis.series import reservoir_name, setting_name, value_name
from rescore.figures.marks import Look, curve
from rescore.figures.style import WIDTH, new_figure, wrapped

_MOST_PANELS, _MOST_COLUMNS = 32, 8


@dataclass(frozen=True)
class Panel:
    title: str
    axis: str
    values: dict[str, object]  # along the axis, by cell

    @property
    def is_numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.values.values())

    @property
    def places(self) -> dict[str, object]:
        return self.values if self.is_numeric else {cell: i for i, cell in enumerate(self.values)}


def panels_of(table: pd.DataFrame) -> list[Panel]:
    panels, single = [], {}
    for reservoir, cells in table.drop_duplicates("cell").groupby("reservoir", sort=False):
        settings, name = (
            dict(zip(cells.cell, cells.settings, strict=True)),
            reservoir_name(reservoir),
        )
        if len(settings) == 1:
            single[cells.cell.iloc[0]] = name
            continue
        keys = dict.fromkeys(key for own in settings.values() for key in own)
        counts = {key: len({value_name(own.get(key)) for own in settings.values()}) for key in keys}
        axis = max(counts, key=lambda key: (counts[key], key == "alpha"))
        others = [key for key in keys if key != axis and counts[key] > 1]
        titled: dict[str, dict[str, object]] = {}
        for cell, own in settings.items():
            lines = [name, *(f"{setting_name(key)} = {value_name(own.get(key))}" for key in others)]
            titled.setdefault("\n".join(lines), {})[cell] = own.get(axis)
        panels += [Panel(title, setting_name(axis), values) for title, values in titled.items()]
    return [*panels, Panel("", "", dict(single))] if single else panels


class Grid:
    """A figure in which each panel has an axes for each quantity, one under the other."""

    def __init__(self, table: pd.DataFrame, quantities: list[str]) -> None:
        every = panels_of(table)
        self.panels = every[:_MOST_PANELS]
        bands = -(-len(self.panels) // _MOST_COLUMNS)
        columns, depth = -(-len(self.panels) // bands), len(quantities)
        self.figure: Figure = new_figure(0.5 + bands * (0.5 + 1.8 * depth))
        grid = self.figure.subplots(bands * depth, columns, squeeze=False)
        self.axes = [list(grid[row::depth].ravel()) for row in range(depth)]
        for row in self.axes:
            while len(row) > len(self.panels):
                row.pop().remove()
            for index, axes in enumerate(row):
                axes.sharey(row[0])
                axes.tick_params(labelleft=not index % columns)
        self.quantities, self.columns = quantities, columns
        if len(every) > len(self.panels):
            self.figure.supxlabel(f"The first {_MOST_PANELS} of {len(every)} panels.")

    def plot(
        self,
        row: int,
        series: dict[str, pd.DataFrame],
        looks: dict[str, Look],
        interval: Callable[[pd.DataFrame], Interval],
    ) -> None:
        """``interval`` is given the rows of one cell of one series."""
        for index, (name, rows) in enumerate(series.items()):
            intervals = {cell: interval(own) for cell, own in rows.groupby("cell")}
            for panel, axes in zip(self.panels, self.axes[row], strict=True):
                places = {cell: x for cell, x in panel.places.items() if cell in intervals}
                if places:
                    points = pd.DataFrame([intervals[cell] for cell in places])
                    dodge = 0 if panel.is_numeric else 0.7 * ((index + 0.5) / len(series) - 0.5)
                    points["x"] = np.array(list(places.values())) + dodge
                    curve(axes, points, looks[name], panel.is_numeric)

    def labelled(self) -> Figure:
        letters = int(13 * WIDTH / self.columns)
        for index, panel in enumerate(self.panels):
            column = [row[index] for row in self.axes]
            for quantity, axes in zip(self.quantities, column, strict=True):
                _mark_values(axes, panel, letters)
                axes.tick_params(labelbottom=axes is column[-1])
                axes.set_ylabel("" if index % self.columns else quantity)
                axes.grid(axis="y")
            lines = [wrapped(line, letters + 2, 2) for line in panel.title.split("\n")]
            column[0].set_title("\n".join(lines), size=7.5)
            column[-1].set_xlabel(wrapped(panel.axis, letters))
        return self.figure


def _mark_values(axes: Axes, panel: Panel, letters: int) -> None:
    """``letters`` is about how many fit across the panel."""
    if not panel.is_numeric:
        names = [value_name(value) for value in panel.values.values()]
        is_level = len(names) * (1 + max(map(len, names))) <= letters
        labels = names if is_level else [wrapped(name, 20, 2) for name in names]
        axes.set_xticks(range(len(names)), labels, rotation=0 if is_level else 90)
        axes.set_xlim(-0.5, len(names) - 0.5)
        return
    values = np.sort(list(panel.values.values()))
    is_wide = values[0] > 0 and values[-1] >= 15 * values[0]
    axes.set_xscale("log" if is_wide else "linear")
    axes.margins(x=0.1)
    # Tick the values themselves, as many as have room.
    places = np.log(values) if is_wide else values
    room = np.ptp(places) * (1.5 + max(len(f"{value:g}") for value in values)) / letters
    ticked = [0]
    for index, place in enumerate(places):
        if index and place - places[ticked[-1]] >= min(room, np.ptp(places)):
            ticked.append(index)
    axes.set_xticks(values[ticked], [f"{value:g}" for value in values[ticked]])
    axes.set_xticks([], minor=True)
