"""Read the files that a command is given, and say what was read."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rescore.data.labels import canonical
from rescore.model.settings import Settings
from rescore.reading.layout import Layout
from rescore.reading.schema import Schema
from rescore.support.errors import InputError

# The model and the readers are imported late, so that --help and init need not wait for them.
if TYPE_CHECKING:
    from rescore.model.model import Model
    from rescore.reading.sources.signals import Contents


def say(message: str) -> None:
    """Print a message to standard error, so that it stays apart from a command's results."""
    click.echo(message, err=True)


def for_traces(settings: Settings, layout: Layout) -> Settings:
    """Choose the reservoir "recorded" for a device's traces, unless the user named another."""
    if not layout.virtual_nodes or settings.reservoir != "auto":
        return settings
    say("The folded traces are taken as recorded states (--reservoir recorded).")
    return replace(settings, reservoir="recorded")


def read_training(file: Path, layout: Layout, part: str | None, settings: Settings) -> "Contents":
    """Read a training file, work out how it is laid out, and print what was read."""
    from rescore.reading.sources.signals import read

    expects_states = settings.reservoir == "recorded" and not layout.virtual_nodes
    if expects_states and not layout.axes:  # States often have more nodes than time steps.
        layout = layout.but(axes="time-channels")
    contents = _announced(file, read(file, layout), part or "train")
    if expects_states and contents.schema.rows == "signals" and contents.signals.channels == 1:
        say("It has two axes, so a row is taken as one node. If it holds several, set --channels.")
    return contents


def schema_of(model: "Model") -> Schema:
    """Return the file layout that a model was trained on, by which new files are read for it."""
    classes = canonical(model.classes).tolist()
    return Schema.from_description(
        model.description, length=model.steps, channels=model.channels, classes=classes
    )


def read_new(
    model: "Model", file: Path, layout: Layout, part: str, labelled: bool = True
) -> "Contents":
    """Read a file as the model's training data was read, except where ``layout`` says otherwise."""
    from rescore.reading.sources.signals import read

    contents = _announced(file, read(file, layout, schema_of(model), labelled), part)
    is_resampled = model.steps and model.settings.front_end != "spectrum"
    if is_resampled and contents.signals.steps != model.steps:
        say(f"The model was trained on length {model.steps}; other lengths are resampled.")
    return contents


def check_target(target: Path, what: str, *sources: Path) -> None:
    """Before any long work, refuse an output file that cannot be written or that is an input."""
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent} to save the {what} in.")
    for source in sources:
        if target.exists() and target.samefile(source):
            raise InputError(f"The {what} would overwrite {source}. Choose another name.")


def chosen_part(contents: "Contents", part: str) -> "Contents":
    """Make the "train" or the "test" part the ``signals`` of a file that holds both."""
    if contents.test is None:
        return contents
    notes = [*contents.notes, f"its {part} part"]
    if part == "test":
        return replace(contents, notes=notes, signals=contents.test, identifiers={})
    return replace(contents, notes=notes)


def _announced(file: Path, contents: "Contents", part: str) -> "Contents":
    contents = chosen_part(contents, part)
    say("; ".join([f"Read {file}: {contents.signals.describe()}", *contents.notes]))
    return contents
