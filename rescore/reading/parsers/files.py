"""Open a file, gzipped or not, and recognise its format by its first bytes or its suffix."""

import gzip
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from rescore.reading.layout import Format
from rescore.reading.parsed import check_size
from rescore.support.errors import InputError

SUFFIXES: dict[str, Format] = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat"], "csv"),
    **{".ts": "ts", ".arff": "arff", ".mat": "mat", ".npz": "npz", ".npy": "npy"},
    **{".xlsx": "xlsx", ".xlsm": "xlsx", ".wav": "wav"},
    **{".parquet": "parquet", ".h5": "hdf5", ".hdf5": "hdf5"},
}
_SIGNATURES: dict[bytes, Format] = {
    rb"MATLAB \d\.\d": "mat",
    rb"\x93NUMPY": "npy",
    rb"(RIF[FX]|RF64)....WAVE": "wav",
    rb"PAR1\x15": "parquet",
    rb"\x89HDF": "hdf5",
}
# Each format that is not read has a name, suffixes, first bytes, and advice on what to do.
_TABLE, _SOUND, _UNPACK = "Save it as CSV or .xlsx", "Convert it to WAV", "Unpack it first"
_UNREAD = [
    ("Excel 97 (.xls)", ".xls", rb"\xd0\xcf\x11\xe0", _TABLE),
    ("OpenDocument (.ods)", ".ods", rb"PK.{28}mimetype", _TABLE),
    ("Arrow (Feather)", ".feather .arrow", rb"ARROW1", _TABLE),
    ("SQLite", ".sqlite", rb"SQLite format", _TABLE),
    ("JSON", ".json .jsonl", rb'\s*(\[\s*)?\{\s*"|\[\s*\[', _TABLE),
    ("PDF", ".pdf", rb"%PDF-", _TABLE),
    ("EDF", ".edf .bdf", rb"\xffBIOSEMI", _TABLE),
    ("TDMS", ".tdms", rb"TDSm", _TABLE),
    ("pickle", ".pkl .pickle .pt", rb"\x80[\x02-\x05]", "Save its arrays as .npz"),
    ("PNG or JPEG image", ".png .jpg .jpeg", rb"\x89PNG|\xff\xd8\xff", "Save the pixels as .npz"),
    ("MP3", ".mp3", rb"ID3[\x02-\x04]", _SOUND),
    ("FLAC", ".flac", rb"fLaC", _SOUND),
    ("Ogg", ".ogg .opus", rb"OggS", _SOUND),
    ("AIFF", ".aif .aiff", rb"FORM....AIF", _SOUND),
    ("MP4 (.m4a)", ".m4a .mp4", rb"....ftyp", _SOUND),
    ("tar", ".tar .tgz", rb".{257}ustar", _UNPACK),
    ("bzip2 (.bz2)", ".bz2", rb"BZh\d1AY", _UNPACK),
    ("xz, zstd, 7z or RAR", ".xz .zst .7z .rar", rb"\xfd7zXZ|\(\xb5/\xfd|7z\xbc|Rar!", _UNPACK),
]


def _is_gzipped(path: Path) -> bool:
    try:  # Every file is opened here first.
        with path.open("rb") as file:
            return file.read(2) == b"\x1f\x8b"
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def opened(path: Path) -> IO[bytes]:
    """Open a file for reading bytes, and decompress it if it is gzipped."""
    return cast(IO[bytes], gzip.open(path)) if _is_gzipped(path) else path.open("rb")


def suffix(path: Path) -> str:
    """Return the suffix of a file in lower case, looking past a final .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_bytes(place: Path, files: Iterable[Path]) -> None:
    """Refuse files that are too large together. A gzipped file is inflated to measure it."""
    total = 0
    for path in files:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file. Save the data to a file first.")
        if _is_gzipped(path):
            with damage_reported(path, "gzip"), gzip.open(path) as file:
                while file.read(2**22):
                    check_size(place, total + file.tell(), "bytes")
                total += file.tell()
        else:
            total += path.stat().st_size
        check_size(place, total, "bytes")


@contextmanager
def damage_reported(path: Path, kind: str) -> Iterator[None]:
    """Report any error that a library raises within the block as a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each library has a dozen kinds of error for a damaged file.
        raise InputError(f"{path}: not a readable {kind} file ({str(error)[:120]}).") from None


def members(path: Path) -> list[str]:
    with opened(path) as file, zipfile.ZipFile(file) as archive:
        check_size(path, sum(entry.file_size for entry in archive.infolist()), "bytes")
        return archive.namelist()


def binary_format(path: Path) -> Format | None:
    """Return a file's format by its first bytes or its suffix, or None for other text."""
    with opened(path) as file:
        start = file.read(512)
    for mark, name in _SIGNATURES.items():
        if re.match(mark, start, re.S):
            return name
    for kind, _, mark, advice in _UNREAD:
        if re.match(mark, start, re.S):
            raise InputError(f"{path}: {kind} files are not read. {advice}.")
    if start.startswith(b"PK\x03\x04"):
        with damage_reported(path, suffix(path) or "zip"):
            names = members(path)
        if "[Content_Types].xml" in names and any(name.startswith("xl/") for name in names):
            return "xlsx"
        if all(name.endswith(".npy") for name in names):
            return "npz"
        refuse_by_suffix(path)
        raise InputError(f"{path}: zip archives are not read. {_UNPACK}.")
    if suffix(path) != ".xls":  # Many instruments save plain text under this suffix.
        refuse_by_suffix(path)
    named = SUFFIXES.get(suffix(path))
    return None if named == "csv" else named


def refuse_by_suffix(path: Path) -> None:
    """Name the format in an error if the file's suffix is that of a format that is not read."""
    for kind, suffixes, _, advice in _UNREAD:
        if suffix(path) in suffixes.split():
            raise InputError(f"{path}: {kind} files are not read. {advice}.")
