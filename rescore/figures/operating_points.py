"""A physical reservoir's accuracy at each setting of its controls (its operating points)."""

import re

from matplotlib.figure import Figure

from rescore.analysis.facts import RAW, Facts
from rescore.analysis.tables import Tables
from rescore.figures.marks import BASELINE, FILLED, curve, handles
from rescore.figures.panels import Panel
from rescore.figures.style import GREY, add_legend, new_figure, notice

_QUANTITY = re.compile(r"(?P<number>-?\d+(\.\d+)?)[ _]?(?P<unit>\D*)")


def draw(tables: Tables, facts: Facts) -> Figure:
    """Plot a device's test accuracy at each recorded setting, with the raw input's as a line."""
    standings = tables["standings"].set_index("reservoir").rename(columns={"accuracy": "effect"})
    names = [name for name in standings.index if facts.kinds.get(name) == "recorded"]
    if not names:
        return notice("This study has no operating points.")
    panel = axis_of(sorted(names, key=list(facts.kinds).index))
    figure = new_figure(2.3)
    axes = figure.subplots()
    points = standings.loc[list(panel.places)].assign(x=list(panel.places.values()))
    curve(axes, points, FILLED, panel.is_numeric)
    panel.label_axis(axes)
    axes.set_ylabel("test accuracy (%)")
    key = {"device": FILLED}
    if RAW in standings.index:
        raw = standings.loc[RAW]
        axes.axhline(raw.effect, zorder=1, **BASELINE)
        for end in (raw.low, raw.high):
            axes.axhline(end, color=GREY, linestyle=":", linewidth=0.6, zorder=1)
        key[f"{RAW} (dotted: its interval)"] = BASELINE
    add_legend(figure, handles(key))
    return figure


def axis_of(names: list[str]) -> Panel:
    """Return the horizontal axis for a device's settings, from their names such as "12mA".

    It is a scale of numbers if all names are numbers in one unit, and else a row of names.

    >>> axis_of(["12mA", "9.5mA"])
    Panel(title='', axis='operating point (mA)', values={'12mA': 12.0, '9.5mA': 9.5})
    >>> axis_of(["cold", "warm"]).is_numeric
    False
    """
    found = [match for name in names if (match := _QUANTITY.fullmatch(name))]
    units = {match["unit"] for match in found}
    if len(found) < len(names) or len(units) > 1:
        return Panel("", "operating point", {name: name for name in names})
    unit = units.pop()
    values = {match[0]: float(match["number"]) for match in found}
    return Panel("", f"operating point ({unit})" if unit else "operating point", values)
