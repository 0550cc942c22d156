"""Tell rescore's own settings from those that an entry passes to a user's class."""

from typing import Any

from rescore.features.base import FEATURES
from rescore.readouts.base import READOUTS
from rescore.reservoirs.interface import SizeAndGain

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
