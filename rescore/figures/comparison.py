"""Test errors on the standard split, with 95% intervals."""

from matplotlib.figure import Figure

from rescore.analysis.comparison import SYSTEM_NAMES
from rescore.analysis.series import Tables
from rescore.figures.style import BLUE, RED, add_legend, new_figure


def draw(tables: Tables) -> Figure:
    errors = tables["errors"].sort_values("test_error", ascending=False)
    places, ours = range(len(errors)), errors.test_error
    figure = new_figure(3.0)
    axes = figure.subplots()
    reach = [ours - errors.test_low, errors.test_high - ours]
    axes.errorbar(
        ours, places, xerr=reach, fmt="o", color=BLUE, capsize=2, label="ours, 95% interval"
    )
    axes.plot(
        errors.published_test_error, places, "D", color=RED, fillstyle="none", label="published"
    )
    for place, row in enumerate(errors.itertuples()):
        axes.text(row.test_high + 0.15, place, f"{row.test_error:.2f}", va="center", fontsize=7)
    axes.set_yticks(places, errors.system.map(SYSTEM_NAMES))
    axes.set(
        xlabel="test error (%) on the standard USPS split", xlim=(0, errors.test_high.max() + 1)
    )
    axes.grid(axis="x")
    add_legend(figure)
    return figure
