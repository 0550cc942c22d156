"""The paper's Figure 2: a few training signals of each class."""

import numpy as np
from matplotlib.figure import Figure

from rescore.figures.style import BLUE, new_panels, wrapped

_MOST_CLASSES, _PER_CLASS, _MOST_COLUMNS_OF_IMAGES = 20, 5, 10
Examples = list[tuple[str, np.ndarray]]  # the name of each class, with some of its signals


def draw(
    signals: np.ndarray,
    classes: np.ndarray,
    names: list[str],
    image_shape: tuple[int, int] | None,
    by_columns: bool,
) -> Figure:
    """Draw signals of shape (signals, time, channels) as curves, or as images of ``image_shape``.

    ``by_columns`` says that a signal runs through its image column by column.
    """
    shown = np.unique(classes)[:_MOST_CLASSES]
    examples = [(names[k], signals[np.flatnonzero(classes == k)[:_PER_CLASS]]) for k in shown]
    if image_shape is None:
        return _draw_curves(examples)
    columns = min(len(shown), _MOST_COLUMNS_OF_IMAGES)
    figure, panels = new_panels(len(shown), 1.7, columns, margin=0)
    for axes, (name, own) in zip(panels, examples, strict=True):
        images = own.mean(axis=2).reshape(-1, *image_shape)
        images = images.transpose(0, 2, 1) if by_columns else images
        spaced = np.pad(images, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        axes.imshow(np.concatenate(spaced), cmap="gray_r", interpolation="nearest")
        axes.set(title=wrapped(name, 50 // columns, 2), anchor="N")
        axes.set_axis_off()
    return figure


def _draw_curves(examples: Examples) -> Figure:
    columns = min(len(examples), 3 if len(examples) > 4 else 2)
    figure, panels = new_panels(len(examples), 1.0, columns, 0.4, sharey=True)
    for axes, (name, own) in zip(panels, examples, strict=True):
        axes.plot(own[:, :, 0].T, color=BLUE, alpha=0.55, linewidth=0.7)
        axes.set_title(wrapped(name, 45 // columns, 2))
    figure.supxlabel("sample")
    figure.supylabel("first channel, after scaling")
    return figure
