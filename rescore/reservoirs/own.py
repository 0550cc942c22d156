"""Find and construct a reservoir class that a user wrote."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import SizeAndGain
from rescore.support.errors import InputError
from rescore.support.settings import Allowed, setting


@dataclass(frozen=True, kw_only=True)
class OwnSettings(SizeAndGain):
    """The settings that a user's class is called with."""

    options: dict[str, Any] | None = setting(
        None,
        Allowed("a dict", lambda value: isinstance(value, dict), dict),
        "Further arguments for the constructor of your own reservoir class, by name.",
    )


def construct_own(
    own: str | Callable[..., object], settings: OwnSettings, channels: int, rng: np.random.Generator
) -> Reservoir:
    """Call a user's class, or the one that "module:Class" names, with the settings and a seed."""
    construct = import_own(own) if isinstance(own, str) else own
    arguments = {"nodes": settings.nodes, "alpha": settings.alpha, "channels": channels}
    arguments |= {"seed": int(rng.integers(2**31))} | (settings.options or {})
    try:
        reservoir = construct(**arguments)
    except TypeError as error:
        names = ", ".join(arguments)
        raise InputError(f"{own_name(own)} cannot be called with {names}: {error}.") from error
    if not isinstance(reservoir, Reservoir):
        raise InputError(f"{type(reservoir).__name__} must subclass rescore.Reservoir.")
    return reservoir


def own_name(own: object) -> str:
    """Return the name of a user's class or function, or "" for an object that has no name."""
    return own.rpartition(":")[2] if isinstance(own, str) else getattr(own, "__name__", "")


def import_own(name: str) -> Callable[..., object]:
    """Import the class that "module:Class" names. The module may lie in the working directory."""
    module, _, attribute = name.partition(":")
    if not all(map(str.isidentifier, [*module.split("."), attribute])):
        raise InputError(f"Name a reservoir of your own as module:Class, not as {name!r}.")
    folder = str(Path.cwd())
    sys.path.insert(0, folder)
    try:
        found = getattr(import_module(module), attribute, None)
    except ModuleNotFoundError as error:
        raise InputError(f"Cannot load the reservoir {name} from {folder}: {error}.") from None
    finally:
        sys.path.remove(folder)
    if not callable(found):
        raise InputError(f"The module {module} has no class {attribute}.")
    return found
