"""Turn the dataclasses of a model into a tree of plain values for a file, and back again.

On the way back, every field is checked against its annotation, since a file may be damaged.
"""

import copy
import dataclasses
import math
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from rescore.features.base import FEATURES, Features
from rescore.model.parts import parts_of
from rescore.model.settings import SETTINGS, Settings
from rescore.model.storage import own_reservoir
from rescore.model.storage.envelope import Tree, UnusableError
from rescore.readouts.base import READOUTS, Readout
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import RESERVOIRS, BaseReservoir
from rescore.support.registry import Registry
from rescore.support.settings import Shape

Stored = TypeVar("Stored")

_LARGEST_COUNT = 2**27  # no size in a model is larger, and a damaged one must not exhaust memory
_OWN = "own"  # the name of the part, if it is a user's reservoir
_REGISTRIES: dict[type, Registry[Any]] = {
    BaseReservoir: RESERVOIRS,
    Features: FEATURES,
    Readout: READOUTS,
}


def plain(value: Any) -> Any:
    """Return the value with each dataclass turned into a dict, and each tuple into a list.

    The dict of a reservoir, features or readout has its registered name under "part".
    """
    if isinstance(value, Settings):
        return _plain_settings(value)
    is_ours = type(value).__module__.startswith("rescore.")
    if isinstance(value, Reservoir) and not (is_ours or RESERVOIRS.name_of(value)):
        return {"part": _OWN} | own_reservoir.stored(value)
    if dataclasses.is_dataclass(value):
        fields = {name: plain(getattr(value, name)) for name in _stored_fields(value)}
        registry = _registry_of(type(value))
        part = registry and registry.name_of(value)
        return {"part": part} | fields if part else fields
    if isinstance(value, np.ndarray) and value.dtype == object:  # such as labels from pandas
        return np.array(value.tolist())
    return list(map(plain, value)) if isinstance(value, tuple) else value


@dataclasses.dataclass
class Restorer:
    """Undoes ``plain`` for the file at ``path``, and raises some exception if the tree is wrong.

    A file holds no code, so a user's reservoir needs its class as ``own_class``.
    """

    path: str | Path
    own_class: object
    _reservoirs: list[BaseReservoir] = dataclasses.field(default_factory=list)

    def build(self, dataclass: type[Stored], values: Tree, sizes: dict[str, int]) -> Stored:
        """Rebuild a dataclass. A field that the ``values`` lack gets its default.

        ``sizes`` holds the length of each named array axis met so far. New axes are added to it.
        """
        if unknown := values.keys() - set(_stored_fields(dataclass)):
            raise ValueError(f"its {dataclass.__name__} has the unknown field `{min(unknown)}`")
        hints = get_type_hints(dataclass, include_extras=True)
        # The settings come last, since they may hold the reservoir.
        names = sorted(values, key=lambda name: hints[name] is Settings)
        return dataclass(**{x: self._checked(x, hints[x], values[x], sizes) for x in names})

    def _checked(self, name: str, hint: Any, value: Any, sizes: dict[str, int]) -> Any:
        origin, arguments = get_origin(hint), get_args(hint)
        if origin in (UnionType, Union):
            return self._checked(name, _alternative(arguments, value), value, sizes)
        if origin is tuple and isinstance(value, list):
            hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
            items = zip(hints, value, strict=True)
            return tuple(self._checked(name, *item, dict(sizes)) for item in items)
        if hint is Settings:
            return self._settings(value)
        if (registry := _registry_of(hint)) and "part" in value:
            return self._part(registry, value, sizes)
        if isinstance(hint, type) and dataclasses.is_dataclass(hint):
            return self.build(hint, value, sizes)
        if not _is_valid(hint, value, sizes):
            raise ValueError(f"its field `{name}` is not valid, or does not fit the others")
        return value

    def _part(self, registry: Registry[Any], entry: Tree, sizes: dict[str, int]) -> Any:
        fields = dict(entry)
        name = fields.pop("part")
        if registry is RESERVOIRS and name == _OWN:
            part = own_reservoir.restored(self.path, entry, self.own_class)
        else:
            part = self.build(registry.entries[name].part_class, fields, sizes)
        if registry is RESERVOIRS:
            self._reservoirs.append(part)
        return part

    def _settings(self, stored: Tree) -> Settings:
        if unknown := stored.keys() - SETTINGS.keys():
            raise UnusableError(
                f"{self.path} has the setting `{min(unknown)}`, which this release does not know. "
                "It probably comes from a newer release. Upgrade rescore."
            )
        values = {name: value for name, value in stored.items() if value is not None}
        for name, value in values.items():
            if isinstance(value, list) and SETTINGS[name].allowed.type is tuple:
                values[name] = tuple(value)
        if isinstance(values.get("class_weight"), list):
            values["class_weight"] = dict(values["class_weight"])

        given = values.get("reservoir", "auto")
        if ":" in given:
            raise ValueError("its settings name a module")
        if given in ("class", "object"):
            reservoir = self._reservoirs[0]
            is_class = given == "class" and RESERVOIRS.name_of(reservoir) is None
            values["reservoir"] = type(reservoir) if is_class else copy.deepcopy(reservoir)
        return Settings(**values)


def _plain_settings(settings: Settings) -> Tree:
    values = dict(vars(settings))
    if parts_of(settings).kind is None:  # no name in a file may lead to an import
        values["reservoir"] = "object" if isinstance(settings.reservoir, Reservoir) else "class"
    if isinstance(settings.class_weight, dict):  # JSON would turn its keys into text
        values["class_weight"] = list(settings.class_weight.items())
    return values


def _stored_fields(dataclass: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(dataclass) if field.init and field.compare]


def _registry_of(hint: Any) -> Registry[Any] | None:
    bases = getattr(hint, "__mro__", ())
    return next((registry for base, registry in _REGISTRIES.items() if base in bases), None)


def _alternative(hints: tuple[Any, ...], value: Any) -> Any:
    if value is None and NoneType in hints:
        return NoneType
    hints, is_dict = tuple(x for x in hints if x is not NoneType), isinstance(value, dict)
    return next((hint for hint in hints if dataclasses.is_dataclass(hint) == is_dict), hints[0])


def _is_valid(hint: Any, value: Any, sizes: dict[str, int]) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return isinstance(value, np.ndarray) and _fits_shape(value, arguments[1], sizes)
    if origin is Literal:
        return isinstance(value, str) and value in arguments
    if hint is np.ndarray or (hint is Any and isinstance(value, np.ndarray)):
        # The class that holds it checks its shape.
        return isinstance(value, np.ndarray) and value.dtype.kind == "f"
    if hint is float:
        return type(value) in (int, float) and math.isfinite(value)
    if hint is int:
        return type(value) is int and 0 <= value <= _LARGEST_COUNT
    return hint is Any or type(value) is (origin or hint)


def _fits_shape(array: np.ndarray, shape: Shape, sizes: dict[str, int]) -> bool:
    axes = shape.axes.split()
    if array.dtype.kind not in shape.kinds or array.ndim != len(axes):
        return False
    for axis, size in zip(axes, array.shape, strict=True):
        if axis != "_" and sizes.setdefault(axis, size) != size:
            return False
    if array.dtype.kind == "f" and not (array.itemsize in (4, 8) and np.isfinite(array).all()):
        return False
    return shape.above is None or bool((array > shape.above).all())
