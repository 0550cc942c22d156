"""The first step of a model: give all signals one length, no gaps and moderate values."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np

from rescore.data.signals import Batch, stacked
from rescore.data.spectrum import Spectrum
from rescore.support.errors import InputError
from rescore.support.settings import PartSettings, Shape, number, one_of, setting

Scaling = Literal["range", "standard", "none"]
Selection = slice | np.ndarray  # picks some signals, by their positions
# Readouts add up fourth powers, which must stay finite.
LARGEST_VALUE = 1e60
_VALUES_AT_ONCE = 2**20
_SIMILAR_SIZE = 20  # Channels that differ by more than this factor are taken to differ in unit.


@dataclass(frozen=True, kw_only=True)
class PreparationSettings(PartSettings):
    """How signals are prepared before they reach the reservoir."""

    scale: Scaling = setting(
        "range",
        one_of("range", "standard", "none"),
        "How each input channel is scaled: to the range 0 to 1, to mean 0 and standard deviation "
        "1, or not at all.",
    )
    front_end: str = setting(
        "auto",
        one_of("auto", "none", "spectrum"),
        "With spectrum, sound or vibration is turned into short-time spectra (mel cepstra) first; "
        "auto does so for sound files only.",
    )
    sample_rate: float | None = setting(
        None,
        number(above=0),
        "The sampling rate in hertz, which the spectrum needs; a sound file gives its own.",
    )
    resamples: bool = True  # false for images, whose pixels cannot be stretched as time can
    removes_unit: bool = False  # divide unscaled signals by their size

    def without_effect(self) -> set[str]:
        return set() if self.front_end == "spectrum" else {"sample_rate"}


@dataclass(frozen=True)
class Preparation:
    """The fitted preprocessing that gives all signals one length, no gaps and a common scale.

    It fills gaps, turns sound into spectra if it has a ``front_end``, resamples to ``steps``
    samples and scales each channel.

    A scaled value is ``(value - offset) / spread``. Where a signal has no value at all in some
    channel, that channel takes its value from ``fill``, which is the training mean.
    """

    steps: int
    offset: Annotated[np.ndarray, Shape("channels")]
    spread: Annotated[np.ndarray, Shape("channels", above=0)]
    fill: Annotated[np.ndarray, Shape("channels")]
    front_end: Spectrum | None = None
    resamples: bool = True

    def __post_init__(self) -> None:
        if self.front_end and len(self.offset) != self.inputs * self.front_end.cosines.shape[1]:
            raise ValueError("the front end gives other channels than are scaled")

    @classmethod
    def fit(cls, signals: Batch, settings: PreparationSettings) -> Self:
        """Learn the median length and each channel's scaling from the training signals."""
        front_end = None
        if settings.front_end == "spectrum":
            front_end = Spectrum.fit(list(map(without_gaps, signals)), settings.sample_rate)
        signals = _apply_front_end(front_end, signals)
        if isinstance(signals, np.ndarray):
            samples = signals.reshape(-1, signals.shape[2])
        else:
            samples = np.vstack(signals)
        offset, spread, mean = channel_statistics(samples, settings.scale)
        if settings.removes_unit:
            spread = spread * _units(samples)
        steps = median_length([len(signal) for signal in signals])
        return cls(steps, offset, spread, mean, front_end, settings.resamples)

    @property
    def inputs(self) -> int:
        """The number of channels in a raw signal, before any conversion to spectra."""
        return len(self.front_end.unit if self.front_end else self.offset)

    def apply(self, signals: Batch) -> np.ndarray:
        """Preprocess signals, each by itself, into one (signals, steps, channels) array."""
        channels = signals[0].shape[1]
        if channels != self.inputs:
            raise InputError(
                f"The signals have {channels} channels, but training had {self.inputs}."
            )
        if not self.resamples and (wrong := {len(signal) for signal in signals} - {self.steps}):
            raise InputError(
                f"An image has {self.steps} pixels, but a signal has length {min(wrong)}."
            )
        prepared = self._of_one_length(_apply_front_end(self.front_end, signals))
        with np.errstate(over="ignore", invalid="ignore"):
            prepared -= self.offset
            prepared /= self.spread
        size = max(prepared.max(), -prepared.min())
        if not size <= LARGEST_VALUE:
            raise InputError(
                f"A value is too large: {size:.3g} after scaling, where more than "
                f"{LARGEST_VALUE:g} would overflow. Rescale the signals, or mark it as missing."
            )
        return prepared

    def _of_one_length(self, signals: Batch) -> np.ndarray:
        if isinstance(signals, np.ndarray) and signals.shape[1] == self.steps:
            regular = signals.astype(np.float64, order="C")
            to_resample = np.flatnonzero(np.isnan(regular).any(axis=(1, 2)))
        else:
            regular = np.empty((len(signals), self.steps, len(self.offset)))
            to_resample = np.arange(len(signals))
        for index in to_resample:
            regular[index] = _resampled(signals[index], self.steps, self.fill)
        return regular


