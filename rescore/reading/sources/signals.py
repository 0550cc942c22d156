"""Read signals from a file or folder in any of the formats of docs/data-formats.md.

Reading has three stages:

1. A parser in ``rescore.reading.parsers`` turns a file's bytes into rows or arrays.
2. For training data, ``infer`` finds the role of each column, and the result is kept as a
   ``Schema``. For new data, ``match`` finds the schema's columns in the new file.
3. ``signal_rows``, ``sample_rows`` or ``arrays`` reads recordings by those roles, ``timing`` puts
   them in the order of time, and ``assembly`` makes signals of them. This stage is the same code
   for training data and for new data.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rescore.data.labels import by_value
from rescore.data.signals import Signals, in_natural_order
from rescore.data.traces import Multiplexing
from rescore.reading.column_names import listed
from rescore.reading.columns.roles import Roles
from rescore.reading.layout import Layout
from rescore.reading.parsed import note, noting
from rescore.reading.recordings import checks
from rescore.reading.recordings.assembly import assemble
from rescore.reading.recordings.pace import sampling_rate
from rescore.reading.recordings.recording import Recording
from rescore.reading.schema import Schema
from rescore.reading.sources.source import read_recordings
from rescore.support.errors import InputError

_TRACE_OPTIONS = ("virtual_nodes", "samples_per_node", "lead_in")
_NEEDS = {"step": "window", "samples_per_node": "virtual_nodes", "lead_in": "virtual_nodes"}


@dataclass(frozen=True)
class Contents:
    """The signals that were read from a file or folder, and how its layout was understood."""

    signals: Signals
    test: Signals | None  # If the file holds a test part as well.
    schema: Schema  # What a model keeps, to read new data in the same way.
    layout: Layout  # The options that were given, completed with those that were inferred.
    roles: Roles | None  # If the file, or the folder's first file, is a table.
    notes: list[str]  # Phrases that tell the user what was done.
    identifiers: dict[str, list[str]]  # Each signal's cell in each column of groups or IDs.

    @property
    def description(self) -> dict[str, object]:
        return self.schema.to_description()


def read(
    path: Path,
    layout: Layout = Layout(),  # noqa: B008
    schema: Schema | None = None,
    labelled: bool = True,
) -> Contents:
    """Read the signals of a file or folder, by the training ``schema`` if this is new data.

    Unless they are wanted ``labelled``, no window is left out for lacking a single label.
    """
    trained, labelled = schema or Schema(), labelled and layout.label != "none"
    options = _with_training_options(path, layout, trained)
    with noting() as notes:
        reading = read_recordings(path, options, _as_stored(trained, options), labelled)
        signals = _signals(path, reading.recordings, options, trained, labelled)
        test = _signals(path, reading.test, options, trained, labelled) if reading.test else None
        _measure(reading.schema, signals, options)
        if schema:
            checks.check_new(path, signals, schema, options)
        elif not options.virtual_nodes:
            checks.check_training(path, reading, signals, options)
    if test:
        checks.check_new(path, test, schema or reading.schema, options)
    found = reading.schema.layout
    resolved = found.but(format=options.format or found.format)
    if resolved.label_table:
        resolved = resolved.but(label=reading.schema.label_table_column)
    # A model does not keep what applies only to the training file.
    kept = found.but(format=layout.format, label_table=None, unit_factor=None)
    return Contents(
        signals,
        test,
        reading.schema.but(layout=kept.but(label=None) if kept.label == "none" else kept),
        resolved.but(label="none") if signals.labels is None else resolved,
        reading.roles,
        [text for text in notes if labelled or not text.startswith("labels from")],
        _identifiers(reading.recordings, signals),
    )


def required_labels(path: str | Path, signals: Signals) -> np.ndarray:
    """Return the labels of the signals that were read from ``path``, or ask where they are."""
    if signals.labels is None:
        raise InputError(
            f"{path} has no labels. If it has, say where with the option `label`, `label_table`, "
            "`one_hot` or `pattern`."
        )
    return signals.labels


def _with_training_options(path: Path, layout: Layout, trained: Schema) -> Layout:
    if not layout.window:
        layout = layout.filled_from(trained.layout, "window", "step")
    layout = layout.filled_from(trained.layout, "missing", *_TRACE_OPTIONS)
    options = dict(layout)
    for option, needed in _NEEDS.items():
        if options[option] is not None and not options[needed]:
            raise InputError(f"The option `{option}` needs the option `{needed}`.")
    return layout.but(format="folder") if path.is_dir() and not layout.format else layout


def _multiplexing(layout: Layout) -> Multiplexing | None:
    if not layout.virtual_nodes:
        return None
    return Multiplexing(layout.virtual_nodes, layout.samples_per_node or 1, layout.lead_in or 0)


def _as_stored(trained: Schema, layout: Layout) -> Schema:
    """A model sees a channel for each virtual node, but a file holds one long trace."""
    timing = _multiplexing(layout)
    if not (timing and trained.channels):
        return trained
    if layout.samples_per_node != trained.layout.samples_per_node:  # That allows for another rate.
        trained = trained.but(time_step=None)
    return trained.but(channels=1, length=trained.length and timing.length(trained.length))


def _signals(
    path: Path, recordings: list[Recording], layout: Layout, trained: Schema, labelled: bool
) -> Signals:
    if not labelled:
        recordings = [recording._replace(label=None, group=None) for recording in recordings]
    signals = assemble(path, recordings, layout)
    if timing := _multiplexing(layout):
        signals = replace(signals, values=timing.fold(signals.values, signals.names))
        note(f"folded each trace into the states of {timing.virtual_nodes} virtual nodes")
    if signals.labels is None or not trained.classes:
        return signals
    return replace(signals, labels=_spelt_as_in_training(signals.labels, trained))


def _spelt_as_in_training(labels: np.ndarray, trained: Schema) -> np.ndarray:
    """Let +1 be the class 1 and, for a model that was fitted to arrays, 007 the class 7."""

    def key(label: str) -> str:
        return re.sub(r"^\+(?=\d)", "", label) if trained.ranges else by_value(label)

    known = {key(name): name for name in trained.classes}
    names = {x: x if x in trained.classes else known.get(key(x), x) for x in set(labels)}
    return np.array([names[label] for label in labels], dtype=str)


def _measure(schema: Schema, signals: Signals, layout: Layout) -> None:
    schema.channels, schema.length = signals.channels, signals.steps
    schema.classes = [] if signals.labels is None else in_natural_order(signals.labels)
    schema.ranges = checks.measure_ranges(signals)
    if layout.virtual_nodes:  # The channels are now nodes, even if the trace came as sound.
        schema.channel_names, schema.is_sound = None, False
    if schema.channel_names:
        note(f"channels {listed(schema.channel_names)}")
    if schema.time_step:
        note(f"sampled at {sampling_rate(schema)}")


def _identifiers(recordings: list[Recording], signals: Signals) -> dict[str, list[str]]:
    owners = recordings if signals.spans is None else [recordings[i] for i in signals.spans[:, 0]]
    rows = [(owner.ids or {}) | ({"group": owner.group} if owner.group else {}) for owner in owners]
    return {column: [row.get(column, "") for row in rows] for column in rows[0]}
