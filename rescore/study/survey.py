"""What a data set holds, known before any job runs, to check the config and size the jobs."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rescore import archive
from rescore.config import Dataset, File
from rescore.data.download import USPS_ARCHIVE, USPS_SHA256, checksum, fetch_url
from rescore.data.layout import Layout
from rescore.errors import InputError
from rescore.study.digest import code_digest

_MEMORY = Path(".snakemake/rescore")
# Per built-in set: the side of its images, and the size of each class in each part.
_BUILTIN = {
    "usps": (16, [[1100] * 10]),
    "usps_standard": (
        16,
        [
            [1194, 1005, 731, 658, 652, 556, 664, 645, 542, 644],
            [359, 264, 198, 166, 200, 160, 170, 147, 166, 177],
        ],
    ),
    "digits": (8, [[178, 182, 177, 183, 181, 182, 181, 179, 174, 180]]),
}


@dataclass(frozen=True)
class Survey:
    """``classes``, ``lengths`` and ``given`` are as in a ``Pool``, up to the order of rows."""

    classes: np.ndarray
    lengths: np.ndarray
    given: int | None
    channels: int
    files: list[str]
    checksums: dict[str, str]
    image_shape: tuple[int, int] | None = None


def survey_builtin(name: str) -> Survey:
    side, parts = _BUILTIN[name]
    classes = np.concatenate([np.repeat(np.arange(10), sizes) for sizes in parts])
    given = sum(parts[0]) if len(parts) > 1 else None
    checksums = {} if name == "digits" else {USPS_ARCHIVE: USPS_SHA256}
    return Survey(classes, np.full(len(classes), side**2), given, 1, [], checksums, (side, side))


def survey_files(entry: Dataset, data_dir: str) -> Survey:
    """Reads the files only when they have changed, since cluster jobs all come through here."""
    files = [
        _locate(file, Path(data_dir)) for file in (entry.path, entry.train, entry.test) if file
    ]
    layout = entry.model_dump(include=set(Layout.model_fields))
    members = [member for file in files for member in _members(file, entry.label_table)]
    stamps = [(m, (stat := m.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns) for m in members]
    key = repr((stamps, layout, code_digest("rescore.data.sources")))
    memory = _MEMORY / f"{hashlib.sha256(key.encode()).hexdigest()[:20]}.npz"
    if not memory.exists():
        from rescore.data.sources import load_pool

        names = list(map(str, files))
        pool, lines = load_pool(None, names, layout, data_dir)
        print(*lines, sep="\n", file=sys.stderr)
        checksums = {str(member): checksum(member) for member in members}
        channels = pool.samples.shape[1]
        memory.parent.mkdir(parents=True, exist_ok=True)
        survey = Survey(pool.classes, pool.lengths, pool.given, channels, names, checksums)
        archive.save(memory, survey=survey)
    return archive.load_one(memory, Survey)


def _locate(file: File, data_dir: Path) -> Path:
    if file.url and file.sha256:
        return fetch_url(file.url, file.sha256, data_dir)
    path = Path(file.path or "").expanduser()
    if not path.exists():
        raise InputError(f"There is no file or folder {path.absolute()}.")
    if file.sha256 and checksum(path) != file.sha256.lower():
        raise InputError(f"{path} does not have the checksum that the config gives.")
    return path


def _members(path: Path, label_table: str | None) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = {*path.iterdir(), path / (label_table or "")}
    return sorted(member for member in found if member.is_file())
