"""A front end for sound and vibration, which turns a waveform into short-time spectra.

The spectra are mel cepstra, the usual features of speech recognition.
"""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rescore.support.settings import Shape

USUAL_RATE = 8000  # in Hz, taken where none is given
_FRAME_SECONDS, _HOP_SECONDS = 0.025, 0.01
_SHORTEST_FRAME = 64  # samples; at a logger's rate, 25 ms would resolve no frequency
_BANDS, _CEPSTRA = 26, 13
_EXAMPLES = 128


@dataclass(frozen=True)
class Spectrum:
    """Cuts a signal into overlapping frames, and describes each frame by its mel cepstrum.

    A frame ``x`` is a stretch of the signal less its mean, divided by ``unit`` and multiplied by
    ``window``. Frames start ``hop`` samples apart. The energies of a frame's frequency bands are
    ``E = |FFT(x)|^2 @ bands``, and its cepstrum is ``log(E + floor * mean(E)) @ cosines``.

    Frames at either end that have less than the share ``silence`` of the loudest frame's energy
    are cut off, so that pauses do not decide how a sound is stretched.
    """

    hop: int
    window: Annotated[np.ndarray, Shape("frame")]
    bands: Annotated[np.ndarray, Shape("_ bands")]
    cosines: Annotated[np.ndarray, Shape("bands _")]
    unit: Annotated[np.ndarray, Shape("inputs", above=0)]
    floor: float = 1e-4
    silence: float = 1e-3

    def __post_init__(self) -> None:
        if self.floor < 0 or not 0 <= self.silence <= 1:
            raise ValueError("its spectrum's `floor` or `silence` is out of range")

    @classmethod
    def fit(cls, signals: list[np.ndarray], sample_rate: float | None) -> Self:
        """Choose the frames and bands for training signals, each (time, channels) without gaps."""
        rate, length = sample_rate or USUAL_RATE, int(np.median([len(x) for x in signals]))
        frame = max(min(max(round(_FRAME_SECONDS * rate), _SHORTEST_FRAME), length // 2), 2)
        hop = max(round(frame * _HOP_SECONDS / _FRAME_SECONDS), 1)
        frequencies = np.fft.rfftfreq(frame, 1 / rate)
        bands = _mel_bands(frequencies, min(_BANDS, max(len(frequencies) - 2, 1)))
        centres = (np.arange(bands.shape[1]) + 0.5) / bands.shape[1]
        cosines = np.cos(np.pi * np.outer(centres, np.arange(min(_CEPSTRA, len(centres)))))
        examples = signals[:: 1 + len(signals) // _EXAMPLES]
        unit = np.mean([np.abs(x - x.mean(axis=0)).mean(axis=0) for x in examples], axis=0)
        return cls(hop, np.hamming(frame), bands, cosines, np.where(unit > 0, unit, 1.0))

    def apply(self, signal: np.ndarray) -> np.ndarray:
        """Return the (frames, channels * cepstra) spectra of one (time, channels) signal."""
        centred = np.clip((signal - signal.mean(axis=0)) / self.unit, -1e100, 1e100)
        centred = np.pad(centred, ((0, max(len(self.window) - len(signal), 0)), (0, 0)))
        frames = sliding_window_view(centred, len(self.window), axis=0)[:: self.hop]
        energies = np.square(np.abs(np.fft.rfft(frames * self.window))) @ self.bands
        loudness = energies.sum(axis=(1, 2))
        heard = np.flatnonzero(loudness >= self.silence * loudness.max())
        energies = energies[heard[0] : heard[-1] + 1]
        floor = self.floor * energies.mean(axis=(0, 2))[:, None] + 1e-12  # a channel may be dead
        return (np.log(energies + floor) @ self.cosines).reshape(len(energies), -1)


def _mel_bands(frequencies: np.ndarray, count: int) -> np.ndarray:
    """Return a (frequencies, count) array of triangular filters, evenly spaced on the mel scale.

    That scale is linear up to about 700 Hz, and logarithmic above.
    """
    mels = np.log1p(frequencies / 700)
    places = mels[:, None] / mels[-1] * (count + 1)
    return np.maximum(1 - np.abs(places - np.arange(1, count + 1)), 0)
