"""The test error of each classifier on the standard USPS split, beside the published errors."""

from matplotlib.figure import Figure

from rescore.analysis.tables import Tables
from rescore.figures.marks import FILLED
from rescore.figures.standings import ranking
from rescore.figures.style import RED, Look, add_legend, new_figure
from rescore.paper.comparison import SYSTEM_NAMES

_PUBLISHED: Look = {"color": RED, "marker": "D", "markerfacecolor": "none", "linestyle": "none"}


def draw(tables: Tables, _: None) -> Figure:
    """Plot each classifier's test error on USPS beside any published one, the lowest on top."""
    errors = tables["errors"].sort_values("test_error", ignore_index=True)
    ours = errors.rename(columns={"test_error": "effect", "test_low": "low", "test_high": "high"})
    figure = new_figure(0.8 + 0.23 * len(errors))
    axes = figure.subplots()
    rows = ours.assign(reservoir=errors.system.map(SYSTEM_NAMES))
    ranking(axes, rows, [False] * len(rows), "test error (%)")
    axes.plot(errors.published_test_error.astype(float), errors.index, **_PUBLISHED)
    axes.set_xlim(left=0)
    add_legend(figure, {"ours": FILLED, "published": _PUBLISHED})
    return figure
