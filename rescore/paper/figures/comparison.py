"""The test error of each classifier on the standard USPS split, beside the published errors."""

from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables
from rescore.figures.marks import FILLED, forest, print_values
from rescore.figures.style import RED, Look, add_legend, new_figure
from rescore.paper.comparison import SYSTEM_NAMES

_PUBLISHED: Look = {"color": RED, "marker": "D", "markerfacecolor": "none", "linestyle": "none"}


def draw(tables: Tables, _: Facts | None) -> Figure:
    """Plot each classifier's test error on USPS beside any published one, the lowest on top."""
    errors = tables["errors"].sort_values("test_error", ignore_index=True)
    ours = errors.rename(columns={"test_error": "effect", "test_low": "low", "test_high": "high"})
    figure = new_figure(0.8 + 0.23 * len(errors))
    axes = figure.subplots()
    forest(axes, ours.assign(label=errors.system.map(SYSTEM_NAMES)))
    axes.plot(errors.published_test_error.astype(float), errors.index, **_PUBLISHED)
    print_values(axes, ours.effect)
    axes.set_xlabel("test error (%)")
    axes.set_xlim(left=0)
    add_legend(figure, {"ours, with 95% interval": FILLED, "published": _PUBLISHED})
    return figure
