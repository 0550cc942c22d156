"""The sizes, colours and fonts that all figures share, and the function that saves a figure."""

import functools
import math
import textwrap
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.lines import Line2D
from matplotlib.text import Text

Look = dict[str, Any]  # the keyword arguments of a Matplotlib line, such as its marker

FONT = "DejaVu Sans"  # comes with Matplotlib
COLUMN = 3.4  # the width of one column of a journal, in inches
BLUE, CYAN, RED, DARK_RED, GREY = "#1f4fd8", "#00a8c0", "#e02b20", "#8b0f14", "#666666"
_SETTINGS: dict[Any, Any] = {
    "font.family": [FONT],
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "axes.axisbelow": True,
    "figure.labelsize": 7.5,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.7,
    "pdf.fonttype": 42,
    "savefig.dpi": 250,
    "text.parse_math": False,  # so that a class named $x$ is shown as typed
}


def new_figure(height: float, width: float = COLUMN) -> Figure:
    """Return an empty figure of this size in inches, which lays out its own panels."""
    return Figure(figsize=(width, height), layout="constrained")


def new_panels(
    count: int, height: float, columns: int = 1, margin: float = 0.6, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its panels, each ``height`` inches high and in rows of ``columns``."""
    rows = math.ceil(count / columns)
    figure = new_figure(margin + rows * height)
    panels = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def notice(text: str) -> Figure:
    """Return a figure that holds only a sentence, for a study that has nothing to draw."""
    figure = new_figure(0.6)
    figure.text(0.5, 0.5, wrapped(text, 55), ha="center", va="center")
    return figure


def wrapped(text: str, width: int, lines: int = 3) -> str:
    """Break a text into at most ``lines`` lines of ``width`` characters.

    A text that is too long loses its middle, since names tend to differ at their ends.
    """
    unbreakable = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"  # Keep "R = 15" on one line.
    parts = textwrap.wrap(text.replace(" = ", unbreakable), width)
    if len(parts) > lines:
        parts = [*parts[: lines - 1], "…" + text[1 - width :]]
    return "\n".join(parts).replace(unbreakable, " = ")


def add_legend(figure: Figure, shown: dict[str, Look], columns: int = 2) -> None:
    """Put a legend above the figure, with each label beside a mark in its look."""
    place: Any = "outside upper center"
    marks = [Line2D([], [], **look) for look in shown.values()]
    figure.legend(marks, shown, loc=place, ncols=columns, columnspacing=1.2)


def save_figure(draw: Callable[[], Figure], paths: Iterable[str]) -> None:
    """Call ``draw`` in rescore's style, and save its figure to each path.

    If the default font lacks a character of the figure's text, it is drawn again with more fonts.
    """
    paths = list(paths)
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = draw()
        fonts, missing = _fonts_for("".join(text.get_text() for text in figure.findobj(Text)))
        if fonts != [FONT]:
            matplotlib.rcParams["font.family"] = fonts
            figure = draw()
        for path in paths:
            figure.savefig(path)
            figure.set_layout_engine("none")  # Reuse the layout, which is slow to compute.
    if missing:
        warnings.warn(
            f"No installed font has the characters {missing[:20]}, so {Path(paths[0]).name} shows "
            "boxes for them. Install a font that has them, such as Noto Sans, and draw it again.",
            stacklevel=2,
        )


@functools.cache
def _fonts_for(text: str) -> tuple[list[str], str]:
    """Return the font families needed to show a text, and the characters that no font has."""
    families, missing = [FONT], _lacking(FT2Font(font_manager.findfont(FONT)), text)
    # Search the system, because Matplotlib's own list misses fonts installed after its first run.
    installed = font_manager.findSystemFonts() if missing else []
    for path in sorted(installed, key=lambda path: ("Sans" not in path, path)):
        with suppress(OSError, RuntimeError):  # a font that Matplotlib cannot draw with
            font = FT2Font(path)
            left = _lacking(font, missing)
            if font.scalable and left != missing:
                font_manager.fontManager.addfont(path)
                families, missing = [*families, font.family_name], left
    return families, missing


def _lacking(font: FT2Font, text: str) -> str:
    return "".join(c for c in dict.fromkeys(text) if c != "\n" and not font.get_char_index(ord(c)))
