"""Figure 2: a few training signals of each class."""

import numpy as np
from matplotlib.figure import Figure

from rescore.figures.style import BLUE, new_figure, wrapped

_MOST_CLASSES, _PER_CLASS = 20, 5
Examples = list[tuple[str, np.ndarray]]


def draw(
    signals: np.ndarray,
    classes: np.ndarray,
    names: list[str],
    image_shape: tuple[int, int] | None,
    by_columns: bool,
) -> Figure:
    shown = np.unique(classes)[:_MOST_CLASSES]
    examples = [(names[k], signals[np.flatnonzero(classes == k)[:_PER_CLASS]]) for k in shown]
    if image_shape is None:
        return _draw_curves(examples)
    figure = new_figure(3.6)
    (panels,) = figure.subplots(1, len(shown), squeeze=False)
    for axes, (name, own) in zip(panels, examples, strict=True):
        images = own.mean(axis=2).reshape(-1, *image_shape)
        images = images.transpose(0, 2, 1) if by_columns else images
        spaced = np.pad(images, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        axes.imshow(np.concatenate(spaced), cmap="gray_r", interpolation="nearest")
        axes.set(title=wrapped(name, 100 // len(shown), 2), anchor="N")
        axes.set_axis_off()
    return figure


def _draw_curves(examples: Examples) -> Figure:
    columns = min(len(examples), 5 if len(examples) > 8 else 4)
    rows = -(-len(examples) // columns)
    figure = new_figure(0.6 + 1.4 * rows)
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for axes, (name, own) in zip(panels, examples, strict=False):
        axes.plot(own[:, :, 0].T, color=BLUE, alpha=0.55, linewidth=0.7)
        axes.set_title(wrapped(name, 20, 2))
    for axes in panels[len(examples) :]:
        axes.set_axis_off()
    figure.supxlabel("sample")
    figure.supylabel("first channel, as prepared")
    return figure
