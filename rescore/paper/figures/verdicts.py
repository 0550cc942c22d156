"""What we measure beside what was published: the paper's claims, and the RBF systems' errors."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables
from rescore.figures.marks import BASELINE, FILLED, forest
from rescore.figures.standings import ranking
from rescore.figures.style import BLUE, GREY, RED, Look, add_legend, new_figure, notice, wrapped
from rescore.paper.comparison import SYSTEM_NAMES

_LOOKS: dict[str, Look] = {
    "supported": {"color": BLUE, "marker": "o"},
    "contradicted": {"color": RED, "marker": "X", "markersize": 5},
    "mixed": {"color": "#c98a00", "marker": "D"},
    "inconclusive": {"color": GREY, "marker": "o", "markerfacecolor": "white"},
}
_PUBLISHED: Look = {"color": RED, "marker": "D", "markerfacecolor": "none", "linestyle": "none"}


def draw(tables: Tables, _: Facts) -> Figure:
    """Plot the measurement and 95% interval that test each of the paper's claims.

    Each kind of claim gets a panel, since the measurements differ in unit and in size.
    """
    claims = tables["verdicts"].query("is_general and not is_timed and effect.notna()")
    claims = claims[claims.verdict.isin(_LOOKS)]
    if claims.empty:
        return notice("None of the paper's statistical claims applies to this study.")
    kinds = claims.groupby("kind", sort=False)
    figure = new_figure(0.45 + 0.58 * len(kinds) + 0.21 * len(claims))
    panels = figure.subplots(len(kinds), height_ratios=kinds.size(), squeeze=False)
    for axes, (_kind, rows) in zip(panels.flat, kinds, strict=True):
        looks = [_LOOKS[verdict] for verdict in rows.verdict]
        forest(axes, rows, looks)
        axes.axvline(0, zorder=1, **BASELINE)
        axes.xaxis.set_major_locator(MaxNLocator(5))
        title = rows.title.iloc[0]
        axes.set_title(wrapped(title, 46), loc="right", size=7, weight="bold", pad=3)
        axes.set_xlabel(rows.unit.iloc[0], size=7, labelpad=1)
    figure.supxlabel("An effect to the right of zero favours the claim.", size=7)
    found = {verdict: look for verdict, look in _LOOKS.items() if verdict in set(claims.verdict)}
    add_legend(figure, found, 3)
    return figure


def draw_comparison(tables: Tables, _: None) -> Figure:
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
