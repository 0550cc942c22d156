"""Figure 2: a few training signals of each class."""

import numpy as np
from matplotlib.figure import Figure

from rescore.data.pool import Split
from rescore.figures.style import BLUE, new_figure

_MOST_CLASSES, _PER_CLASS = 20, 5


def draw(split: Split, image_shape: tuple[int, int] | None, by_columns: bool) -> Figure:
    classes = np.unique(split.train_classes)[:_MOST_CLASSES]
    examples = {
        split.names[k][:20]: split.train[split.train_classes == k][:_PER_CLASS] for k in classes
    }
    if image_shape is None:
        return _draw_curves(examples)
    figure = new_figure(3.6)
    (panels,) = figure.subplots(1, len(classes), squeeze=False)
    for axes, (name, signals) in zip(panels, examples.items(), strict=True):
        images = signals.mean(axis=2).reshape(-1, *image_shape)
        images = images.transpose(0, 2, 1) if by_columns else images
        spaced = np.pad(images, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        axes.imshow(np.concatenate(spaced), cmap="gray_r", interpolation="nearest")
        axes.set(title=name, anchor="N")
        axes.set_axis_off()
    return figure


def _draw_curves(examples: dict[str, np.ndarray]) -> Figure:
    columns = min(len(examples), 5 if len(examples) > 8 else 4)
    rows = -(-len(examples) // columns)
    figure = new_figure(0.6 + 1.4 * rows)
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for axes, (name, signals) in zip(panels, examples.items(), strict=False):
        axes.plot(signals[:, :, 0].T, color=BLUE, alpha=0.55, linewidth=0.7)
        axes.set_title(name)
    for axes in panels[len(examples) :]:
        axes.set_axis_off()
    figure.supxlabel("sample", fontsize=8)
    figure.supylabel("first channel, as prepared", fontsize=8)
    return figure
