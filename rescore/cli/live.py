"""What ``rescore predict MODEL -`` does: classify standard input, window by window."""

import csv
import io
import sys
from collections.abc import Iterator
from typing import cast

import numpy as np

from rescore.cli.inputs import say, schema_of
from rescore.data.labels import canonical
from rescore.io.tables import printable, spreadsheet_safe
from rescore.model.live import USUAL_THRESHOLD, Decisions, LiveModel
from rescore.model.model import Model
from rescore.reading.layout import Layout
from rescore.reading.sources.live import Stretch, read_live
from rescore.support.errors import InputError

_INTERRUPTED = 130  # The exit status by which shells know Ctrl-C.


def predict_live(model: Model, layout: Layout, reject: float | None) -> None:
    """Classify the samples on standard input in windows, printing a CSV row as each is complete."""
    try:
        _predict(model, layout, reject)
    except KeyboardInterrupt:  # This is the usual way to end a stream.
        sys.exit(_INTERRUPTED)


def _predict(model: Model, layout: Layout, reject: float | None) -> None:
    schema = schema_of(model)
    if layout.virtual_nodes or schema.layout.virtual_nodes:
        raise InputError("Traces cannot be folded on standard input. Give them in a file.")
    if not layout.window:
        layout = layout.filled_from(schema.layout, "window", "step")
    if reject:  # Samples far from the training range are then rejected, and no reason to stop.
        layout = layout.but(unit_factor=layout.unit_factor or 1)
    live = LiveModel(model, layout.step, layout.window, cuts_padding=False)
    say(f"Reading standard input: windows of {live.window} samples, every {live.step}.")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    labels = np.array([spreadsheet_safe(label) for label in canonical(model.classes).tolist()])
    threshold = USUAL_THRESHOLD if reject is None else reject
    writer.writerow(live.push(np.empty((0, model.channels))).columns(labels, threshold))
    sys.stdout.flush()
    stream, windows = cast(io.BufferedIOBase, sys.stdin.buffer), 0
    for decisions in _decisions(live, read_live(stream, schema, layout, live.window, _report)):
        columns = decisions.columns(labels, threshold).values()
        for start, end, label, *confidence, is_unfamiliar in zip(*columns, strict=True):
            digits = ["" if np.isnan(value) else f"{value:.6g}" for value in confidence]
            label = "" if reject and is_unfamiliar else label
            writer.writerow([start, end, label, *digits, is_unfamiliar])
        sys.stdout.flush()
        windows += len(decisions.starts)
    if not windows:
        say(f"Warning: standard input ended before a window of {live.window} samples was complete.")


def _decisions(live: LiveModel, stretches: Iterator[Stretch]) -> Iterator[Decisions]:
    nothing = np.empty((0, live.model.channels))
    for samples, follows_break, ratio in stretches:
        if ratio != live.ratio:
            say(f"The stream runs at {ratio:g} times the training rate, and is brought to that.")
        if follows_break or ratio != live.ratio:
            yield live.push(nothing, is_last=True)
            live.restart(ratio)
        yield live.push(samples)
    yield live.push(nothing, is_last=True)


def _report(message: str) -> None:
    say(printable(message))
