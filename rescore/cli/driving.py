"""The command `drive`, which writes the input waveform to play into a time-delay device."""

import math
from pathlib import Path

import click
import numpy as np

from rescore.cli.flags import EXISTING, NEW, setting_flag, with_layout
from rescore.cli.folding import Played
from rescore.cli.inputs import check_target, chosen_part, say
from rescore.data.alignment import with_markers
from rescore.data.leaks import find_related
from rescore.data.preparation import Preparation, Prepared
from rescore.io import archive
from rescore.io.tables import write_table
from rescore.model.drawing import draw_reservoir
from rescore.model.parts import for_data, parts_of
from rescore.model.settings import SETTINGS, Settings
from rescore.reading.layout import Layout
from rescore.reservoirs.tdr import TimeDelayReservoir
from rescore.sequences.played import PLAYED_TASKS, task_input
from rescore.support.errors import InputError

_RANDOM_MASKS = SETTINGS["mask"].allowed.choices


@click.command()
@click.argument("file", type=EXISTING, required=False)
@click.option(
    "-o", "--output", metavar="WAVEFORM", required=True, type=NEW, help="The CSV file to write."
)
@click.option(
    "--task", type=click.Choice(PLAYED_TASKS), help="Write this task's input, in place of a FILE."
)
@click.option("--steps", default=5000, show_default=True, help="The length of the task's input.")
@click.option(
    "--markers", is_flag=True, help="Write FILE's signals as one column, for `rescore fold`."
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
    file: Path | None,
    output: Path,
    task: str | None,
    steps: int,
    markers: bool,
    mask: str,
    scale_like: Path | None,
    part: str | None,
    layout: Layout,
    **flags: object,
) -> None:
    """Write the masked waveform of each signal in FILE, or of a task, to play into a device.

    The waveform is the input of a time-delay reservoir with the same flags. Such a reservoir with N
    nodes has a mask of N - 1 entries, and each entry makes one virtual node of the device.
    --samples-per-node holds each value for so many samples, and --lead-in starts each signal with
    so many zeros.
    """
    if bool(file) == bool(task):
        raise click.UsageError("Give either a FILE of signals, or --task.")
    held = layout.samples_per_node or 1
    if not isinstance(held, int):
        raise InputError("A waveform holds each value for a whole number of --samples-per-node.")
    mask_file = None if mask in _RANDOM_MASKS else Path(mask)
    settings = _settings(mask, mask_file, layout.virtual_nodes, flags)
    check_target(output, "waveform", *filter(None, [file, scale_like, mask_file]))
    inputs: Prepared | np.ndarray
    if file:
        inputs, annotations = _read(file, scale_like, layout, part, settings)
    else:
        inputs, annotations = task_input(str(task), steps, settings.random_state)[None, :, None], {}
    steps, channels = np.asarray(inputs[:1]).shape[1:]
    gains = _gains(settings, channels)
    if task and len(gains) == 1 and not mask_file:
        gains = np.array([[settings.alpha]])  # A device without virtual nodes gets the plain input.
    nodes, lead_in = len(gains), layout.lead_in or 0
    # Only one signal at a time is prepared, so that they need not all fit in memory.
    masked = ((np.asarray(inputs[i : i + 1]) @ gains.T).ravel() for i in range(len(inputs)))
    if task or markers:
        rest = steps * nodes if file and layout.lead_in is None else math.ceil(lead_in / held)
        signals = np.pad(list(masked), ((0, 0), (rest, 0)))
        played = Played(signals, rest, nodes, np.ravel(inputs) if task else None, annotations)
        write_table(output, ["waveform"], with_markers(signals.ravel()).repeat(held)[:, None])
        archive.save(f"{output}.npz", played=played)
        say(
            f"Saved {output} for {nodes} virtual node(s). Keep {output}.npz beside it, record the "
            f"whole response, and run:\nrescore fold RECORDING --played {output} -o states.csv"
        )
        return
    header = [f"t{sample}" for sample in range(lead_in + steps * nodes * held)]
    write_table(output, header, (np.pad(x.repeat(held), (lead_in, 0)) for x in masked), annotations)
    say(
        f"Saved {output}, with a row of {len(header)} samples for each signal.\nFold the recorded "
        f"traces with: --virtual-nodes {nodes} --samples-per-node {held} --lead-in {lead_in}\n"
        "Raise the last two if you record faster than you play, or start recording earlier."
    )


