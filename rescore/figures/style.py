"""The look that all figures share."""

import textwrap
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure, SubFigure
from matplotlib.text import Text

from rescore.figures.fonts import FONT, fonts_for

WIDTH = 7.2  # inches: two columns of a journal
BLUE, CYAN, RED, DARK_RED, GREY, GREEN = (
    "#1f4fd8", "#00a8c0", "#e02b20", "#8b0f14", "#666666", "#1a7f4b",
)  # fmt: skip
_SETTINGS: dict[Any, Any] = {
    "font.family": [FONT],
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "axes.axisbelow": True,
    "figure.labelsize": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.7,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "text.parse_math": False,  # a class called $x$ is text
}


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def notice(text: str) -> Figure:
    """In place of a figure that has nothing to show."""
    figure = new_figure(0.6)
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure


def wrapped(text: str, width: int, lines: int = 3) -> str:
    """Too long a text loses its middle, since names tend to differ at their ends."""
    parts = textwrap.wrap(text, width)
    return "\n".join(
        parts if len(parts) <= lines else [*parts[: lines - 1], "…" + text[1 - width :]]
    )


def add_legend(figure: Figure | SubFigure, entries: dict[str, Any], columns: int = 5) -> None:
    place: Any = "outside upper center"
    figure.legend(entries.values(), entries, loc=place, ncols=columns, columnspacing=1.2)


def save_figure(draw: Callable[[], Figure], paths: Iterable[str]) -> None:
    paths = list(paths)
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = draw()
        fonts, missing = fonts_for("".join(text.get_text() for text in figure.findobj(Text)))
        if fonts != [FONT]:
            matplotlib.rcParams["font.family"] = fonts
            figure = draw()
        for path in paths:
            figure.savefig(path)
            figure.set_layout_engine("none")  # the layout is the slow part, and is done
    if missing:
        warnings.warn(
            f"No installed font has the characters {missing[:20]}, so {Path(paths[0]).name} shows "
            "boxes for them. Install a font that has them, such as Noto Sans, and draw it again.",
            stacklevel=2,
        )
