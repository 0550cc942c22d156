"""Convert the settings written in a config to the types and structure that a model takes."""

from contextlib import suppress
from typing import Any

from rescore.features.base import FEATURES
from rescore.model.settings import SETTINGS
from rescore.readouts.base import READOUTS
from rescore.reservoirs.settings import SizeAndGain

Values = dict[str, Any]  # the values of some settings, by name

# rescore handles these settings even for a user's reservoir class. Any others go to that class.
_OURS_BESIDE_ANY_RESERVOIR = {
    *("features", "readout", "scale", "front_end"),
    *SizeAndGain.declared(),
    *(
        name
        for registry in (FEATURES, READOUTS)
        for part in registry.entries.values()
        for name in part.settings_class.declared()
    ),
}


def is_users_class(kind: str) -> bool:
    """Return whether a kind of reservoir is written as "module:Class"."""
    return ":" in kind


def is_ours(setting: str, kind: str) -> bool:
    """Return whether rescore declares this setting, as opposed to passing it to a user's class."""
    return not is_users_class(kind) or setting in _OURS_BESIDE_ANY_RESERVOIR


def with_values(settings: Values, written: Values) -> Values:
    """Return a model's ``settings``, overridden by those ``written`` in a reservoir's config entry.

    The values that are meant for a user's class go into the setting ``options``.

    >>> with_values({"reservoir": "mine:Ring"}, {"nodes": 8, "phase": 0.1})
    {'reservoir': 'mine:Ring', 'nodes': 8, 'options': {'phase': 0.1}}
    """
    kind = settings["reservoir"]
    if not is_users_class(kind):
        return settings | written
    ours = {name: value for name, value in written.items() if is_ours(name, kind)}
    options = {name: value for name, value in written.items() if name not in ours}
    return settings | ours | {"options": settings.get("options", {}) | options}


def parsed(value: Any) -> Any:
    """Turn text that spells a number or a boolean into one, also within lists.

    YAML leaves 1e-4 as text, and ``--config`` does so with every nested value.
    """
    if isinstance(value, list):
        return list(map(parsed, value))
    if not isinstance(value, str):
        return value
    for number in (int, float):
        with suppress(ValueError):
            return number(value)
    return {"true": True, "false": False}.get(value.lower(), value)


def typed(setting: str, value: Any) -> Any:
    """Convert a config value to the type of its model setting, so that 2 and 2.0 are one value.

    A value that does not fit the type is returned as it is, for the setting's check to refuse.

    >>> typed("alpha", 2), typed("nodes", "5.0"), typed("nodes", 5.5)
    (2.0, 5, 5.5)
    """
    value, declared = parsed(value), SETTINGS[setting].allowed.type
    is_whole = type(value) is int or (type(value) is float and value.is_integer())
    if is_whole and declared in (int, float):
        return declared(value)
    return tuple(value) if isinstance(value, list) and declared is tuple else value
