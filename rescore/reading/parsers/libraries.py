"""The formats that one call of a library reads. Each is imported late, since some load slowly."""

import io
import re
from pathlib import Path

from rescore.reading.parsed import Sound, Table, check_size
from rescore.reading.parsers.files import damage_reported, opened
from rescore.reading.parsers.text import lines
from rescore.support.errors import InputError


def parse_wav(path: Path) -> Sound:
    """Return a WAV file's sampling rate and its samples as floats."""
    import soundfile

    with damage_reported(path, "WAV"), opened(path) as file, soundfile.SoundFile(file) as sound:
        check_size(path, sound.frames * sound.channels, "values")
        return Sound(path, sound.read(sound.frames, "float64", always_2d=True), sound.samplerate)


def parse_parquet(path: Path) -> Table:
    """Return a Parquet file's columns, after any index of pandas' that is more than row numbers."""
    from pyarrow.parquet import ParquetFile

    with (
        damage_reported(path, "Parquet"),
        opened(path) as file,
        ParquetFile(file, pre_buffer=False) as stored,
    ):
        check_size(path, stored.metadata.num_rows * stored.metadata.num_columns, "values")
        frame = stored.read(use_threads=False).to_pandas(use_threads=False)
        frame = frame.reset_index(drop=not any(frame.index.names) and frame.index.dtype.kind == "i")
    if frame.empty:
        raise InputError(f"{path}: found no rows of numbers.")
    columns = [
        (x if x.dtype.kind in "biuf" else x.astype(str).where(x.notna(), "")).to_numpy()
        for _, x in frame.items()
    ]
    return Table.of_columns(path, columns, list(map(str, frame.columns)))


def parse_libsvm(path: Path) -> Table:
    """Return a dense signal and a label for each line. Indices count from 1 unless a 0 occurs."""
    from sklearn.datasets import load_svmlight_file

    body = list(lines(path, ("#",)))
    if not body:
        raise InputError(f"{path}: found no rows of numbers.")
    # scikit-learn wants a number in the first field, so it gets a zero and the text is kept here.
    rows, stream = [], io.BytesIO()
    for line in body:
        first = re.match(r"\s*([^\s:]*(?!\S))?", line.text)
        assert first is not None  # The pattern also matches nothing.
        rows.append((line.number, [first[0].strip().removeprefix("?")]))
        stream.write(f"0 {line.text[first.end() :]}\n".encode())
    stream.seek(0)
    try:
        matrix = load_svmlight_file(stream, zero_based=True)[0]
    except (ValueError, OverflowError) as error:
        line = body[stream.getvalue().count(b"\n", 0, stream.tell()) - 1]
        cause = "an index is too large" if isinstance(error, OverflowError) else str(error)[:120]
        raise line.error(f"expected index:value pairs with rising indices ({cause}).") from None
    base = 0 if (matrix.indices == 0).any() else 1
    check_size(path, matrix.shape[1] - base, "steps in a sparse row")
    check_size(path, matrix.shape[1] * len(body), "values")
    signals = list(matrix.toarray()[:, base:, None])
    return Table.of_rows(path, rows, [], types=["nominal"], signals=signals, index_base=base)
