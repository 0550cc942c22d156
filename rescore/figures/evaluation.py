"""The figure of `score` and `evaluate`: a confusion matrix, and each class's rates beside it."""

import textwrap

import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from rescore.analysis.measures import Measures
from rescore.figures.marks import confusion_matrix
from rescore.figures.style import new_figure
from rescore.io.tables import printable

_MOST_ANNOTATED = 25
_MOST_NAMED = 60
_LONGEST_NAME = 24


def draw(measures: Measures, split: str | None = None) -> Figure:
    """Draw a confusion matrix, with each class's precision, recall and F1 beside it.

    ``split`` is a sentence for the title on how the signals were split.
    """
    counts, size = measures.counts, len(measures.classes)
    names = [_shortened(printable(name)) for name in measures.classes]
    side, margin = np.clip(0.36 * size, 2.2, 8), 0.06 * max(map(len, names))
    figure = new_figure(side + margin + 1, side + margin + 2.8)
    matrix, rates = figure.subplots(1, 2, width_ratios=[side, 1.5])
    is_annotated = size <= _MOST_ANNOTATED
    image = confusion_matrix(matrix, counts, 7.5 if is_annotated else 0)
    figure.colorbar(image, label="share of the true class (%)", ticks=[0, 1, 5, 20, 50, 100])
    sns.heatmap(
        np.column_stack([measures.precision, measures.recall, measures.f1]),
        ax=rates,
        cmap="Greys",
        vmin=0,
        vmax=1,
        annot=is_annotated,
        fmt=".2f",
        cbar=not is_annotated,
        xticklabels=["precision", "recall", "F1"],
        yticklabels=False,
    )
    named = np.arange(0, size, -(-size // _MOST_NAMED))
    labels = [names[number] for number in named]
    is_tight = 0.07 * max(map(len, labels)) > side / len(labels)
    matrix.set_xticks(named, labels, rotation=90 if is_tight else 0)
    matrix.set_yticks(named, labels)
    matrix.set(xlabel="predicted class", ylabel="true class")
    rates.set_yticks(named + 0.5, labels if margin < 0.5 else [])
    rates.tick_params(labelrotation=0)
    scope = "on the training signals"
    if measures.interval:
        low, high = measures.interval
        scope = f"95% interval {low:.1%} to {high:.1%}, over {measures.units}"
    lines = [
        f"Accuracy {measures.accuracy:.1%} ({scope}); balanced {measures.balanced_accuracy:.1%}",
        *textwrap.wrap(printable(split or ""), 85, max_lines=2),
    ]
    figure.suptitle("\n".join(lines), fontsize=7.5)
    return figure


def _shortened(name: str) -> str:
    """Cut the middle out of a long name, since names often differ only at one end."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"
