"""Look up a model's interchangeable parts (reservoirs, features and readouts) by name."""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from typing import Generic, NamedTuple, TypeVar

from rescore.support.settings import PartSettings

Interface = TypeVar("Interface", covariant=True)
Registered = TypeVar("Registered", bound=type)


class Entry(NamedTuple, Generic[Interface]):
    part_class: type[Interface]
    settings_class: type[PartSettings]


class Registry(Generic[Interface]):
    """A table, by name, of the classes that can fill one step of a model, such as all readouts.

    These classes, the *parts*, live in the folder of the subpackage ``package``. A part registers
    itself with the decorator ``add``, so a new file in that folder is all that a new part needs.
    Every module of the folder is imported when the registry is first read. Such a module must
    therefore import slow libraries, like SciPy, inside the functions that use them.
    """

    def __init__(self, package: str) -> None:
        self._package = package
        self._entries: dict[str, Entry[Interface]] = {}
        self._is_complete = False

    def add(
        self, name: str, settings_class: type[PartSettings] | None = None
    ) -> Callable[[Registered], Registered]:
        """Return a decorator that registers a class, such as a new readout, under ``name``.

        Model files store the name, so it must never change. Leave ``settings_class`` out if the
        class has no settings, or if it is itself the dataclass that declares them.
        """

        def register(part_class: Registered) -> Registered:
            own = part_class if issubclass(part_class, PartSettings) else PartSettings
            self._entries[name] = Entry(part_class, settings_class or own)
            return part_class

        return register

    @property
    def entries(self) -> dict[str, Entry[Interface]]:
        """Every registered class with its settings class, by name and in alphabetical order."""
        if not self._is_complete:
            for module in pkgutil.iter_modules(import_module(self._package).__path__):
                import_module(f"{self._package}.{module.name}")
            self._is_complete = True
        return dict(sorted(self._entries.items()))

    def name_of(self, part: object) -> str | None:
        """Return the name under which the exact class of ``part`` is registered, or else None."""
        names = (name for name, entry in self.entries.items() if entry.part_class is type(part))
        return next(names, None)
