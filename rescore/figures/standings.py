"""The accuracy of each reservoir and baseline at the settings that validation chose."""

import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.facts import IMPROVED, RAW, Facts
from rescore.analysis.tables import Tables, reservoir_name
from rescore.figures.marks import FILLED, HOLLOW, forest, print_values
from rescore.figures.style import new_figure


def draw(tables: Tables, _: Facts) -> Figure:
    """Plot the test accuracy of each reservoir and baseline. Baselines have hollow markers."""
    table = tables["standings"]
    points = table.assign(effect=table.accuracy)
    return ranking(points, "test accuracy (%)", hollow=table.reservoir.isin([RAW, IMPROVED]))


def ranking(points: pd.DataFrame, quantity: str, hollow: pd.Series) -> Figure:
    """Return a forest plot of each ``reservoir``'s value and interval, with the value printed.

    ``points`` has the columns ``reservoir``, ``effect``, ``low`` and ``high``. ``quantity`` labels
    the axis, and ``hollow`` says which rows get a hollow marker.
    """
    figure = new_figure(0.55 + 0.24 * len(points))
    axes = figure.subplots()
    looks = [HOLLOW if is_hollow else FILLED for is_hollow in hollow]
    forest(axes, points.assign(label=points.reservoir.map(reservoir_name)), looks)
    print_values(axes, points.effect)
    axes.set_xlabel(f"{quantity}, with 95% interval")
    return figure
