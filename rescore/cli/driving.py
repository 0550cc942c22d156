"""The command `drive`, which writes the input waveform to play into a time-delay device."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np

from rescore.cli.flags import EXISTING, NEW, setting_flag, with_layout
from rescore.cli.inputs import check_target, say
from rescore.data.preparation import Preparation, Prepared
from rescore.data.signals import Signals
from rescore.data.traces import Multiplexing
from rescore.io.tables import spreadsheet_safe
from rescore.model.drawing import draw_reservoir, generator
from rescore.model.parts import for_data, parts_of
from rescore.model.settings import SETTINGS, Settings
from rescore.reading.layout import Layout
from rescore.reservoirs.tdr import TimeDelayReservoir
from rescore.support.errors import InputError
from rescore.support.files import write_atomically

if TYPE_CHECKING:
    from rescore.reading.sources.signals import Contents

_RANDOM_MASKS = SETTINGS["mask"].allowed.choices


@click.command()
@click.argument("file", type=EXISTING)
@click.option(
    "-o", "--output", metavar="WAVEFORM", required=True, type=NEW, help="The CSV file to write."
)
@click.option(
    "--mask",
    default=SETTINGS["mask"].default,
    show_default=True,
    metavar=f"[{'|'.join(_RANDOM_MASKS)}|FILE]",
    help="A kind of random mask, or a CSV file with a row for each virtual node and a column for "
    "each channel.",
)
@click.option(
    "--scale-like",
    metavar="TRAINING_FILE",
    type=EXISTING,
    help="Scale and resample FILE like this file. Give it if FILE holds test or new signals.",
)
@setting_flag("nodes")
@setting_flag("alpha")
@setting_flag("random_state")
@setting_flag("trial")
@setting_flag("scale")
@setting_flag("front_end")
@setting_flag("sample_rate")
@with_layout
def drive(
    file: Path,
    output: Path,
    mask: str,
    scale_like: Path | None,
    part: str | None,
    layout: Layout,
    **flags: object,
) -> None:
    """Write the masked waveform of each signal in FILE, to play into a device.

    The waveform is the input of a time-delay reservoir with the same flags. Such a reservoir with N
    nodes has a mask of N - 1 entries, and each entry makes one virtual node of the device.
    --samples-per-node holds each value for so many samples, and --lead-in starts each waveform with
    so many zeros.
    """
    mask_file = None if mask in _RANDOM_MASKS else Path(mask)
    settings = _settings(mask, mask_file, layout.virtual_nodes, flags)
    check_target(output, "waveform", *filter(None, [file, scale_like, mask_file]))
    training, signals = _read(file, scale_like, layout, part)
    parts = parts_of(for_data(settings, training.description))
    preparation = Preparation.fit(training.signals.values, parts.preparation_settings())
    prepared = Prepared.of(preparation, signals.values)
    gains = _gains(settings, prepared.channels)
    timing = Multiplexing(len(gains), layout.samples_per_node or 1, layout.lead_in or 0)
    length = timing.length(prepared.steps)
    _write(output, signals, length, _waveforms(prepared, gains, timing))
    say(f"Saved {output}, with a row of {length} samples for each of the {len(signals)} signals.")
    say(
        f"Fold the recorded traces with: --virtual-nodes {timing.virtual_nodes} "
        f"--samples-per-node {timing.samples_per_node} --lead-in {timing.lead_in}\n"
        "Raise the last two if you record faster than you play, or start recording earlier."
    )


def _settings(
    mask: str, mask_file: Path | None, virtual_nodes: int | None, flags: dict[str, object]
) -> Settings:
    """Return the settings of the time-delay reservoir that the flags of `drive` describe."""
    from rescore.reading.sources.mask import read_mask

    given = {name: value for name, value in flags.items() if value is not None}
    given["mask"] = mask
    nodes = {"--nodes": given["nodes"]} if "nodes" in given else {}
    if virtual_nodes:
        nodes["--virtual-nodes"] = virtual_nodes + 1
    if mask_file:
        values = read_mask(mask_file)
        given["mask"], nodes[str(mask_file)] = values, len(values) + 1
    if nodes:
        given["nodes"] = _agreed_nodes(nodes)
    return Settings(reservoir="tdr", beta=0.0, **given)  # The device brings its own feedback.


def _agreed_nodes(nodes: dict[str, object]) -> object:
    """Return the reservoir size that the flags and the mask file imply, or raise if they differ."""
    if len(set(nodes.values())) > 1:
        counts = " and ".join(f"{source} means {count} nodes" for source, count in nodes.items())
        raise InputError(f"{counts}. A mask has one entry fewer than the reservoir has nodes.")
    return next(iter(nodes.values()))


def _read(
    file: Path, scale_like: Path | None, layout: Layout, part: str | None
) -> tuple["Contents", Signals]:
    """Read the training data, which sets the scaling, and the signals to turn into waveforms."""
    from rescore.reading.sources.signals import read

    # Here these options describe the waveform to write, and not the file to read.
    layout = layout.but(virtual_nodes=None, samples_per_node=None, lead_in=None)
    training = read(scale_like or file, layout)
    contents = training
    if scale_like:  # The schema holds all the other options, as far as FILE has their columns.
        contents = read(file, Layout(label_table=layout.label_table), training.schema)
    signals = contents.signals
    if contents.test is not None and part == "test":
        signals = contents.test
    say("; ".join([f"Read {file}: {signals.describe()}", *contents.notes]))
    if not scale_like and contents.test is None:
        say(f"For test or new signals, repeat these flags and add --scale-like {file}.")
    return training, signals


def _gains(settings: Settings, channels: int) -> np.ndarray:
    """Return the input mask times the input gain alpha, as a (virtual nodes, channels) array."""
    if isinstance(settings.mask, np.ndarray) and settings.mask.shape[1] != channels:
        raise InputError(
            f"Each channel needs its own column of the mask, but the mask has "
            f"{settings.mask.shape[1]} column(s) and the signals have {channels} channel(s)."
        )
    tdr = draw_reservoir(settings, channels, generator(settings))
    assert isinstance(tdr, TimeDelayReservoir)
    return tdr.alpha * tdr.mask.reshape(len(tdr.mask), -1)


def _waveforms(signals: Prepared, gains: np.ndarray, timing: Multiplexing) -> Iterator[np.ndarray]:
    """Yield the waveform of one signal after another, so that they are never all in memory."""
    for row in range(len(signals)):
        [signal] = np.asarray(signals[row : row + 1])
        yield timing.waveform(signal @ gains.T)


def _write(path: Path, signals: Signals, length: int, waveforms: Iterator[np.ndarray]) -> None:
    """Write a CSV row for each signal: its label and group if it has them, and its waveform."""
    annotations = {"label": signals.labels, "group": signals.groups}
    columns = {name: cells for name, cells in annotations.items() if cells is not None}
    with write_atomically(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*columns, *(f"t{sample}" for sample in range(length))])
        for row, waveform in enumerate(waveforms):
            cells = [spreadsheet_safe(str(column[row])) for column in columns.values()]
            writer.writerow(cells + [f"{value:.9g}" for value in (waveform + 0.0).tolist()])
        text.detach()  # This flushes the text, and leaves the file open for write_atomically.
