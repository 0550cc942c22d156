"""Declare once what a setting, or a stored array, may hold.

A *setting* is a value that a user may choose, such as the number of nodes. Each part of a model
lists its settings as the fields of a ``PartSettings`` dataclass. The estimator's arguments, the
command line's flags, a study's config, the model file and the manual's table are all derived
from those fields.
"""

import dataclasses
import functools
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np

from rescore.support.errors import InputError


@dataclass(frozen=True)
class Allowed:
    """The values that a setting may have."""

    description: str  # completes "It must be ..."
    accepts: Callable[[Any], bool]
    type: type = str  # what text from a flag or a config file is converted to
    choices: tuple[str, ...] = ()  # if the setting is a choice between names

    def check(self, name: str, value: object) -> None:
        """Raise an ``InputError`` that mentions ``name``, unless the value is allowed."""
        if not self.accepts(value):
            raise InputError(f"The {name!r} parameter must be {self.description}, not {value!r}.")


def whole_number(at_least: int = 1) -> Allowed:
    return Allowed(
        f"a whole number of at least {at_least}",
        lambda value: isinstance(value, Integral) and int(value) >= at_least,
        int,
    )


def number(
    at_least: float = -math.inf, above: float = -math.inf, at_most: float = math.inf
) -> Allowed:

    def accepts(value: Any) -> bool:
        if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
            value = value.item()
        if not isinstance(value, Real):
            return False
        size: Any = value  # an integer may be too large to convert to a float
        return abs(size) <= sys.float_info.max and size > above and at_least <= size <= at_most

    limits = {"of at least": at_least, "above": above, "at most": at_most}
    phrases = [f"{words} {limit:g}" for words, limit in limits.items() if math.isfinite(limit)]
    return Allowed(f"a number {' and '.join(phrases)}".strip(), accepts, float)


def one_of(*choices: str) -> Allowed:
    return Allowed(
        f"one of {', '.join(map(repr, choices))}",
        lambda value: isinstance(value, str) and value in choices,
        choices=choices,
    )


def list_of(item: Allowed, description: str, length: int | None = None) -> Allowed:
    """Return the rule that a setting must be a list, tuple or array of values that obey ``item``.

    With a ``length``, it must hold exactly so many values, and is kept as a tuple.
    """

    def accepts(value: Any) -> bool:
        is_array = isinstance(value, np.ndarray) and value.ndim > 0
        if not (is_array or isinstance(value, list | tuple)):
            return False
        return length in (None, len(value)) and all(map(item.accepts, value))

    return Allowed(description, accepts, list if length is None else tuple)


def either(usual: Allowed, other: Allowed) -> Allowed:
    """Return the rule that a setting must obey the rule ``usual`` or the rule ``other``.

    The command line offers only the values that ``usual`` allows.
    """
    return dataclasses.replace(
        usual,
        description=f"{usual.description}, or {other.description}",
        accepts=lambda value: usual.accepts(value) or other.accepts(value),
    )


TRUE_OR_FALSE = Allowed("true or false", lambda value: isinstance(value, bool | np.bool_), bool)


@dataclass(frozen=True, eq=False)
class Setting:
    """A setting's default, allowed values and help. None is allowed only if it is the default."""

    default: Any
    allowed: Allowed
    help: str

    def check(self, name: str, value: object) -> None:
        """Raise an ``InputError`` that mentions ``name``, unless the value is allowed."""
        if value is not None or self.default is not None:
            self.allowed.check(name, value)


def setting(default: Any, allowed: Allowed, help: str) -> Any:
    """Declare a field of a ``PartSettings`` dataclass as a setting that users may choose."""
    return dataclasses.field(default=default, metadata={"setting": Setting(default, allowed, help)})


def merged(declarations: Sequence[Setting]) -> Setting:
    """Return the one argument or flag that stands for several parts' settings of the same name.

    It takes any value that one of the parts allows, and the selected part checks it again. If their
    defaults differ, its default is None, which leaves each part its own.
    """
    first, *others = dict.fromkeys(declarations)  # An inherited declaration counts once.
    if not others:
        return first
    rules = [declaration.allowed for declaration in declarations]
    allowed = Allowed(
        "; or ".join(dict.fromkeys(rule.description for rule in rules)),
        lambda value: any(rule.accepts(value) for rule in rules),
        first.allowed.type if len({rule.type for rule in rules}) == 1 else object,
    )
    default = first.default if all(other.default == first.default for other in others) else None
    return Setting(default, allowed, " ".join(dict.fromkeys(each.help for each in declarations)))


@dataclass(frozen=True, kw_only=True)
class PartSettings:
    """Base class for the settings of one part of a model, such as a reservoir or a readout.

    The values are checked when the object is made. A field that is not declared with ``setting`` is
    hidden from users. Only a preset (the fixed choices for one kind of reservoir) can set it.
    """

    def __post_init__(self) -> None:
        for name, declaration in self.declared().items():
            declaration.check(name, vars(self)[name])

    @classmethod
    @functools.cache
    def declared(cls) -> dict[str, Setting]:
        """Return the default, allowed values and help of each setting of this class, by name."""
        fields = dataclasses.fields(cls)
        return {field.name: field.metadata["setting"] for field in fields if field.metadata}

    @classmethod
    def picked_from(cls, values: Mapping[str, Any]) -> Self:
        """Build these settings from a whole model's ``values``, where None means the default."""
        names = [field.name for field in dataclasses.fields(cls) if field.init]
        return cls(**{name: values[name] for name in names if values.get(name) is not None})

    def without_effect(self) -> set[str]:
        """Return the names of the settings here that have no effect, given the others' values."""
        return set()


class Shape(NamedTuple):
    """Describes a stored array, as in ``Annotated[np.ndarray, Shape("classes width")]``.

    Throughout a model, axes of one name have one length. An axis named ``_`` may have any.
    """

    axes: str
    kinds: str = "f"  # the NumPy type codes that are allowed
    above: float | None = None  # a bound that every value must exceed
