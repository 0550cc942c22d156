"""The commands `fit` and `add-class`, which train a model and save it."""

from pathlib import Path

import click
import numpy as np

from rescore.cli.flags import EXISTING, NEW, own_class, with_layout, with_settings
from rescore.cli.inputs import check_target, for_traces, read_new, read_training, say
from rescore.data.labels import canonical
from rescore.data.signals import Signals, in_natural_order
from rescore.model.classes import warn_of_uneven
from rescore.model.parts import options_for
from rescore.model.settings import Settings
from rescore.reading.layout import Layout
from rescore.support.errors import InputError


@click.command()
@click.argument("file", type=EXISTING)
@click.option("-o", "--output", metavar="MODEL", required=True, type=NEW, help="The file to save.")
@with_settings
@with_layout
def fit(file: Path, output: Path, settings: Settings, part: str | None, layout: Layout) -> None:
    """Train on the labelled signals in FILE, and save the model."""
    from rescore.model.model import Model
    from rescore.model.storage.file import save_model
    from rescore.reading.sources.signals import required_labels

    check_target(output, "model", file)
    settings = for_traces(settings, layout)
    contents = read_training(file, layout, part, settings)
    signals = contents.signals
    labels = required_labels(file, signals)
    warn_of_uneven(labels, settings)
    groups, spans, description = signals.groups, signals.spans, contents.description
    model = Model.fit(settings, signals.values, labels, description, groups=groups, spans=spans)
    if len(options_for(settings)) > 1:
        flags = [f"--{setting} {name}" for setting, name in model.choice.items()]
        say(f"Held-out signals chose {' '.join(flags)}.")
    save_model(output, model)
    say(f"Saved {output}.")


@click.command("add-class")
@click.argument("model_file", metavar="MODEL", type=EXISTING)
@click.argument("file", type=EXISTING)
@click.option("--class", "name", help="The new class's label. By default, FILE gives it.")
@click.option("-o", "--output", type=NEW, help="Where to save the model. By default, over MODEL.")
@own_class
@with_layout
def add_class(
    model_file: Path,
    file: Path,
    name: str | None,
    output: Path | None,
    reservoir: str | None,
    part: str | None,
    layout: Layout,
) -> None:
    """Add the new class in FILE to a model that has a subspace readout."""
    from rescore.model.storage.file import load_model, save_model

    output = output or model_file
    check_target(output, "model", file)
    model = load_model(model_file, reservoir)
    signals = read_new(model, file, layout, part or "train").signals
    labels, known = _labels(file, signals, name), set(canonical(model.classes))
    new = [label for label in in_natural_order(labels) if label and label not in known]
    if not new:
        raise InputError(f"The model already has the class {', '.join(sorted(known & {*labels}))}.")
    if left_out := np.isin(labels, new, invert=True).sum():
        say(f"Left out the {left_out} signals of other classes.")
    for label in new:
        model = model.with_class(signals.at(np.flatnonzero(labels == label)).values, label)
    save_model(output, model)
    say(f"Added {', '.join(new)}. Saved {output}, which has {len(model.classes)} classes.")


def _labels(file: Path, signals: Signals, name: str | None) -> np.ndarray:
    """Return the file's labels, or ``name`` for the signals of that class and '' for the rest."""
    if name is None:
        if signals.labels is None:
            raise InputError(f"{file} has no labels. Name the new class with --class.")
        return signals.labels
    if not (name := str(canonical([name])[0])):
        raise InputError("The new class needs a name.")
    if signals.labels is None or len(set(signals.labels)) == 1:
        return np.full(len(signals), name)
    if name not in signals.labels:
        raise InputError(f"{file} holds several classes, and {name} is not among them.")
    return np.where(signals.labels == name, name, "")
