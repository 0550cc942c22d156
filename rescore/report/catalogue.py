"""Draw a study's figures by name. One job draws many, since the libraries are slow to import."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables
from rescore.figures import (
    accuracy,
    capacity,
    confusion,
    critical_difference,
    improved,
    operating_points,
    overview,
    settings,
    standings,
)
from rescore.figures.samples import draw as draw_samples
from rescore.figures.style import notice, save_figure
from rescore.paper.figures import (
    architectures,
    bounds,
    comparison,
    ranks,
    separation,
    timing,
    verdicts,
)

# The function that draws each figure, and the table without which there is nothing to draw.
_FIGURES: dict[str, tuple[Callable[..., Figure], str]] = {
    "standings": (standings.draw, "standings"),
    "verdicts": (verdicts.draw, "verdicts"),
    "operating_points": (operating_points.draw, "standings"),
    "settings": (settings.draw, "accuracy"),
    "timing": (timing.draw, "timing"),
    "accuracy": (accuracy.draw, "accuracy"),
    "ranks": (ranks.draw, "accuracy"),
    "confusion": (confusion.draw, "confusion"),
    "separation": (separation.draw, "separation"),
    "bounds": (bounds.draw, "curves"),
    "improved": (improved.draw, "improved"),
    "capacity": (capacity.draw, "capacity"),
    "comparison": (comparison.draw, "errors"),
    "overview": (overview.draw, "mean_ranks"),
    "critical_difference": (critical_difference.draw, "pairs"),
}


def draw_figures(
    tables: Tables, facts: Facts | None, paths: Iterable[str], samples: dict[str, Any] | None = None
) -> None:
    """Draw a figure into each path, whose file name says which figure it is.

    ``samples`` holds the arguments for the figure "samples", which shows example training signals.
    """
    files = defaultdict(list)
    for path in paths:
        files[Path(path).stem].append(path)
    drawings: dict[str, Callable[[], Figure]] = {
        "architectures": architectures.draw,
        "samples": partial(draw_samples, **samples or {}),
    }
    for name, (draw, table) in _FIGURES.items():
        missing = partial(notice, f"This study has no {table} to show.")
        drawings[name] = partial(draw, tables, facts) if table in tables else missing
    for name, own in files.items():
        save_figure(drawings[name], own)
