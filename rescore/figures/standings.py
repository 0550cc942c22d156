"""The standings on a data set or a task: each contender's score with its interval."""

import re
from collections.abc import Iterable

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import IMPROVED, RAW, Facts
from rescore.analysis.tables import Tables, chosen, methods, reservoir_name
from rescore.figures.marks import BASELINE, FILLED, HOLLOW, curve, forest, grouped_forest
from rescore.figures.panels import Panel
from rescore.figures.style import GREY, add_legend, new_figure

_QUANTITY = re.compile(r"(?P<number>-?\d+(\.\d+)?)[ _]?(?P<unit>\D*)")
_CHOSEN = "the reservoir that validation chose"
_LOOKS = {
    _CHOSEN: FILLED,
    RAW: HOLLOW,
    "each cell": {"color": GREY, "marker": "|", "linestyle": ""},
}


def draw(tables: Tables, _: Facts) -> Figure:
    """Plot the test accuracy of each reservoir and baseline. Baselines have hollow markers."""
    rows = tables["standings"].rename(columns={"accuracy": "effect"})
    figure = new_figure(0.55 + 0.24 * len(rows))
    ranking(figure.subplots(), rows, rows.reservoir.isin([RAW, IMPROVED]), "test accuracy (%)")
    return figure


def draw_improved(tables: Tables, _: Facts) -> Figure:
    """Plot the test error of each reservoir and baseline, with the tuned recipe's marker filled."""
    table = tables["standings"]
    rows = table.assign(effect=100 - table.accuracy, low=100 - table.high, high=100 - table.low)
    figure = new_figure(0.55 + 0.24 * len(rows))
    ranking(figure.subplots(), rows, rows.reservoir != IMPROVED, "test error (%)")
    figure.axes[0].set_xlim(left=0)
    return figure


def draw_operating_points(tables: Tables, facts: Facts) -> Figure:
    """Plot a device's test accuracy at each operating point, beside that of any raw input."""
    rows = tables["standings"].set_index("reservoir").rename(columns={"accuracy": "effect"})
    names = [name for name, kind in facts.kinds.items() if kind == "recorded"]
    return along_operating_points(rows.loc[names], rows[rows.index == RAW], "test accuracy (%)")


def ranking(
    axes: Axes, rows: pd.DataFrame, is_hollow: Iterable[bool], quantity: str, form: str = ".2f"
) -> None:
    """Draw each ``reservoir``'s value and interval in a row of its own, and print the value."""
    looks = [HOLLOW if hollow else FILLED for hollow in is_hollow]
    forest(axes, rows.assign(label=rows.reservoir.map(reservoir_name)), looks)
    for height, value in enumerate(rows.effect):
        place = axes.get_yaxis_transform()
        axes.text(1.03, height, format(value, form), transform=place, va="center", size=7)
    axes.set_xlabel(f"{quantity}, with 95% interval")


def along_operating_points(points: pd.DataFrame, baseline: pd.DataFrame, quantity: str) -> Figure:
    """Plot values against the operating points that index them, with a baseline if there is one."""
    panel, figure = axis_of(list(points.index)), new_figure(2.3)
    axes, key = figure.subplots(), {"device": FILLED}
    curve(axes, points.assign(x=list(panel.places.values())), FILLED, panel.is_numeric)
    panel.label_axis(axes)
    axes.set_ylabel(quantity)
    for name, row in baseline.iterrows():
        axes.axhline(row.effect, zorder=1, **BASELINE)
        axes.axhspan(row.low, row.high, color=GREY, alpha=0.12, linewidth=0)
        key[str(name)] = BASELINE
    add_legend(figure, key)
    return figure


def axis_of(names: list[str]) -> Panel:
    """Return the horizontal axis for a device's settings, from their names such as "12mA".

    It is a scale of numbers if all names are numbers in one unit, and else a row of names.

    >>> axis_of(["12mA", "9.5mA"])
    Panel(title='', axis='operating point (mA)', values={'12mA': 12.0, '9.5mA': 9.5})
    """
    found = [match for name in names if (match := _QUANTITY.fullmatch(name))]
    units = {match["unit"] for match in found}
    if len(found) < len(names) or len(units) > 1:
        return Panel("", "operating point", {name: name for name in names})
    unit = units.pop()
    values = {match[0]: float(match["number"]) for match in found}
    return Panel("", f"operating point ({unit})" if unit else "operating point", values)


def draw_readouts(tables: Tables, facts: Facts) -> Figure:
    """Draw each readout's accuracy on the raw input and on the reservoir that validation chose."""
    evidence = Evidence(tables, facts.kinds)
    cells, raw = evidence.cells, evidence.rows[evidence.rows.reservoir == RAW]
    names = methods(cells)
    each = chosen(cells, "cell", "method").groupby(["method", "cell"]).accuracy.mean()
    points = [
        {"label": name, "kind": "each cell", "effect": 100 * accuracy}
        for name in names
        for accuracy in each[name]
    ]
    for kind, rows in {_CHOSEN: cells, RAW: raw}.items():
        picks = chosen(rows[rows.method.isin(names)].dropna(subset="validation"), "method")
        for name, own in picks.groupby("method"):
            points.append({"label": name, "kind": kind} | evidence.accuracy(own)._asdict())
    table = pd.DataFrame(points, columns=["label", "kind", "effect", "low", "high"])
    shown = {kind: look for kind, look in _LOOKS.items() if kind in set(table.kind)}
    figure = new_figure(1.0 + 0.3 * len(names))
    axes = figure.subplots()
    grouped_forest(axes, table, "kind", shown)
    axes.set_xlabel("test accuracy (%)")
    add_legend(figure, shown)
    return figure
