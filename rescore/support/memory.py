"""Refuse to allocate an array that exceeds free memory, before the system kills the process."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rescore.support.errors import InputError

_ALWAYS_FITS = 2**25  # bytes; asking the system would take longer than filling them
# For cgroups of version 2, whose controller has no name, and of version 1: the file that holds the
# limit, the file that holds the use, and the prefix of the statistics that include subgroups.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def require_memory(name: str, shape: tuple[int, ...], advice: str) -> None:
    """Raise an ``InputError`` if a float64 array of this shape would not fit in free memory.

    The message starts with ``name``, which says what the array holds, and ends with ``advice``.
    """
    needed = 8 * math.prod(map(int, shape))
    if needed > _ALWAYS_FITS and needed > (free := free_memory()):
        raise InputError(
            f"{name} of shape {shape} take {needed / 1e9:,.1f} GB, and {free / 1e9:.1f} GB "
            f"are free. {advice}"
        )


def free_memory(root: Path = Path("/")) -> int:
    """Return the bytes of free memory, within any limit set by a cluster job or a container."""
    import psutil  # here, since most workflow jobs never need it

    return max(min([psutil.virtual_memory().available, *_room_in_cgroups(root)]), 0)


def _room_in_cgroups(root: Path) -> Iterator[int]:
    """Yield the room that each control group leaves on Linux. Cached files count as free."""
    for folder, (limit, use, prefix) in _cgroups(root):
        with suppress(OSError, ValueError):  # no such group in a container, or the limit is "max"
            room = int((folder / limit).read_text()) - int((folder / use).read_text())
            stat = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
            cache = (stat.get(f"{prefix}{kind}_file", 0) for kind in ("active", "inactive"))
            yield room + sum(map(int, cache))


def _cgroups(root: Path) -> Iterator[tuple[Path, tuple[str, str, str]]]:
    """Yield the folder and the file names of this process's control group, and of its parents."""
    with suppress(OSError):  # not on Linux
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            for controller in _CGROUP_FILES.keys() & controllers.split(","):
                own = Path(path.lstrip("/"))
                for group in (own, *own.parents):
                    yield root / "sys/fs/cgroup" / controllers / group, _CGROUP_FILES[controller]
