"""Expand an entry of the config into its cells, and check each, for a data set or for the tasks."""

import hashlib
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rescore.io.tables import Row
from rescore.model.config import bad_key
from rescore.model.drawing import draw_reservoir
from rescore.model.parts import parts_of, unused
from rescore.model.settings import SETTINGS, Settings, declaration
from rescore.reservoirs.interface import RESERVOIRS
from rescore.study.cell import BEST_RANDOM, ONE_RANDOM, Cell, MaskTuning, Tuning
from rescore.study.config.values import Values, is_ours, is_users_class, with_values
from rescore.study.plan.entries import (
    DESIGNED_MASKS,
    Budgets,
    Entry,
    is_designed,
    lists_and_ranges,
)
from rescore.support.errors import InputError

# These values make any built-in reservoir quick to draw.
_SMALLEST = {"nodes": 2, "density": 1.0, "mask": SETTINGS["mask"].default}


def cells_of(
    name: str,
    entry: Entry,
    key: str,
    shared: Values,
    budgets: Budgets,
    readouts: tuple[str, ...] = (),
) -> Iterator[Cell]:
    """Yield a cell for each combination of the values that an entry lists.

    ``key`` is the entry's config key, for error messages. ``shared`` holds the study-wide settings,
    which apply wherever the reservoir, its features or its ``readouts`` use them.
    """
    swept, ranges = lists_and_ranges(entry, key)
    tuning = Tuning(ranges=ranges, budget=budgets.settings, mask=None) if ranges else None
    lowest = {setting: bounds["low"] for setting, bounds in ranges.items()}
    highest = {setting: bounds["high"] for setting, bounds in ranges.items()}
    for combination in itertools.product(*swept.values()):
        own = dict(zip(swept, combination, strict=True))
        folder, mask = _folder(name, own), own.get("mask")
        try:
            if is_designed(mask):
                own = _with_random_mask(entry["kind"], own, is_size_searched="nodes" in ranges)
            ends = [own | lowest, own | highest] if ranges else [own]
            settings = [_settings(entry["kind"], end, shared, readouts) for end in ends]
            bounded = [_has_bounds(values) for values in settings]
        except InputError as error:
            raise bad_key(key, error) from None
        cell = Cell(
            folder, _columns(name, own), settings[-1], tuning, readouts, has_bounds=all(bounded)
        )
        yield from _designed_with_controls(cell, mask, budgets) if is_designed(mask) else [cell]


def control_folder(designed_folder: str, control: str) -> str:
    """Return the folder of a designed mask's control, which is BEST_RANDOM or ONE_RANDOM."""
    return f"{designed_folder}-{control.replace(' ', '_')}"


def _with_random_mask(kind: str, own: Values, is_size_searched: bool) -> Values:
    if is_users_class(kind):
        raise InputError("only the `mask` of a built-in kind, such as tdr, can be designed")
    if "mask" not in RESERVOIRS.entries[kind].settings_class.declared():
        raise InputError(f"the kind {kind} takes no `mask`, so there is none to design")
    size = (
        {} if is_size_searched else {"nodes": own.get("nodes", declaration("nodes", kind).default)}
    )
    return own | size | {"mask": DESIGNED_MASKS[own["mask"]]}


def _designed_with_controls(plain: Cell, mask: Any, budgets: Budgets) -> Iterator[Cell]:
    """Yield the cell with an optimised mask, with the best of as many random ones, and with one.

    All three start from the random mask of ``plain``, with which any ranges are searched.
    """
    ranges = plain.tuning or Tuning(ranges={}, budget=0, mask=None)

    def with_mask(method: Any) -> Cell:
        is_binary = DESIGNED_MASKS[mask] == "binary"
        chosen = MaskTuning(method=method, is_binary=is_binary, budget=budgets.masks)
        return replace(plain, tuning=ranges | {"mask": chosen})

    yield replace(with_mask("designed"), columns=plain.columns | {"mask": mask})
    for label, control in {BEST_RANDOM: with_mask("best random"), ONE_RANDOM: plain}.items():
        columns = plain.columns | {"reservoir": f"{plain.name} ({label})"}
        folder = control_folder(plain.folder, label)
        yield replace(control, folder=folder, columns=columns, control_of=plain.name)


def _settings(kind: str, own: Values, shared: Values, readouts: tuple[str, ...]) -> Values:
    """Merge a reservoir's ``own`` settings with the ``shared`` ones that affect it.

    The other shared settings are dropped, so that an edit to one reruns only the jobs that use it.
    """
    changed = {name: value for name, value in shared.items() if value != SETTINGS[name].default}
    values = with_values({"reservoir": kind} | changed, own)
    models = [Settings(**values, readout=readout) for readout in readouts or ["auto"]]
    ignored = set.intersection(*(set(unused(model)) for model in models))
    if refused := [name for name in own if name in ignored and is_ours(name, kind)]:
        raise InputError(f"the kind {kind} takes no `{refused[0]}` beside these settings")
    return {name: value for name, value in values.items() if name not in ignored}


def _has_bounds(values: Values) -> bool:
    """Draw a small reservoir and ask it. That also refuses settings that conflict.

    A user's class is not asked, since only the jobs import it.
    """
    settings = Settings(**values | _SMALLEST)
    parts = parts_of(settings)
    return bool(parts.kind and parts.has_states and draw_reservoir(settings, 1).has_bounds)


def _columns(name: str, own: Values) -> Row:
    """A searched setting gets no value here, since each trial chooses its own."""
    columns: Row = {"reservoir": name, "nodes": None, "alpha": None}
    for setting, value in own.items():
        if setting != "features":  # It has a column among those of the readout.
            columns[setting] = json.dumps(value) if isinstance(value, list | dict) else value
    return columns


def _folder(name: str, values: Values) -> str:
    sizes = [str(values[key]) for key in ("nodes", "alpha") if key in values]
    rest = [f"{key}_{values[key]}" for key in sorted(values.keys() - {"nodes", "alpha"})]
    folder = "-".join([name, *sizes, *rest])
    if re.fullmatch(r"[\w.-]{1,120}", folder, re.ASCII):
        return folder
    digest = hashlib.sha256(folder.encode()).hexdigest()[:12]
    return "-".join([name[:60].replace(" ", "_"), *sizes, digest])
