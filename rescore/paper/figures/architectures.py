"""The paper's Figure 1: diagrams of the echo state network and the time-delay reservoir."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch

from rescore.figures.style import BLUE, GREY, RED, new_figure

# A position in a diagram is a complex number, x + iy.
_INPUT, _OUTPUT, _RADIUS = -2.1 + 0j, 2.1 + 0j, 0.15
_RING = -np.exp(-2j * np.pi * np.arange(8) / 8)
_LINKS = [(0, 2), (1, 0), (2, 5), (3, 1), (4, 3), (5, 4), (6, 3), (7, 6), (5, 7), (0, 6), (2, 3)]


def draw() -> Figure:
    """Draw diagrams of an echo state network and, below it, a time-delay reservoir."""
    figure = new_figure(4.4)
    esn, tdr = figure.subplots(2)
    _draw_frame(esn, "Echo state network", [""] * len(_RING))
    for node in _RING:
        _arrow(esn, _INPUT, node, BLUE, alpha=0.35)
    for source, target in _LINKS:
        _arrow(esn, _RING[source], _RING[target], "black", bend=0.15)
    _label(esn, -1.55 + 0.75j, r"$W_\mathrm{in}$", BLUE)
    _label(esn, 1.35j, r"$W_\mathrm{res}$")

    _draw_frame(tdr, "Time-delay reservoir", ["0", "1", "2", "3", "…", "…", "…", "N−1"])
    _arrow(tdr, _INPUT, _RING[0], BLUE)
    for source, target in itertools.pairwise([*_RING, _RING[0]]):
        _arrow(tdr, source, target, "black", bend=-0.2)
    _label(tdr, -1.55 + 0.2j, r"$\alpha$, mask", BLUE)
    _label(tdr, -1.15 - 0.45j, r"$\beta$")
    return figure


def _draw_frame(axes: Axes, title: str, names: list[str]) -> None:
    """Draw what both diagrams share: the input, a ring of nodes with these names and the output."""
    axes.set(title=title, xlim=(-2.4, 2.4), ylim=(-1.3, 1.55), aspect="equal")
    axes.set_axis_off()
    for index, (node, name) in enumerate(zip(_RING, names, strict=True)):
        is_virtual = bool(name) and index > 0
        _node(axes, node, name, "white" if is_virtual else "#d9d9d9", size=5.5)
        _arrow(axes, node, _OUTPUT, RED, alpha=0.35)
    _node(axes, _INPUT, "$u$", "#dbe4ff")
    _node(axes, _OUTPUT, "$D$", "#ffe0dd")
    _label(axes, 1.6 + 0.75j, r"$W_\mathrm{out}$", RED)


def _node(axes: Axes, at: complex, name: str, fill: str, size: float = 8) -> None:
    axes.add_patch(Circle((at.real, at.imag), _RADIUS, fc=fill, ec=GREY, lw=0.7, zorder=3))
    _label(axes, at, name, size=size)


def _label(axes: Axes, at: complex, text: str, colour: str = "black", size: float = 8) -> None:
    axes.text(
        at.real, at.imag, text, color=colour, size=size, ha="center", va="center", parse_math=True
    )


def _arrow(
    axes: Axes, start: complex, end: complex, colour: str, alpha: float = 1, bend: float = 0
) -> None:
    arrow = FancyArrowPatch(
        (start.real, start.imag),
        (end.real, end.imag),
        arrowstyle="-|>",
        connectionstyle=f"arc3,rad={bend}",
        shrinkA=8,
        shrinkB=8,
        mutation_scale=6,
    )
    arrow.set(color=colour, alpha=alpha, linewidth=0.7)
    axes.add_patch(arrow)
