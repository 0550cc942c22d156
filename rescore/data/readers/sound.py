"""WAV files. Whatever their sample type, full scale is 1."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import soundfile

from rescore.data.layout import Layout
from rescore.data.readers.contents import Description, Expected, Found, Recording
from rescore.data.readers.formats import damage_reported, opened
from rescore.data.readers.limits import check_size


def read(path: Path, layout: Layout, like: Expected | None, is_recording: bool = False) -> Found:
    with damage_reported(path, "WAV"), opened(path) as file, soundfile.SoundFile(file) as sound:
        rate = (like and like.data.sample_rate) or sound.samplerate
        channels = like.channels if like and like.data.is_sound else sound.channels
        ratio = Fraction(rate, sound.samplerate)
        check_size(path, sound.frames * max(channels, sound.channels) * max(ratio, 1), "values")
        check_size(path, 20 * max(ratio.numerator, ratio.denominator), "values")  # of the filter
        values = sound.read(sound.frames, dtype="float64", always_2d=True)
    notes = [f"sound at {rate} Hz"]
    if values.shape[1] != channels and 1 in (values.shape[1], channels):
        notes.append(f"brought {values.shape[1]} channel(s) to {channels}")
        values = np.repeat(values.mean(axis=1, keepdims=True), channels, axis=1)
    if ratio != 1 and len(values):
        from scipy.signal import resample_poly

        notes.append(f"resampled from {sound.samplerate} Hz")
        values = resample_poly(values, ratio.numerator, ratio.denominator)
    data = Description(layout=layout, is_sound=True, sample_rate=rate, width=values.shape[1])
    return Found([Recording(str(path), values)], data, notes)