@dataclass(frozen=True)
class Prepared:
    """Signals that are resampled and scaled only on demand, so that no full copy is needed.

    Indexing selects signals, and ``np.asarray`` prepares the selected ones.
    """

    preparation: Preparation
    signals: Batch
    rows: np.ndarray

    @classmethod
    def of(cls, preparation: Preparation, signals: Batch) -> Self:
        return cls(preparation, signals, np.arange(len(signals)))

    @property
    def steps(self) -> int:
        return self.preparation.steps

    @property
    def channels(self) -> int:
        return len(self.preparation.offset)

    def at_once(self, count: int) -> int:
        """Return how many signals to handle at a time: ``count``, or fewer if they are huge."""
        return min(count, 1 + _VALUES_AT_ONCE // (self.steps * self.channels))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, selection: Selection) -> Self:
        return type(self)(self.preparation, self.signals, self.rows[selection])

    def __array__(self, *_: object, **__: object) -> np.ndarray:
        if isinstance(self.signals, np.ndarray):
            return self.preparation.apply(self.signals[self.rows])
        return self.preparation.apply(stacked([self.signals[row] for row in self.rows]))


def median_length(lengths: list[int] | np.ndarray) -> int:
    return round(float(np.median(lengths)))


def without_gaps(signal: np.ndarray) -> np.ndarray:
    """Return a (time, channels) signal whose NaN values are filled by linear interpolation."""
    if not np.isnan(signal).any():
        return signal
    return _resampled(signal, len(signal), np.zeros(signal.shape[1]))


def channel_statistics(
    samples: np.ndarray, scaling: Scaling
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each channel's offset, spread and mean, from a (samples, channels) array."""
    low, high = np.fmin.reduce(samples), np.fmax.reduce(samples)
    empty = np.flatnonzero(np.isnan(low))
    if empty.size:
        raise InputError(f"Channel {empty[0] + 1} has no value in any training signal.")
    # Dividing by a power of two rounds nothing, and keeps squares within float64's range.
    unit = np.ldexp(0.5, np.frexp(np.maximum(high, -low))[1])
    moderate = samples / unit
    has_gaps = np.isnan(moderate).any()
    mean = unit * (np.nanmean if has_gaps else np.mean)(moderate, axis=0)
    if scaling == "none":
        offset, spread = np.zeros_like(mean), np.ones_like(mean)
    elif scaling == "range":
        offset, spread = low, high - low
    else:
        offset, spread = mean, unit * (np.nanstd if has_gaps else np.std)(moderate, axis=0)
    return offset, np.where(high > low, spread, 1.0), mean


def _units(samples: np.ndarray) -> np.ndarray:
    """Return what each channel is divided by, so that neither its unit nor its gain matters.

    That is its size, ignoring the largest 1% of its values, which may be spikes. Channels of
    similar size all take the largest, which keeps the proportions between a device's nodes.
    """
    values = np.abs(samples[:: 1 + samples.size // _VALUES_AT_ONCE]).T
    sizes = np.array([np.quantile(x[x > 0], 0.99) if (x > 0).any() else 0 for x in values])
    is_one_unit = sizes.max() / _SIMILAR_SIZE <= sizes.min(where=sizes > 0, initial=np.inf)
    return np.where(is_one_unit | (sizes == 0), sizes.max() or 1.0, sizes)


def _apply_front_end(front_end: Spectrum | None, signals: Batch) -> Batch:
    if front_end is None:
        return signals
    return stacked([front_end.apply(without_gaps(signal)) for signal in signals])


def _resampled(signal: np.ndarray, steps: int, fill: np.ndarray) -> np.ndarray:
    """Interpolate a signal at ``steps`` evenly spaced times. An empty channel takes ``fill``."""
    grid = np.linspace(0, len(signal) - 1, steps)
    resampled = np.tile(fill, (steps, 1))
    for channel, values in enumerate(signal.T):
        known = np.flatnonzero(~np.isnan(values))
        if known.size:
            resampled[:, channel] = np.interp(grid, known, values[known])
    return resampled
