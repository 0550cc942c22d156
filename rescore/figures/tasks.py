"""The figures of one sequence task, or of one series at several horizons."""

import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.tables import Tables
from rescore.figures.marks import choose_scale
from rescore.figures.standings import ranking
from rescore.figures.style import new_figure, wrapped
from rescore.sequences.tasks import NMSE, SYMBOL_ERROR_RATE, VALID_TIME

_QUANTITIES = {
    NMSE: "test NMSE",
    SYMBOL_ERROR_RATE: "symbol error rate",
    VALID_TIME: "valid Lyapunov times",
}


def draw_errors(tables: Tables, task: str) -> Figure:
    """Plot each contender's test score, in a panel for each metric. Baselines are hollow."""
    rows = _standings(tables)[lambda table: table.task == task]
    metrics = rows.groupby("metric", sort=False)
    figure = new_figure(0.15 + 0.5 * metrics.ngroups + 0.22 * len(rows))
    figure.suptitle(wrapped(task, 50), fontsize="medium")
    panels = figure.subplots(metrics.ngroups, squeeze=False)
    for axes, (metric, own) in zip(panels.flat, metrics, strict=True):
        own = own.sort_values("effect", ascending=metric != VALID_TIME)
        ranking(axes, own, own.role == "baseline", _QUANTITIES[metric], ".3g")
        choose_scale(axes, "x", own.effect)
    return figure


def _standings(tables: Tables) -> pd.DataFrame:
    table = tables["standings"]
    return table[table.role != "control"].assign(effect=lambda rows: rows.error)
