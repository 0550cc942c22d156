"""Write the manual's table of settings from their declarations. ``make reference`` runs this."""

import sys

from rescore.data.preparation import PreparationSettings
from rescore.features.base import FEATURES
from rescore.model.settings import SETTINGS
from rescore.readouts.base import READOUTS
from rescore.report.rendering import render
from rescore.reservoirs.interface import RESERVOIRS
from rescore.reservoirs.own import OwnSettings
from rescore.support.settings import Setting


def settings_page() -> str:
    """Return the Markdown of docs/settings.md, with a row for each declaration of each setting."""
    rows = [
        {"name": name, "declaration": declaration, "users": users}
        for name in SETTINGS
        for declaration, users in (_users_of(name) or {SETTINGS[name]: []}).items()
    ]
    return render("settings.md.j2", rows=rows)


def _users_of(setting: str) -> dict[Setting, list[str]]:
    settings_classes = {
        name: entry.settings_class
        for registry in (RESERVOIRS, FEATURES, READOUTS)
        for name, entry in registry.entries.items()
    }
    settings_classes |= {"your own reservoir": OwnSettings, "preparation": PreparationSettings}
    users: dict[Setting, list[str]] = {}
    for name, own in settings_classes.items():
        if setting in own.declared():
            users.setdefault(own.declared()[setting], []).append(name)
    return users


if __name__ == "__main__":
    sys.stdout.write(settings_page())
