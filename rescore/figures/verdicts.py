"""The effect and the interval behind each verdict."""

from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.series import Tables
from rescore.figures.marks import BASELINE, forest, handles
from rescore.figures.style import BLUE, GREY, RED, add_legend, new_figure, notice

_COLOURS = {"supported": BLUE, "contradicted": RED, "mixed": "#c98a00", "inconclusive": GREY}


def draw(tables: Tables, _: Facts) -> Figure:
    claims = tables.get("claims")
    if (
        claims is None
        or (claims := claims[claims.verdict != "calibrated"].dropna(subset="unit")).empty
    ):
        return notice("None of the paper's statistical claims applies to this study.")
    # Leads over the raw input are small beside the others, and get their own scale.
    families = claims.groupby([claims.unit, claims.claim.str.contains("raw input")], sort=False)
    figure = new_figure(0.3 + 0.45 * len(families) + 0.26 * len(claims))
    panels = figure.subplots(len(families), height_ratios=families.size() + 0.3, squeeze=False)
    for axes, ((unit, _is_raw), rows) in zip(panels.flat, families, strict=True):
        forest(axes, rows.assign(label=rows.claim), list(rows.verdict.map(_COLOURS)))
        axes.axvline(0, zorder=1, **BASELINE)
        axes.set_xlabel(f"effect in favour of the claim ({unit})")
    found = [verdict for verdict in _COLOURS if verdict in set(claims.verdict)]
    add_legend(figure, handles({name: {"color": _COLOURS[name], "marker": "o"} for name in found}))
    return figure
