"""The command line. Results go to stdout and messages to stderr."""

import functools
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click
import numpy as np
from tqdm import tqdm

from rescore.data.labels import canonical
from rescore.data.layout import Layout
from rescore.data.readers import Contents, Expected, read, required_labels
from rescore.data.signals import in_natural_order
from rescore.errors import InputError
from rescore.progress import tracker
from rescore.reservoirs.activations import LIPSCHITZ
from rescore.study.template import copy_template
from rescore.tables import write_csv

if TYPE_CHECKING:  # scikit-learn takes seconds to import, which --help and init can skip
    from rescore.estimator import ReservoirClassifier

_EXISTING = click.Path(exists=True, path_type=Path)
_PART = click.option(
    "--part", type=click.Choice(["train", "test"]), help="Which part, if FILE holds both."
)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> None:
        tracker.set(functools.partial(tqdm, delay=2, leave=False, mininterval=1, unit="part"))
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: _say(f"Warning: {message}")
                super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except (ValueError, OSError, MemoryError) as error:
            raise click.ClickException(str(error)) from None


def _layout_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, field in reversed(Layout.model_fields.items()):
        kind = get_args(field.annotation)[0]
        if get_origin(kind) is Literal:
            kind = click.Choice(get_args(kind), case_sensitive=False)
        flag = "--" + name.replace("_", "-")
        command = click.option(flag, type=kind, help=field.description)(command)
    return command


@click.group(cls=_Commands)
@click.version_option(package_name="rescore")
def main() -> None:
    """Classify signals with a reservoir."""


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a study folder, where `snakemake --cores 8` runs."""
    copy_template(folder)
    _say(f"Made {folder}. Edit its config.yaml if you like, and run `snakemake --cores 8` there.")


@main.command()
@click.argument("file", type=_EXISTING)
@click.option("-o", "--output", metavar="MODEL", required=True, type=click.Path(dir_okay=False))
@click.option("--image-shape", type=(int, int), metavar="HEIGHT WIDTH", help="For images.")
@click.option("--seed", "random_state", type=click.IntRange(0), help="Draws the reservoir.")
@click.option("--reservoir", type=click.Choice(["esn", "tdr", "recorded"]), help="The paper's.")
@click.option("--readout", type=click.Choice(["subspace", "ridge"]), help="The paper's.")
@click.option("--nodes", type=int, help="N of the paper's reservoir.")
@click.option("--alpha", type=float, help="Its input gain.")
@click.option("--radius", type=float, help="Its spectral radius or beta.")
@click.option("--activation", type=click.Choice(list(LIPSCHITZ)), help="Its activation.")
@click.option("--scale", type=click.Choice(["range", "standard", "none"]), help="Of its input.")
@click.option("--rank", type=int, help="R of the subspace readout.")
@click.option("--norm", type=click.Choice(["plain", "squared"]), help="Of the subspace readout.")
@click.option("--ridge-lambda", type=float, help="The penalty of the ridge readout.")
@_PART
@_layout_options
def fit(file: Path, output: str, part: str | None, **options: Any) -> None:
    """Train on the labelled signals in FILE, and save the model."""
    from rescore.estimator import ReservoirClassifier
    from rescore.model_file import save_model

    if not Path(output).parent.is_dir():
        raise InputError(f"There is no folder {Path(output).parent} to save the model in.")
    if Path(output).exists() and Path(output).samefile(file):
        raise InputError(f"The model would overwrite {file}. Choose another name.")
    layout = Layout(**{name: options.pop(name) for name in Layout.model_fields})
    contents = _read(file, layout, part or "train")
    signals = contents.signals
    settings = {name: value for name, value in options.items() if value is not None}
    classifier = ReservoirClassifier(**settings).fit(signals.values, required_labels(file, signals))
    save_model(output, replace(classifier._model, label=contents.layout.label))
    _say(f"Saved {output}.")


@main.command()
@click.argument("model", type=_EXISTING)
@click.argument("file", type=_EXISTING)
@_PART
@_layout_options
def predict(model: Path, file: Path, part: str | None, **layout: Any) -> None:
    """Print each signal's label, and its score's margin over the runner-up, as CSV."""
    classifier, contents = _open(model, file, Layout(**layout), part)
    scores = classifier._scores(list(contents.signals.values))
    names = contents.names or range(1, len(scores) + 1)
    labels = canonical(classifier.classes_)[scores.argmax(axis=1)]
    margins = np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0]
    rows = [
        {"signal": name, "label": label, "margin": f"{margin:.6g}"}
        for name, label, margin in zip(names, labels, margins, strict=True)
    ]
    write_csv(rows, sys.stdout)


@main.command()
@click.argument("model", type=_EXISTING)
@click.argument("file", type=_EXISTING)
@_PART
@_layout_options
def score(model: Path, file: Path, part: str | None, **layout: Any) -> None:
    """Print the accuracy on the labelled signals in FILE, per class and in all."""
    classifier, contents = _open(model, file, Layout(**layout), part)
    signals, known = contents.signals, canonical(classifier.classes_)
    labels = required_labels(file, signals)
    if unseen := sorted(set(labels) - set(known)):
        _say(f"Warning: the model has no class {', '.join(unseen[:10])}; these count as errors.")
    is_right = known[classifier._scores(list(signals.values)).argmax(axis=1)] == labels
    for label in in_natural_order(labels):
        hits = is_right[labels == label]
        click.echo(f"class {label}: {hits.mean():.4f} ({hits.sum()} of {len(hits)})")
    click.echo(f"accuracy {is_right.mean():.4f}")


def _open(
    model: Path, file: Path, layout: Layout, part: str | None
) -> tuple["ReservoirClassifier", Contents]:
    from rescore.estimator import ReservoirClassifier

    classifier = ReservoirClassifier.load(model)
    stored = classifier._model
    like = Expected(stored.steps, stored.channels, tuple(canonical(stored.classes)), stored.label)
    contents = _read(file, layout, part or "test", like)
    signals = contents.signals
    if signals.channels != like.channels:
        raise InputError(f"{file} has {signals.channels} channels; the model has {like.channels}.")
    if like.steps and any(len(signal) != like.steps for signal in signals.values):
        _say(f"Warning: the model was trained on length {like.steps}; other lengths are resampled.")
    return classifier, contents


def _read(file: Path, layout: Layout, part: str, like: Expected | None = None) -> Contents:
    contents = read(file, layout, like)
    signals, notes = contents.signals, list(contents.notes)
    if contents.test is not None:
        signals = contents.test if part == "test" else signals
        notes.append(f"its {part} part")
    _say("; ".join([f"Read {file}: {signals.describe()}", *notes]))
    return replace(contents, signals=signals)


def _say(message: str) -> None:
    click.echo(message, err=True)
