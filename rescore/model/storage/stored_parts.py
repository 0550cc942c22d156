"""Convert a reservoir, features or a readout to and from the dict that a model file holds."""

from pathlib import Path
from typing import TypeVar

from rescore.io import archive
from rescore.model.storage import own_reservoir
from rescore.model.storage.fields import Tree, build, plain
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import RESERVOIRS, BaseReservoir
from rescore.reservoirs.own import import_own
from rescore.support.registry import Registry

Part = TypeVar("Part")

_OWN = "own"  # the tag of a user's reservoir


def store_part(registry: Registry[Part], part: Part) -> Tree:
    """Return the fields of a built-in reservoir, features or readout, as a dict for a model file.

    The key "part" holds the name under which its class is registered.
    """
    return {"part": registry.name_of(part)} | plain(part)


def restore_part(registry: Registry[Part], entry: Tree, sizes: dict[str, int]) -> Part:
    """Rebuild a built-in reservoir, features or readout from its dict in a model file.

    ``sizes`` holds the length of each named array axis met so far, which its arrays must match.
    """
    fields = {name: value for name, value in entry.items() if name != "part"}
    return build(registry.entries[entry["part"]].part_class, fields, sizes)


def store_reservoir(reservoir: BaseReservoir) -> Tree:
    """Return any reservoir, built in or a user's own, as a dict for a model file."""
    if isinstance(reservoir, Reservoir) and RESERVOIRS.name_of(reservoir) is None:
        return {"part": _OWN} | own_reservoir.stored(reservoir)
    return store_part(RESERVOIRS, reservoir)


def restore_reservoir(
    entry: Tree, path: str | Path, supplied: type | str | None, sizes: dict[str, int]
) -> BaseReservoir:
    """Rebuild a reservoir from ``entry``, its dict in the model file at ``path``.

    A file holds no code, so for a user's reservoir the class, or its name as "module:Class", must
    be ``supplied``.
    """
    supplied = import_own(supplied) if isinstance(supplied, str) else supplied  # type: ignore
    with archive.blaming(path):
        if entry["part"] != _OWN:
            return restore_part(RESERVOIRS, entry, sizes)
        class_name = entry["class"]
    return own_reservoir.rebuilt(entry, own_reservoir.supplied_class(path, class_name, supplied))
