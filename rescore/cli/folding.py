"""The command `fold`, which turns the recording of a device's response into its states."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click
import numpy as np
from pydantic import BaseModel, PositiveInt, ValidationError

from rescore.cli.flags import EXISTING, NEW, with_layout
from rescore.cli.inputs import check_target, say
from rescore.data.alignment import MARGIN, Alignment
from rescore.data.traces import slot_means
from rescore.io.tables import spreadsheet_safe
from rescore.reading.layout import Layout
from rescore.support.errors import InputError
from rescore.support.files import write_atomically

if TYPE_CHECKING:
    from rescore.reading.recordings.series import Clock, TimeSeries


class Played(BaseModel):
    """What a waveform with markers holds. `drive` saves this beside the waveform."""

    virtual_nodes: PositiveInt
    samples_per_node: PositiveInt
    rest: int  # the slots of zeros before each signal
    signals: PositiveInt
    steps: PositiveInt
    inputs: list[float] | None = None  # a task's input, which is then the only signal
    annotations: dict[str, list[str]] = {}  # the signals' labels and groups

    @staticmethod
    def path(waveform: Path) -> Path:
        """Return the file that describes a waveform."""
        return waveform.with_name(f"{waveform.name}.json")

    @classmethod
    def beside(cls, waveform: Path) -> Self:
        """Read the description of a waveform."""
        try:
            return cls.model_validate_json(cls.path(waveform).read_bytes())
        except (FileNotFoundError, ValidationError):
            raise InputError(
                f"{cls.path(waveform)} is missing or damaged. `rescore drive` writes it beside the "
                "waveform, with --task or --markers."
            ) from None

    def values(self, waveform: Path) -> np.ndarray:
        """Return the value of each slot between the markers of the waveform's file."""
        from rescore.reading.sources.series import read_series

        samples = read_series(waveform, Layout(time_column="none", missing="none")).values[:, 0]
        slots = self.signals * (self.rest + self.steps * self.virtual_nodes) + 2 * MARGIN
        if len(samples) != slots * self.samples_per_node or np.isnan(samples).any():
            raise InputError(
                f"{waveform} is not the waveform that {self.path(waveform)} describes."
            )
        return samples[:: self.samples_per_node][MARGIN:-MARGIN]


@click.command()
@click.argument("file", type=EXISTING)
@click.option(
    "--played",
    "waveform",
    metavar="WAVEFORM",
    required=True,
    type=EXISTING,
    help="The file that `rescore drive` wrote with --task or --markers.",
)
@click.option(
    "-o", "--output", metavar="STATES", required=True, type=NEW, help="The CSV file to write."
)
@click.option(
    "--columns",
    metavar="NAME,...",
    help="The columns of FILE that hold the device's response, if several show the markers.",
)
@with_layout
def fold(
    file: Path, waveform: Path, output: Path, columns: str | None, layout: Layout, part: str | None
) -> None:
    """Turn an oscilloscope's recording in FILE into the states of a device.

    The markers at both ends of the waveform give the latency and the rate of the clock.
    """
    from rescore.reading.sources.series import read_series

    played = Played.beside(waveform)
    check_target(output, "states", file, waveform, Played.path(waveform))
    values = played.values(waveform)
    recording = read_series(file, layout, [x.strip() for x in (columns or "*").split(",")])
    say("; ".join([f"Read {file}: {len(recording.values)} samples", *recording.notes]))
    found = _aligned(recording, values, played.virtual_nodes)
    if not found:
        raise InputError(
            f"Cannot find both markers of {waveform} in {file}. Record the whole waveform in one "
            "piece, with at least one sample for each virtual node."
        )
    chosen = list(range(len(recording.names))) if columns else [_response(recording, found, values)]
    # With the timing of the column that answers first, no state sees the next step's input.
    timing = min((found[x] for x in chosen if x in found), key=lambda each: each.latency)
    names = [recording.names[column] for column in chosen]
    say(f"Folded {', '.join(map(repr, names))}.\n{_describe(timing, recording.clock)}")
    slots = np.column_stack([slot_means(recording.values[:, x], timing.edges) for x in chosen])
    signals = slots.reshape(played.signals, -1, len(chosen))[:, played.rest :]
    nodes = played.virtual_nodes * len(chosen)
    if played.inputs is None:
        write_signals(output, played.annotations, signals[0].size, map(np.ravel, signals))
        say(f"Saved {output}, with a row for each signal. Fit it with --virtual-nodes {nodes}.")
        return
    ends = [f"_{name}" for name in names] if len(names) > 1 else [""]
    header = [f"node{node + 1}{end}" for node in range(played.virtual_nodes) for end in ends]
    write_numbers(output, ["input", *header], np.c_[played.inputs, signals.reshape(-1, nodes)])
    say(f"Saved {output}, with the input and {nodes} node(s) for each of {played.steps} steps.")


