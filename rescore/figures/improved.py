"""The test error of rescore's tuned model (the recipe), the reservoirs and the raw input."""

from matplotlib.figure import Figure

from rescore.analysis.facts import IMPROVED, Facts
from rescore.analysis.tables import Tables
from rescore.figures.standings import ranking


def draw(tables: Tables, _: Facts) -> Figure:
    """Plot the test error of each reservoir and baseline, with the tuned recipe's marker filled."""
    table = tables["standings"]
    errors = table.assign(effect=100 - table.accuracy, low=100 - table.high, high=100 - table.low)
    figure = ranking(errors, "test error (%)", hollow=table.reservoir != IMPROVED)
    figure.axes[0].set_xlim(left=0)
    return figure
