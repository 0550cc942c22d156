"""All the settings of a model, gathered from the parts that declare them.

The estimator, the command line and a study each fill in a ``Settings``. Only the settings that
choose the reservoir, the features, the readout and the seed are declared here. Every other one is
declared beside the class that uses it. Two parts may declare the same name, each with its own
default and range, and users then have one argument for both.
"""

import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, make_dataclass
from typing import Any, TypeVar

from rescore.data.preparation import PreparationSettings
from rescore.features.base import FEATURES
from rescore.model.presets import feature_names, readout_names
from rescore.readouts.base import READOUTS
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import RESERVOIRS
from rescore.reservoirs.own import OwnSettings
from rescore.support.registry import Registry
from rescore.support.settings import (
    Allowed,
    PartSettings,
    Setting,
    either,
    merged,
    one_of,
    setting,
    whole_number,
)

Estimator = TypeVar("Estimator", bound=type)


def _is_own_reservoir(value: object) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch(r"[\w.]+:\w+", value))
    return isinstance(value, Reservoir) or callable(value)


@dataclass(frozen=True, kw_only=True)
class Choices(PartSettings):
    """The settings that choose a model's parts, and seed its random draws."""

    reservoir: Any = setting(
        "auto",
        either(
            one_of("auto", *RESERVOIRS.entries),
            Allowed("your own as 'module:Class', a class or an object", _is_own_reservoir),
        ),
        "The kind of reservoir; auto takes the signal recipe's, the image recipe's if image_shape "
        "is given, or esn if the readout or other features than pooled are named.",
    )
    random_state: Any = setting(
        0, whole_number(at_least=0), "The seed of every random draw, such as the reservoir's."
    )
    features: str = setting(
        "auto",
        one_of("auto", *feature_names()),
        "What is kept of the states: the last one, their norms, statistics pooled over time, or "
        "all of them.",
    )
    trial: int | None = setting(
        None,
        whole_number(at_least=0),
        "Draw the same reservoir as this trial of a study with the same seed does.",
    )
    readout: str = setting(
        "auto",
        one_of("auto", *readout_names()),
        "How features become a class: ridge trains output weights, on states for each time apart; "
        "ordinary_ridge is one regression, which discriminant refines; subspace takes the nearest "
        "class subspace.",
    )


def _classes_in(registry: Registry[object], base: type = object) -> list[type[PartSettings]]:
    entries = registry.entries.values()
    return [entry.settings_class for entry in entries if issubclass(entry.part_class, base)]


def _gathered(*classes: type[PartSettings]) -> dict[str, Setting]:
    by_name: dict[str, list[Setting]] = defaultdict(list)
    for settings_class in classes:
        for name, declared in settings_class.declared().items():
            by_name[name].append(declared)
    return {name: merged(each) for name, each in by_name.items()}


def _without(declared: dict[str, Setting], *names: str) -> dict[str, Setting]:
    return {name: each for name, each in declared.items() if name not in names}


_ENCODER = [*_classes_in(RESERVOIRS), OwnSettings, *_classes_in(FEATURES), PreparationSettings]
# The arguments by name: all, all but the readout's, and those of a reservoir that has states.
SETTINGS = _gathered(Choices, *_ENCODER, *_classes_in(READOUTS))
ENCODER_SETTINGS = _without(_gathered(Choices, *_ENCODER), "readout")
_RESERVOIR = _gathered(Choices, *_classes_in(RESERVOIRS, Reservoir), OwnSettings)
RESERVOIR_SETTINGS = _without(_RESERVOIR, "features", "trial", "readout")


def declaration(name: str, kind: str | None) -> Setting:
    """Return a setting's default and allowed values for one kind of reservoir."""
    entry = RESERVOIRS.entries.get(kind or "")
    own = entry.settings_class.declared() if entry else {}
    return (SETTINGS | OwnSettings.declared() | own)[name]


def fields_for(declared: Mapping[str, Setting]) -> Any:
    """Return a dataclass with a keyword argument for each setting, to be used as a base class."""
    fields = [(name, Any, each.default) for name, each in declared.items()]
    return make_dataclass("SettingFields", fields, kw_only=True, eq=False, repr=False)


_SettingFields: Any = fields_for(SETTINGS)


class Settings(_SettingFields):
    """All the settings of one model, as attributes. Each is checked when the object is made."""

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        for name, declared in SETTINGS.items():
            declared.check(name, vars(self)[name])


def document_settings(declared: Mapping[str, Setting]) -> Callable[[Estimator], Estimator]:
    """Return a class decorator that lists the settings where the docstring says ``{settings}``."""
    entries = []
    for name, each in declared.items():
        entries.append(f"{name} : {each.allowed.description}, default={each.default!r}")
        entries.append(textwrap.indent(textwrap.fill(each.help, 88), "    "))

    def decorate(estimator: Estimator) -> Estimator:
        # Python 3.13 and later strip a docstring's indentation, so do that in every version.
        template = inspect.cleandoc(estimator.__doc__ or "")
        estimator.__doc__ = template.replace("{settings}", "\n".join(entries))
        return estimator

    return decorate
