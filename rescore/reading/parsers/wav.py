"""WAV files, read with soundfile."""

from pathlib import Path

import soundfile

from rescore.reading.layout import Layout
from rescore.reading.parsed import Sound, check_size
from rescore.reading.parsers.files import damage_reported, opened


def parse(path: Path, layout: Layout) -> Sound:
    """Return a WAV file's sampling rate and its samples as floats, whatever type it stores."""
    with damage_reported(path, "WAV"), opened(path) as file, soundfile.SoundFile(file) as sound:
        check_size(path, sound.frames * sound.channels, "values")
        return Sound(path, sound.read(sound.frames, "float64", always_2d=True), sound.samplerate)
