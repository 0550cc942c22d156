"""A grid of small panels that follows whatever settings a study swept.

The horizontal axis of a reservoir's panels is its setting with the most values, and each
combination of its other settings gets a panel. Reservoirs that have a single cell share one panel.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rescore.analysis.tables import reservoir_name, setting_name, value_name
from rescore.figures.marks import curve
from rescore.figures.style import Look, new_panels, wrapped
from rescore.io.tables import Row
from rescore.statistics.intervals import Interval

_MOST_PANELS, _MOST_COLUMNS = 24, 4
LETTERS_ACROSS = 48  # about how many letters of a tick label fit across a whole figure


@dataclass(frozen=True)
class Panel:
    """The title and horizontal axis of one subplot, along which a reservoir's setting varies."""

    title: str
    axis: str  # the name of the setting on the horizontal axis
    values: dict[str, Any]  # that setting's value in each cell

    @property
    def is_numeric(self) -> bool:
        """Whether the axis is a scale of numbers, and not a row of names."""
        return all(type(value) in (int, float) for value in self.values.values())

    @property
    def places(self) -> dict[str, float]:
        """The horizontal position of each cell."""
        return self.values if self.is_numeric else {cell: i for i, cell in enumerate(self.values)}

    def label_axis(self, axes: Axes, letters: int = LETTERS_ACROSS) -> None:
        """Name and tick the horizontal axis, across which about ``letters`` characters fit."""
        axes.set_xlabel(wrapped(self.axis, letters), labelpad=1)
        if self.is_numeric:
            _tick_numbers(axes, np.sort(list(self.values.values())), letters)
        else:
            _tick_names(axes, [value_name(value) for value in self.values.values()], letters)


def swept_settings(settings: Iterable[Row]) -> list[str]:
    """Return the names whose values differ between dicts of settings, most varied first."""
    settings = list(settings)
    names = dict.fromkeys(name for own in settings for name in own)
    counts = {name: len({value_name(own.get(name)) for own in settings}) for name in names}
    swept = [name for name in names if counts[name] > 1]
    return sorted(swept, key=lambda name: (-counts[name], name != "alpha"))


def panels_of(table: pd.DataFrame) -> list[Panel]:
    """Lay out the subplots that show every cell in a table."""
    panels: list[Panel] = []
    single = {}
    for reservoir, cells in table.drop_duplicates("cell").groupby("reservoir", sort=False):
        if swept_settings(cells.settings):
            panels += _panels_of_sweep(reservoir_name(reservoir), cells)
        else:
            single[cells.cell.iloc[0]] = reservoir_name(reservoir)
    return [*panels, Panel("", "", single)] if single else panels


def _panels_of_sweep(name: str, cells: pd.DataFrame) -> Iterator[Panel]:
    axis, *others = swept_settings(cells.settings)
    by_title: dict[str, dict[str, Any]] = {}
    for cell, own in zip(cells.cell, cells.settings, strict=True):
        lines = [name, *(f"{setting_name(key)} = {value_name(own.get(key))}" for key in others)]
        by_title.setdefault("\n".join(lines), {})[cell] = own.get(axis)
    for title, values in by_title.items():
        yield Panel(title, setting_name(axis), values)


class Grid:
    """A figure of subplots that show a ``quantity`` against the settings found in ``table``."""

    def __init__(self, table: pd.DataFrame, quantity: str) -> None:
        every = panels_of(table)
        self.panels = every[:_MOST_PANELS]
        rows = math.ceil(len(self.panels) / _MOST_COLUMNS)
        columns = math.ceil(len(self.panels) / rows)
        self.figure, self.axes = new_panels(len(self.panels), 1.75, columns, sharey=True)
        letters = LETTERS_ACROSS // columns
        for panel, axes in zip(self.panels, self.axes, strict=True):
            panel.label_axis(axes, letters)
            lines = [wrapped(line, letters + 2, 2) for line in panel.title.split("\n")]
            axes.set_title("\n".join(lines), size=7, pad=2)
            axes.grid(axis="y")
        self.figure.supylabel(quantity)
        if len(every) > len(self.panels):
            self.figure.supxlabel(f"These are the first {_MOST_PANELS} of {len(every)} panels.")

    def plot(
        self,
        lines: dict[str, pd.DataFrame],
        looks: dict[str, Look],
        interval: Callable[[pd.DataFrame], Interval],
    ) -> None:
        """Draw each named table of results across the subplots, in its style from ``looks``.

        ``interval`` turns the rows of one cell into the value and the interval to plot.
        """
        for index, (name, rows) in enumerate(lines.items()):
            intervals = {cell: interval(own) for cell, own in rows.groupby("cell")}
            side_step = 0.7 * ((index + 0.5) / len(lines) - 0.5)
            for panel, axes in zip(self.panels, self.axes, strict=True):
                places = {cell: x for cell, x in panel.places.items() if cell in intervals}
                if places:
                    points = pd.DataFrame([intervals[cell] for cell in places])
                    points["x"] = list(places.values())
                    points["x"] += 0 if panel.is_numeric else side_step
                    curve(axes, points, looks[name], panel.is_numeric)


def _tick_names(axes: Axes, names: list[str], letters: int) -> None:
    fit = len(names) * (1 + max(map(len, names))) <= letters
    labels = names if fit else [wrapped(name, 20, 2) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=0 if fit else 90)
    axes.set_xlim(-0.5, len(names) - 0.5)


def _tick_numbers(axes: Axes, values: np.ndarray, letters: int) -> None:
    """Tick as many of the sorted values as have room, on a log scale if they span a wide range."""
    least = min(values[values > 0], default=np.inf)
    if values[0] >= 0 and values[-1] >= 15 * least:
        axes.set_xscale("symlog", linthresh=least)  # a log scale that also has a place for 0
    axes.margins(x=0.1)
    places = axes.xaxis.get_transform().transform(values)
    room = np.ptp(places) * (2 + max(len(f"{value:g}") for value in values)) / letters
    ticked = [0]
    for index in range(1, len(places)):
        if places[index] - places[ticked[-1]] >= min(room, np.ptp(places)):
            ticked.append(index)
    axes.set_xticks(values[ticked], [f"{value:g}" for value in values[ticked]])
    axes.set_xticks([], minor=True)
