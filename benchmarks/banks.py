"""The two banks of the signal recipe, and the variants that the benchmarks compare them with.

Each entry of ``BANKS`` takes the prepared training signals and a random generator. It returns a
function that turns (signals, time, channels) inputs into (signals, features) summaries.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from rescore.data.preparation import Prepared
from rescore.kernels.interface import TAPS
from rescore.model.parts import parts_of
from rescore.model.settings import Settings
from rescore.reservoirs.bank import RingBank
from rescore.reservoirs.legendre import LegendreBank, MemoryRings
from rescore.reservoirs.rings import RINGS, Rings, pick_examples
from rescore.support.settings import PartSettings

Summarise = Callable[[np.ndarray], np.ndarray]
Bank = Callable[[Prepared, np.random.Generator], Summarise]
MOVING_AVERAGE = 5  # samples


def registered(kind: type[RingBank | LegendreBank]) -> Bank:
    """Return a bank exactly as a model draws it."""
    return lambda signals, rng: kind.for_signals(PartSettings(), signals, rng).summaries


def rings_of(
    kind: type[Rings], count: int, edit: Callable[[Rings], Rings] = Rings.without_feedback
) -> Bank:
    """Return ``count`` rings of one kind, which ``edit`` changes before they are calibrated."""

    def draw(signals: Prepared, rng: np.random.Generator) -> Summarise:
        rings = edit(kind.drawn(count, signals.steps, signals.channels, rng))
        return rings.calibrated(pick_examples(signals, rng), rng).summaries

    return draw


def joined(*banks: Bank) -> Bank:
    """Return a bank whose features are those of several banks, side by side."""

    def draw(signals: Prepared, rng: np.random.Generator) -> Summarise:
        drawn = [bank(signals, rng) for bank in banks]
        return lambda inputs: np.hstack([summarise(inputs) for summarise in drawn])

    return draw


def smoothed(signals: np.ndarray, samples: int) -> np.ndarray:
    """Return the moving average over ``samples`` steps, with zeros outside the signals."""
    return uniform_filter1d(signals, samples, axis=1, mode="constant")


def taps_on_smoothed_input(signals: Prepared, rng: np.random.Generator) -> Summarise:
    """Draw the bank of taps behind one short moving average."""
    examples = smoothed(pick_examples(signals, rng), MOVING_AVERAGE)
    bank = RingBank.drawn(RINGS, signals.steps, signals.channels, rng).calibrated(examples, rng)
    return lambda inputs: bank.summaries(smoothed(inputs, MOVING_AVERAGE))


def smoothed_taps(signals: Prepared, rng: np.random.Generator) -> Summarise:
    """Draw rings like those that read memories, but that read taps on a moving average.

    Each ring's average is as long as the distance between its taps.
    """
    sizes = RINGS // 2, signals.steps, signals.channels
    memories = MemoryRings.drawn(*sizes, rng)
    delays = np.clip(np.round(2 * memories.leads / TAPS).astype(int), 1, signals.steps)
    lengths, which = np.unique(delays, return_inverse=True)

    def averages(inputs: np.ndarray) -> np.ndarray:
        return np.concatenate([smoothed(inputs, length) for length in lengths], axis=2)

    channels = which[:, None] * signals.channels + memories.channels
    taps = RingBank.drawn(*sizes, rng).without_feedback()
    taps = replace(taps, delays=delays, views=memories.views, channels=channels)
    taps = taps.calibrated(averages(pick_examples(signals, rng)), rng)
    return lambda inputs: taps.summaries(averages(inputs))


BANKS: dict[str, Bank] = {
    "bank": registered(RingBank),
    "legendre": registered(LegendreBank),
    "memories-only": rings_of(MemoryRings, RINGS),
    "smoothed-taps": joined(rings_of(RingBank, RINGS // 2), smoothed_taps),
    "smoothed-input": taps_on_smoothed_input,
}


def features_of(summarise: Summarise, signals: np.ndarray) -> np.ndarray:
    """Summarise a few signals at a time, which keeps the work within the CPU's cache."""
    size = Rings.signals_per_part
    return np.vstack([summarise(signals[at : at + size]) for at in range(0, len(signals), size)])


def predicted(readout: str, train: np.ndarray, classes: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit the recipe's readout of this name on features, and return the test signals' classes."""
    parts, rng = parts_of(Settings(reservoir="legendre", readout=readout)), np.random.default_rng(0)
    fitted = parts.readout_class.fit(train, classes, parts.readout_settings(), rng)
    return fitted.scores(test).argmax(axis=1)
