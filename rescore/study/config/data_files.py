"""Find, download and fingerprint the files of a data set or a task.

A fingerprint is one digest of all the files' contents. It is a param of the rule that loads them,
so an edit to any of them runs the study again, and merely touching one does not.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import SecretStr

from rescore.io import archive
from rescore.io.download import checksum, fetch_url
from rescore.reading.listing import files_read
from rescore.study.config.keys import File, Source
from rescore.support.errors import InputError

Read = TypeVar("Read")

_KNOWN_FINGERPRINTS = Path(".snakemake/rescore")


def local_paths(source: Source) -> list[str]:
    """Return the paths of a data source's files, leaving out those given as URLs."""
    return [str(Path(file.path).expanduser()) for file in source.files if file.path]


def require_present(source: Source) -> None:
    for path in map(Path, local_paths(source)):
        if not path.exists():
            raise InputError(f"There is no file or folder {path.absolute()}.")


def read_unchanged(
    source: Source,
    urls: list[SecretStr | None],
    data_dir: str,
    planned: str,
    read: Callable[[list[str]], Read],
) -> tuple[Read, str]:
    """Return what ``read`` makes of the paths of a source's files, and the files' checksums.

    ``urls`` holds each file's URL with any password, which is stripped from ``source`` before it
    reaches a job. ``planned`` is the fingerprint that the local files had when the run was planned.
    """
    paths = [_fetched(file, url, data_dir) for file, url in zip(source.files, urls, strict=True)]
    before = checksums(paths, source.layout)
    result = read(paths)
    is_as_planned = fingerprint(checksums(local_paths(source), source.layout)) == planned
    if not is_as_planned or checksums(paths, source.layout) != before:
        raise InputError(f"{' or '.join(paths)} changed while it was read. Run again.")
    return result, before


def _fetched(file: File, url: SecretStr | None, data_dir: str) -> str:
    if url and file.sha256:
        return str(fetch_url(url.get_secret_value(), file.sha256, Path(data_dir)))
    path = Path(file.path or "").expanduser()
    if file.sha256 and checksum(path) != file.sha256.lower():
        raise InputError(f"{path} does not have the checksum that the config gives.")
    return str(path)


def checksums(paths: list[str], layout: dict[str, Any]) -> str:
    """Return the checksum of every file that reading ``paths`` opens, as ``sha256sum`` prints."""
    return "".join(f"{checksum(file)}  {file}\n" for file in files_read(paths, layout))


def fingerprint(listed: str) -> str:
    """Return the digest of a text, such as the result of ``checksums``."""
    return hashlib.sha256(listed.encode(errors="surrogateescape")).hexdigest()


def known_fingerprint(source: Source, may_read: bool) -> str:
    """Return one digest of the contents of a data source's local files.

    The digest is cached, and the files are read again only if their sizes or timestamps change. A
    dry run passes False for ``may_read``, and then takes such a file to have changed.
    """
    paths = local_paths(source)
    stats = [(str(file), file.stat()) for file in files_read(paths, source.layout)]
    stamps = [(name, x.st_size, x.st_mtime_ns, x.st_ctime_ns) for name, x in stats]
    stored = _KNOWN_FINGERPRINTS / f"{fingerprint(repr(stamps))[:20]}.npz"
    if not stamps:
        return fingerprint("")
    if not stored.exists():
        if not may_read:
            return "touched, and not read in a dry run"
        stored.parent.mkdir(parents=True, exist_ok=True)
        archive.save(stored, fingerprint=fingerprint(checksums(paths, source.layout)))
    return str(archive.peek(stored, "fingerprint"))
