"""Work out which reservoir, features and readout a model's settings select."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rescore.data.preparation import PreparationSettings
from rescore.features.base import FEATURES, Features
from rescore.model import presets
from rescore.model.settings import SETTINGS, Choices, Settings, declaration
from rescore.readouts.base import READOUTS, Readout
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import RESERVOIRS, BaseReservoir, PoolingReservoir
from rescore.reservoirs.own import OwnSettings
from rescore.support.errors import InputError
from rescore.support.settings import PartSettings


@dataclass(frozen=True)
class Parts:
    """The reservoir, features and readout that a model's settings select, by registered name."""

    kind: str | None  # None for a user's own reservoir
    features: str
    readout: str
    values: dict[str, Any]  # the settings, with the preset's fixed values laid over them

    @property
    def reservoir_class(self) -> type[BaseReservoir]:
        """The class of a built-in reservoir, or ``Reservoir`` for a user's own."""
        return RESERVOIRS.entries[self.kind].part_class if self.kind else Reservoir

    @property
    def readout_class(self) -> type[Readout]:
        return READOUTS.entries[self.readout].part_class

    @property
    def has_states(self) -> bool:
        """Whether the reservoir returns a state per time step, and not one summary per signal."""
        return issubclass(self.reservoir_class, Reservoir)

    @property
    def feature_name(self) -> str:
        """The value of the setting ``features`` that stands for the selected features."""
        return self.features if self.has_states else "pooled"

    def value(self, name: str) -> Any:
        """Return the value that a setting of the reservoir has, whether it was given or not."""
        given = self.values[name]
        return declaration(name, self.kind).default if given is None else given

    def preparation_settings(self) -> PreparationSettings:
        return PreparationSettings.picked_from(self.values)

    def reservoir_settings(self) -> PartSettings:
        """Return the reservoir's settings, which are empty if the user passed a built one."""
        if self.kind:
            return RESERVOIRS.entries[self.kind].settings_class.picked_from(self.values)
        if isinstance(self.values["reservoir"], Reservoir):
            return PartSettings()
        return OwnSettings.picked_from(self.values)

    def make_features(self) -> Features:
        return FEATURES.entries[self.features].part_class.picked_from(self.values)

    def readout_settings(self) -> PartSettings:
        return READOUTS.entries[self.readout].settings_class.picked_from(self.values)

    def modules(self, with_readout: bool = True) -> list[str]:
        """Return the modules that define the parts, in which the workflow looks for edits."""
        classes = [self.reservoir_class, FEATURES.entries[self.features].part_class]
        if with_readout:
            classes.append(self.readout_class)
        return [part_class.__module__ for part_class in classes]


def parts_of(settings: Settings) -> Parts:
    """Return the parts that the settings select, or refuse a combination that cannot work."""
    kind = _kind_of(settings)
    preset = presets.PRESETS.get(kind or "", presets.Preset())
    pools = kind is not None and issubclass(RESERVOIRS.entries[kind].part_class, PoolingReservoir)
    if pools and settings.features not in ("auto", "pooled"):
        raise InputError(
            f"The reservoir {kind!r} pools its states as it runs, so it has no features "
            f"{settings.features!r}. Take 'pooled', or another reservoir."
        )
    is_for_images = kind == presets.IMAGE_RESERVOIR
    if is_for_images and (settings.image_shape is None or settings.front_end == "spectrum"):
        raise InputError(f"The reservoir {kind!r} needs `image_shape`, and takes no `front_end`.")

    readout: str = settings.readout
    if readout == "auto":
        is_usual = settings.features in ("auto", preset.usual_features)
        readout = preset.usual_readout if is_usual else "ridge"
    features = presets.POOLED_BY_RESERVOIR if pools else settings.features
    if features == "auto":
        features = "states" if readout.endswith("ridge") else preset.usual_features
    if (features, readout) == ("states", "ridge"):
        readout = presets.RIDGE_ON_STATES
    readout = preset.readout_variants.get(readout, readout)
    return Parts(kind, features, readout, vars(settings) | preset.fixed)


def _kind_of(settings: Settings) -> str | None:
    kind = settings.reservoir
    if not isinstance(kind, str) or ":" in kind:
        return None
    if kind != "auto":
        return kind
    if settings.readout != "auto" or settings.features not in ("auto", "pooled"):
        return presets.PAPER_RESERVOIR
    return presets.SIGNAL_RESERVOIR if settings.image_shape is None else presets.IMAGE_RESERVOIR


def options_for(settings: Settings) -> list[Settings]:
    """Return the settings between which a classifier chooses on its training signals.

    Nobody knows in advance where a device keeps what it knows. So for recorded states, whichever of
    the features and the readout is "auto" takes each value in turn, the most usual one first.
    """
    if settings.reservoir != "recorded" or "auto" not in (settings.features, settings.readout):
        return [settings]
    every = dict.fromkeys(["states", *presets.feature_names()])
    features = every if settings.features == "auto" else [settings.features]
    readouts = presets.READOUTS_FOR_RECORDED.get(settings.readout, [settings.readout])
    return [replace(settings, features=x, readout=y) for y in readouts for x in features]


def unused(settings: Settings) -> list[str]:
    """Return the names of the settings that differ from their defaults but have no effect."""
    parts = parts_of(settings)
    used = set(Choices.declared())
    for own in (
        parts.preparation_settings(),
        parts.reservoir_settings(),
        parts.make_features(),
        parts.readout_settings(),
    ):
        used |= own.declared().keys() - own.without_effect()
    if parts.readout_class.streams_states:  # it reads the states directly, so never squared
        used.discard("norm")

    # A preset's fixed value takes the place of the user's.
    in_effect = {name: SETTINGS[name].default for name in SETTINGS.keys() - used}
    in_effect |= {name: parts.values[name] for name in used}
    changed = {x: value for x, value in vars(settings).items() if value is not in_effect[x]}
    return [
        name
        for name, value in changed.items()
        if not any(np.array_equal(value, x) for x in (in_effect[name], SETTINGS[name].default))
    ]


def warn_of_unused(settings: Settings) -> None:
    """Warn if the user changed a setting that has no effect on the selected kind of model."""
    names = sorted(set.intersection(*(set(unused(option)) for option in options_for(settings))))
    if names:
        kind = parts_of(settings).kind
        reservoir = f"the reservoir {kind!r}" if kind else "your own reservoir"
        warnings.warn(
            f"Setting {', '.join(names)} has no effect with {reservoir} and these features and "
            "readout. The manual's table of settings says which parts use each.",
            stacklevel=4,
        )


def for_data(settings: Settings, description: Mapping[str, Any]) -> Settings:
    """Return the settings, adapted to the ``description`` of the training files if they are sound.

    Sound is turned into spectra before it enters the reservoir, unless the user chose another
    ``front_end``. The sampling rate for that comes from the files, unless the user gave one.
    """
    takes_waveforms = parts_of(settings).kind not in ("recorded", presets.IMAGE_RESERVOIR)
    is_sound = description.get("is_sound") and takes_waveforms
    if settings.front_end == "spectrum" or (settings.front_end == "auto" and is_sound):
        rate = settings.sample_rate or description.get("sample_rate")
        return replace(settings, front_end="spectrum", sample_rate=rate)
    return settings
