"""Test errors on the standard split, with 95% intervals."""

import seaborn as sns
from matplotlib.figure import Figure

from rescore.analysis.comparison import SYSTEM_NAMES
from rescore.analysis.facts import Facts
from rescore.analysis.series import Tables
from rescore.figures.marks import forest, handles
from rescore.figures.style import BLUE, RED, add_legend, new_figure

_KEY = {
    "ours, 95% interval": {"color": BLUE, "marker": "o"},
    "published": {"color": RED, "marker": "D", "linestyle": "none"},
}


def draw(tables: Tables, _: Facts | None) -> Figure:
    errors = tables["errors"].sort_values("test_error", ignore_index=True)
    ours = errors.rename(columns={"test_error": "effect", "test_low": "low", "test_high": "high"})
    figure = new_figure(3.0)
    axes = figure.subplots()
    forest(axes, ours.assign(label=errors.system.map(SYSTEM_NAMES)))
    published = errors.published_test_error.astype(float)
    sns.scatterplot(x=published, y=errors.index, color=RED, marker="D", s=18, zorder=3, ax=axes)
    for place, row in enumerate(ours.itertuples()):
        axes.text(row.high + 0.15, place, f"{row.effect:.2f}", va="center", fontsize=7)
    axes.set(xlabel="test error (%) on the standard USPS split", xlim=(0, ours.high.max() + 1))
    axes.set_ylabel("")
    add_legend(figure, handles(_KEY))
    return figure
