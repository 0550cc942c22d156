"""The improved recipe beside the paper's method."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import IMPROVED, Facts
from rescore.analysis.series import Tables, algorithms, headline, methods
from rescore.figures.marks import forest, method_looks
from rescore.figures.style import GREEN, GREY, new_figure


def draw(tables: Tables, facts: Facts) -> Figure:
    evidence = Evidence(tables)
    cells = headline(evidence.cells, facts.rank)
    looks = method_looks(methods(cells))
    lines = [(name, cells[cells.method == name], look["color"]) for name, look in looks.items()]
    if (raw := algorithms(headline(evidence.raw, facts.rank))[1].get("plain")) is not None:
        lines.append(("no reservoir", raw, GREY))
    recipe = evidence.rows[evidence.rows.reservoir == IMPROVED]
    lines.append((f"{tables['improved'].recipe.iloc[0]} recipe", recipe, GREEN))
    means = pd.DataFrame(
        {"label": name} | evidence.accuracy(rows)._asdict() for name, rows, _ in lines
    )

    figure = new_figure(0.7 + 0.36 * len(lines))
    axes = figure.subplots()
    forest(axes, means, [colour for _, _, colour in lines])
    for place, (_, rows, colour) in enumerate(lines):
        if len(each := 100 * rows.groupby("cell").accuracy.mean()) > 1:
            sns.scatterplot(x=each, y=place + 0.28, color=colour, marker="|", s=16, ax=axes)
    axes.set_xlabel("test accuracy (%); a tick is one cell")
    values = axes.secondary_yaxis("right")
    values.set_yticks(range(len(lines)), [f"mean {value:.1f}%" for value in means.effect])
    values.tick_params(length=0)
    return figure