def _settings(
    mask: str, mask_file: Path | None, virtual_nodes: int | None, flags: dict[str, object]
) -> Settings:
    """Return the settings of the time-delay reservoir that the flags of `drive` describe."""
    from rescore.reading.sources.series import read_mask

    given = {name: value for name, value in flags.items() if value is not None}
    given["mask"] = mask
    nodes = {"--nodes": given["nodes"]} if "nodes" in given else {}
    if virtual_nodes:
        nodes["--virtual-nodes"] = virtual_nodes + 1
    if mask_file:
        values = read_mask(mask_file)
        given["mask"], nodes[str(mask_file)] = values, len(values) + 1
    if len(set(nodes.values())) > 1:
        counts = " and ".join(f"{source} means {count} nodes" for source, count in nodes.items())
        raise InputError(f"{counts}. A mask has one entry fewer than the reservoir has nodes.")
    if nodes:
        given["nodes"] = next(iter(nodes.values()))
    return Settings(reservoir="tdr", beta=0.0, **given)  # The device brings its own feedback.


def _read(
    file: Path, scale_like: Path | None, layout: Layout, part: str | None, settings: Settings
) -> tuple[Prepared, dict[str, list[str]]]:
    """Return the signals to play, scaled like the training data, and their labels and groups."""
    from rescore.reading.sources.signals import read

    # Here these options describe the waveform to write, and not the file to read.
    layout = layout.but(virtual_nodes=None, samples_per_node=None, lead_in=None)
    training = read(scale_like or file, layout)
    contents = training
    if scale_like:  # The schema holds all the other options, as far as FILE has their columns.
        contents = read(file, Layout(label_table=layout.label_table), training.schema)
    signals = chosen_part(contents, part or "train").signals
    say("; ".join([f"Read {file}: {signals.describe()}", *contents.notes]))
    if not scale_like and contents.test is None:
        say(f"For test or new signals, repeat these flags and add --scale-like {file}.")
    parts = parts_of(for_data(settings, training.description))
    preparation = Preparation.fit(training.signals.values, parts.preparation_settings())
    columns = {"label": signals.labels, "group": signals.groups}
    if signals.labels is not None and signals.groups is None:
        spans = find_related(signals.values, signals.labels, None, signals.spans).spans
        columns["group"] = None if spans is None else _overlapping(spans)
    annotations = {name: list(map(str, x)) for name, x in columns.items() if x is not None}
    return Prepared.of(preparation, signals.values), annotations


def _overlapping(spans: np.ndarray) -> np.ndarray | None:
    """Give overlapping windows one number, if there are any. Their traces would not show it."""
    order = np.lexsort((spans[:, 1], spans[:, 0]))
    recordings, starts, ends = spans[order].T
    is_apart = np.append(True, (np.diff(recordings) != 0) | (starts[1:] >= ends[:-1]))
    return None if is_apart.all() else np.cumsum(is_apart)[np.argsort(order)]


def _gains(settings: Settings, channels: int) -> np.ndarray:
    """Return the input mask times the input gain alpha, as a (virtual nodes, channels) array."""
    if isinstance(settings.mask, np.ndarray) and settings.mask.shape[1] != channels:
        raise InputError(
            f"Each channel needs its own column of the mask, but the mask has "
            f"{settings.mask.shape[1]} column(s) and the signals have {channels} channel(s)."
        )
    tdr = draw_reservoir(settings, channels)
    assert isinstance(tdr, TimeDelayReservoir)
    return tdr.alpha * tdr.mask.reshape(len(tdr.mask), -1)
