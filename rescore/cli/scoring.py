"""The commands `score` and `evaluate`, which measure how well signals are classified."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np

from rescore.analysis.measures import Measures
from rescore.cli.flags import EXISTING, NEW, own_class, with_layout, with_settings
from rescore.cli.inputs import check_target, for_traces, read_new, read_training, say
from rescore.cli.report import report_lines
from rescore.data.labels import canonical
from rescore.data.leaks import find_related, warn_of_copies
from rescore.data.splits import Fold, fold_rows, how_split
from rescore.model.classes import warn_of_uneven
from rescore.model.settings import Settings
from rescore.reading.layout import Layout
from rescore.support.errors import InputError

_LEAST_NEW = 0.1  # A smaller share may be training signals that go unrecognised, as flat ones do.
_FIGURE_SUFFIXES = (".png", ".pdf", ".svg")
_figure = click.option(
    "--figure",
    type=NEW,
    help=f"Draw the confusion matrix in this file ({', '.join(_FIGURE_SUFFIXES)}).",
)


@click.command()
@click.argument("model_file", metavar="MODEL", type=EXISTING)
@click.argument("file", type=EXISTING)
@_figure
@own_class
@with_layout
def score(
    model_file: Path,
    file: Path,
    figure: Path | None,
    reservoir: str | None,
    part: str | None,
    layout: Layout,
) -> None:
    """Measure the accuracy of MODEL on the labelled signals in FILE.

    The 95% interval says how well this one model would do on new signals like these, or on new
    groups (such as people) if the signals have groups. Signals that the model was trained on are
    left out. If nearly all are such, they are scored, but get no interval.
    """
    from rescore.model.storage.file import load_model
    from rescore.reading.sources.signals import required_labels

    check_figure(figure, file, model_file)
    model = load_model(model_file, reservoir)
    signals = read_new(model, file, layout, part or "test").signals
    labels, known = required_labels(file, signals), canonical(model.classes)
    if unseen := sorted(set(labels) - set(known)):
        say(f"Warning: the model has no class {', '.join(unseen[:10])}; these count as errors.")
    is_new = ~model.has_seen(signals.values)
    is_training_set = is_new.mean() < _LEAST_NEW
    if is_training_set:
        say("The model was trained on these signals. `rescore evaluate` tests on held-out ones.")
    elif not is_new.all():
        say(f"Left out {(~is_new).sum()} signals that copy or overlap the training signals.")
    rows = np.flatnonzero(is_new | is_training_set)
    signals, labels = signals.at(rows), labels[rows]
    predicted = known[model.scores(signals.values).argmax(axis=1)]
    related = find_related(signals.values, labels, signals.groups, signals.spans)
    measures = Measures.of(labels, predicted, *related)
    _report(replace(measures, interval=None) if is_training_set else measures, figure)


@click.command()
@click.argument("file", type=EXISTING)
@click.option(
    "--folds",
    type=click.IntRange(2),
    default=5,
    show_default=True,
    help="The number of parts into which the signals are split. Each part is tested once.",
)
@_figure
@with_settings
@with_layout
def evaluate(
    file: Path,
    folds: int,
    figure: Path | None,
    settings: Settings,
    part: str | None,
    layout: Layout,
) -> None:
    """Estimate the accuracy of a model by cross-validation on the labelled signals in FILE.

    The options are those of `rescore fit`. The 95% interval allows for the luck of the test signals
    and of the training signals. It does not cover the luck of the random reservoir, which is the
    same in every fold; run the command with another --seed to see that.
    """
    from rescore.model.model import Model
    from rescore.reading.sources.signals import required_labels

    check_figure(figure, file)
    settings = for_traces(settings, layout)
    contents = read_training(file, layout, part, settings)
    signals = contents.signals
    labels = required_labels(file, signals)
    related = find_related(signals.values, labels, signals.groups, signals.spans)
    warn_of_copies(related, labels)
    splits = fold_rows(labels, min(folds, len(labels)), settings.random_state, *related)
    _check_classes(labels, splits)
    warn_of_uneven(labels, settings)
    predicted, description = np.empty_like(labels), contents.description
    fit = partial(Model.fit, settings, description=description, calibrate=False)
    for fold, (train, test) in enumerate(splits, 1):
        own = signals.at(train)
        model = fit(own.values, labels[train], groups=own.groups, spans=own.spans)
        predicted[test] = model.classes[model.scores(signals.at(test).values).argmax(axis=1)]
        say(f"Fold {fold}: {(predicted[test] == labels[test]).sum()} of {len(test)} right.")
    split = f"Split into {len(splits)} folds {how_split(*related)}."
    _report(Measures.of(labels, predicted, *related, is_cross_validated=True), figure, split)


def _check_classes(labels: np.ndarray, splits: list[Fold]) -> None:
    """Refuse folds that cannot train a classifier, and warn of a class that a fold cannot learn."""
    unlearnt: set[str] = set()
    for train, test in splits:
        if len(learnt := set(labels[train])) < 2:
            raise InputError(
                f"A fold would train on the class {learnt.pop()} alone. Cross-validation needs two "
                "classes or more, each in several groups or recordings, or in several signals."
            )
        unlearnt |= set(labels[test]) - learnt
    if unlearnt:
        say(
            f"Warning: the fold that tests the class {', '.join(sorted(unlearnt)[:10])} has none "
            "of it left to train on; these count as errors."
        )


def check_figure(figure: Path | None, *sources: Path) -> None:
    """Refuse a figure file that cannot be written, before any time is spent."""
    if figure:
        if figure.suffix.lower() not in _FIGURE_SUFFIXES:
            raise InputError(f"The figure's name must end in one of {', '.join(_FIGURE_SUFFIXES)}.")
        check_target(figure, "figure", *sources)


def _report(measures: Measures, figure: Path | None, split: str | None = None) -> None:
    click.echo("\n".join(report_lines(measures, split)))
    if figure:
        from rescore.figures.evaluation import draw
        from rescore.figures.style import save_figure

        save_figure(lambda: draw(measures, split), [str(figure)])
        say(f"Saved {figure}.")
