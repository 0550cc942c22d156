"""Each reservoir and baseline at the setting that validation chose."""

from matplotlib.figure import Figure

from rescore.analysis.facts import IMPROVED, RAW, Facts
from rescore.analysis.series import Tables, reservoir_name
from rescore.figures.marks import BASELINE, forest
from rescore.figures.style import BLUE, GREEN, GREY, new_figure


def draw(tables: Tables, _: Facts) -> Figure:
    table = tables["standings"].assign(label=tables["standings"].reservoir.map(reservoir_name))
    colours = [{RAW: GREY, IMPROVED: GREEN}.get(name, BLUE) for name in table.reservoir]
    has_raw = table.lead.notna().any()
    figure = new_figure(0.7 + 0.28 * len(table))
    (panels,) = figure.subplots(1, 1 + has_raw, sharey=True, squeeze=False)
    forest(panels[0], table.assign(effect=table.accuracy), colours)
    panels[0].set_xlabel("test accuracy (%)")
    if has_raw:
        leads = table.assign(effect=table.lead, low=table.lead_low, high=table.lead_high)
        forest(panels[1], leads, colours)
        panels[1].axvline(0, zorder=1, **BASELINE)
        panels[1].set_xlabel("lead over the raw input (points), paired")
    return figure