def _aligned(recording: "TimeSeries", values: np.ndarray, nodes: int) -> dict[int, Alignment]:
    """Align each column that shows the markers. The first of them gives the others the rate."""
    found: dict[int, Alignment] = {}
    for column, samples in enumerate(recording.values.T):
        rate = next((each.rate for each in found.values()), None)
        if alignment := Alignment.find(samples, values, nodes, rate):
            found[column] = alignment
    return found


def _response(recording: "TimeSeries", found: dict[int, Alignment], values: np.ndarray) -> int:
    """Return the one column that shows the markers and is more than a copy of the waveform."""

    def is_copy(column: int) -> bool:
        slots = slot_means(recording.values[:, column], found[column].edges)
        known = ~np.isnan(slots)
        return abs(np.corrcoef(slots[known], values[known])[0, 1]) > 0.98

    responses = [column for column in found if not is_copy(column)] or list(found)
    if len(responses) > 1:
        names = " and ".join(repr(recording.names[column]) for column in responses)
        raise InputError(f"{names} show the markers. Name the device's response with --columns.")
    return responses[0]


def _describe(timing: Alignment, clock: "Clock") -> str:
    latency = f"{timing.latency:.1f} samples after the recording starts"
    rate = f"{timing.rate:.6f} samples per node"
    if clock.name != "step":
        latency += f", at the time {clock.text(clock.times[:1] + timing.latency * clock.step)[0]}"
    nominal = float(f"{timing.rate:.3g}")
    excess = timing.rate / nominal - 1
    drift = f"{excess * (len(timing.edges) - 1):+.1f} nodes in all against a rate of {nominal:g}"
    if timing.drift is None:
        wander = "The response does not show whether the clock was steady between the markers"
    elif timing.drift:
        wander = f"The clock also wandered by up to {timing.drift:.1f} nodes, which was followed"
    else:
        wander = "The clock was steady"
    return (
        f"Latency: {latency}.\nRate: {rate}.\nDrift: {1e6 * excess:+.0f} ppm, or {drift}. {wander}."
    )


def write_signals(
    path: Path, annotations: dict[str, list[str]], length: int, signals: Iterable[np.ndarray]
) -> None:
    """Write a CSV row for each signal: its label and group if it has them, and its samples."""
    header = [*annotations, *(f"t{sample}" for sample in range(length))]
    write_numbers(path, header, signals, list(annotations.values()))


def write_numbers(
    path: Path, header: list[str], rows: Iterable[np.ndarray], leading: Sequence[list[str]] = ()
) -> None:
    """Write rows of numbers as CSV, one by one, after their cells in the ``leading`` columns."""
    with write_atomically(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(header)
        for index, row in enumerate(rows):
            cells = [spreadsheet_safe(column[index]) for column in leading]
            writer.writerow(cells + [f"{value + 0.0:.9g}" for value in row.tolist()])
        text.detach()  # This flushes the text, and leaves the file open for write_atomically.
