"""Draw a study's figures by name. One job draws many, since the libraries are slow to import."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.tables import Tables
from rescore.figures import capacity, confusion, overview, settings, standings, tasks
from rescore.figures.samples import draw as draw_samples
from rescore.figures.style import notice, save_figure
from rescore.io.tables import Row
from rescore.paper.figures import architectures, bounds, grids, ranks, verdicts

# The function that draws each figure, and the table without which there is nothing to draw.
_FIGURES: dict[str, tuple[Callable[..., Figure], str]] = {
    "standings": (standings.draw, "standings"),
    "improved": (standings.draw_improved, "improved"),
    "operating_points": (standings.draw_operating_points, "standings"),
    "settings": (settings.draw, "accuracy"),
    "confusion": (confusion.draw, "confusion"),
    "capacity": (capacity.draw, "capacity"),
    "overview": (overview.draw, "mean_ranks"),
    "critical_difference": (overview.draw_ranks, "pairs"),
    "verdicts": (verdicts.draw, "verdicts"),
    "separation": (grids.draw_separation, "separation"),
    "accuracy": (grids.draw_accuracy, "accuracy"),
    "timing": (grids.draw_timing, "timing"),
    "ranks": (ranks.draw, "accuracy"),
    "bounds": (bounds.draw, "curves"),
    "comparison": (verdicts.draw_comparison, "errors"),
}
# A figure of the tasks has one of these names, followed by "_" and its task if it has one.
_TASK_FIGURES: dict[str, tuple[Callable[..., Figure], str]] = {
    "errors": (tasks.draw_errors, "standings"),
    "outputs": (tasks.draw_outputs, "predictions"),
    "points": (tasks.draw_points, "standings"),
    "horizons": (tasks.draw_horizons, "standings"),
    "noise": (tasks.draw_noise, "noise_errors"),
    "sizes": (tasks.draw_sizes, "size_errors"),
    "capacity": (capacity.draw_degrees, "capacity"),
    "memory": (capacity.draw_memory, "memory"),
}


def draw_figures(
    tables: Tables,
    facts: Facts | Row | None,
    paths: Iterable[str],
    samples: dict[str, Any] | None = None,
) -> None:
    """Draw a figure into each path, whose file name says which figure it is.

    ``samples`` holds the arguments for the figure "samples", which shows example training signals.
    """
    files = defaultdict(list)
    for path in paths:
        files[Path(path).stem].append(path)
    special: dict[str, Callable[[], Figure]] = {
        "architectures": architectures.draw,
        "samples": partial(draw_samples, **samples or {}),
    }
    for name, own in files.items():
        save_figure(special.get(name) or partial(_drawn, tables, facts, name), own)


def _drawn(tables: Tables, facts: Facts | Row | None, name: str) -> Figure:
    kind, _, task = name.partition("_")
    draw, table = _TASK_FIGURES[kind] if "tasks" in tables else _FIGURES[name]
    if table not in tables:
        return notice(f"This study has no {table.replace('_', ' ')} to show.")
    return draw(tables, task if "tasks" in tables else facts)
