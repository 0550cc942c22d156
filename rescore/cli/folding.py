"""The command `fold`, which turns the recording of a device's response into its states."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np

from rescore.cli.flags import EXISTING, NEW, with_series_layout
from rescore.cli.inputs import check_target, say
from rescore.data.alignment import Alignment, align
from rescore.data.traces import slot_means
from rescore.io import archive
from rescore.io.tables import write_table
from rescore.reading.column_names import listed
from rescore.reading.layout import Layout
from rescore.support.errors import InputError

if TYPE_CHECKING:
    from rescore.reading.recordings.series import Clock


@dataclass(frozen=True)
class Played:
    """What lies between the markers of a waveform. `drive` saves this beside it."""

    signals: np.ndarray  # the value of each slot, as (signals, slots)
    rest: int  # the slots of zeros with which each signal starts
    nodes: int
    inputs: np.ndarray | None  # a task's input, which is then the only signal
    annotations: dict[str, list[str]]  # the signals' labels and groups


@click.command()
@click.argument("file", type=EXISTING)
@click.option(
    "--played", metavar="WAVEFORM", required=True, type=EXISTING, help="The file from `drive`."
)
@click.option(
    "-o", "--output", metavar="STATES", required=True, type=NEW, help="The CSV file to write."
)
@click.option(
    "--columns",
    metavar="NAME,...",
    help="The columns of FILE that hold the device's response, if several show the markers.",
)
@with_series_layout
def fold(file: Path, played: Path, output: Path, columns: str | None, layout: Layout) -> None:
    """Turn an oscilloscope's recording in FILE into the states of a device.

    The markers at both ends of the waveform give the latency and the rate of the clock.
    """
    from rescore.reading.sources.series import read_series

    if not (beside := Path(f"{played}.npz")).exists():
        raise InputError(
            f"{beside} is missing. `rescore drive` writes it with --task or --markers."
        )
    check_target(output, "states", file, played, beside)
    waveform = archive.load_one(beside, Played)
    recording = read_series(file, layout, [x.strip() for x in (columns or "*").split(",")])
    say("; ".join([f"Read {file}: {len(recording.values)} samples", *recording.notes]))
    given = recording.names
    labels = [f"{x} {i}" if given.count(x) > 1 else x for i, x in enumerate(given, 1)]
    traces = dict(zip(labels, recording.values.T, strict=True))
    values = waveform.signals.ravel()
    aligned = zip(labels, align(recording.values, values, waveform.nodes), strict=True)
    found = {name: alignment for name, alignment in aligned if alignment}
    if not found:
        raise InputError(
            f"Cannot find both markers of {played} in {file}. Record the whole waveform in one "
            "piece, with at least one sample for each virtual node."
        )
    responses = [x for x in found if not _is_copy(slot_means(traces[x], found[x].edges), values)]
    names = labels if columns or len(labels) == 1 else responses
    if len(names) != 1 and not columns:
        shown = f"{listed(names)} respond" if names else "Only a copy of the waveform shows markers"
        raise InputError(f"{shown}. Name the device's response with --columns.")
    # With the timing of the column that answers first, no state sees the next step's input.
    timing = min((found[x] for x in names if x in found), key=lambda each: each.latency)
    say(f"Folded {listed(names)}.\n{_describe(timing, recording.clock)}")
    slots = np.column_stack([slot_means(traces[name], timing.edges) for name in names])
    signals = slots.reshape(len(waveform.signals), -1, len(names))[:, waveform.rest :]
    nodes = waveform.nodes * len(names)
    if waveform.inputs is None:
        header = [f"t{slot}" for slot in range(signals[0].size)]
        write_table(output, header, map(np.ravel, signals), waveform.annotations)
        say(f"Saved {output}, with a row for each signal. Fit it with --virtual-nodes {nodes}.")
        return
    ends = [f"_{name}" for name in names] if len(names) > 1 else [""]
    header = [f"node{node + 1}{end}" for node in range(waveform.nodes) for end in ends]
    write_table(output, ["input", *header], np.c_[waveform.inputs, signals.reshape(-1, nodes)])
    say(f"Saved {output}, with the input and the state of each step.")


def _is_copy(slots: np.ndarray, played: np.ndarray) -> bool:
    known = ~np.isnan(slots)
    return abs(np.corrcoef(slots[known], played[known])[0, 1]) > 0.98


def _describe(timing: Alignment, clock: "Clock") -> str:
    latency = f"Latency: {timing.latency:.1f} samples after the recording starts"
    if clock.times.dtype.kind == "f":
        latency += f", at the time {clock.times[0] + timing.latency * clock.step:.7g}"
    excess = timing.rate / float(nominal := f"{timing.rate:.3g}") - 1
    wander = "The clock was steady."
    if timing.drift is None:
        wander = "The response does not show whether the clock was steady between the markers."
    elif timing.drift:
        wander = f"The clock also wandered by up to {timing.drift:.1f} nodes, which was followed."
    return (
        f"{latency}.\nRate: {timing.rate:.6f} samples per node.\nDrift: {1e6 * excess:+.0f} ppm "
        f"against {nominal}, or {excess * len(timing.edges):+.1f} nodes in all. {wander}"
    )
