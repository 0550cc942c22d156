"""The study's figures by name. One job draws many, since seaborn is slow to import."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from rescore.analysis.facts import Facts
from rescore.analysis.series import Tables
from rescore.figures import (
    accuracy,
    architectures,
    bounds,
    capacity,
    comparison,
    confusion,
    improved,
    overview,
    ranks,
    separation,
    standings,
    verdicts,
)
from rescore.figures.samples import draw as draw_samples
from rescore.figures.style import notice, save_figure

# Each with the table that it cannot do without.
_FIGURES: dict[str, tuple[Callable[..., Figure], str]] = {
    "standings": (standings.draw, "standings"),
    "verdicts": (verdicts.draw, "claims"),
    "accuracy": (accuracy.draw, "accuracy"),
    "ranks": (ranks.draw, "accuracy"),
    "confusion": (confusion.draw, "confusion"),
    "separation": (separation.draw, "separation"),
    "bounds": (bounds.draw, "curves"),
    "improved": (improved.draw, "improved"),
    "capacity": (capacity.draw, "capacity"),
    "comparison": (comparison.draw, "errors"),
    "overview": (overview.draw, "mean_ranks"),
}


def draw_figures(
    tables: Tables, facts: Facts | None, paths: Iterable[str], samples: dict[str, Any] | None = None
) -> None:
    """A path's stem names its figure. ``samples`` has the arguments of that figure."""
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
