"""Expand a reservoir's entry in the config into the cells of a classification study.

A *cell* is one reservoir with one value for each of its settings. In each trial, it classifies the
test signals once with each of its readouts.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rescore.io.tables import Row
from rescore.model.drawing import draw_reservoir
from rescore.model.parts import Parts, parts_of, unused
from rescore.model.presets import readout_names
from rescore.model.settings import SETTINGS, Settings
from rescore.study.config.entries import Budgets, Variant, variants_of_entry
from rescore.study.config.survey import INPUT, bad_key
from rescore.study.config.values import Values, is_ours, with_values
from rescore.support.errors import InputError

PAPER_READOUTS = ("ridge", "subspace")
# These kinds pass their input through, so they have no dynamics to simulate.
_PASS_THROUGH_KINDS = ("none", "recorded")
# These values make any built-in reservoir quick to draw.
_SMALLEST = {"nodes": 2, "density": 1.0, "mask": SETTINGS["mask"].default}


@dataclass(frozen=True)
class Cell:
    """One point of a study's grid: a reservoir with a value or a search range for each setting."""

    variant: Variant  # what the config asked for
    columns: Row  # the first columns of each of the cell's rows in the result tables
    settings: Values  # of its models; a searched setting holds the top of its range
    source: str  # the signals that it reads: "input", or the name of an operating point
    readouts: tuple[str, ...]
    has_states: bool  # false for a reservoir that pools its states as it runs
    has_bounds: bool  # whether the paper's bounds on the distance between states apply to it

    @property
    def name(self) -> str:
        """The name of this reservoir in the result tables."""
        return self.variant.name

    @property
    def is_simulated(self) -> bool:
        """Whether a reservoir is simulated here. It is not for raw input or recorded states."""
        return self.variant.kind not in _PASS_THROUGH_KINDS

    @property
    def param(self) -> dict[str, Any]:
        """The Snakemake param that describes this reservoir to a job, as plain values.

        It holds the reservoir's columns in the result tables, its settings, and the names of the
        settings that a search chooses.
        """
        tuning = self.variant.tuning
        searched = list(tuning["ranges"]) if tuning else []
        return {"columns": self.columns, "settings": self.settings, "searched": searched}

    def parts(self, readout: str) -> Parts:
        """Return the components (reservoir, features, readout) of the model with ``readout``."""
        return parts_of(Settings(**self.settings, readout=readout))


def cells_of(
    name: str,
    entry: Mapping[str, Any],
    shared: Values,
    key: str,
    budgets: Budgets,
    source: str = INPUT,
) -> Iterator[Cell]:
    """Yield a cell for each combination of the settings that a reservoir's config entry lists.

    ``key`` is the entry's config key, for error messages. ``shared`` holds the study-wide settings,
    which apply wherever the reservoir, its features or its readouts use them.
    """
    readouts = _readouts(entry.get("readout", list(PAPER_READOUTS)), f"{key}.readout")
    rest = {word: given for word, given in entry.items() if word != "readout"}
    for variant in variants_of_entry(name, rest, key, budgets):
        try:
            yield _cell(variant, shared, readouts, source)
        except InputError as error:
            raise bad_key(key, str(error).rstrip(".")) from None


def _readouts(given: Any, key: str) -> tuple[str, ...]:
    names = [str(name) for name in given] if isinstance(given, list) else [str(given)]
    if not names or not set(names) <= set(readout_names()):
        raise bad_key(key, f"give one or more of {', '.join(readout_names())}")
    return tuple(dict.fromkeys(names))


def _cell(variant: Variant, shared: Values, readouts: tuple[str, ...], source: str) -> Cell:
    """Build the ``Cell`` for one combination of an entry's settings, and check those settings.

    A setting that has a search range is checked at both ends of the range.
    """
    ends = [_settings(variant.kind, own, shared, readouts) for own in variant.at_range_ends()]
    models = [Settings(**values, readout=readouts[0]) for values in ends]
    has_states = parts_of(models[0]).has_states
    bounded = [_has_bounds(model) for model in models]
    return Cell(variant, _columns(variant), ends[-1], source, readouts, has_states, all(bounded))


def _settings(kind: str, own: Values, shared: Values, readouts: tuple[str, ...]) -> Values:
    """Merge a reservoir's ``own`` settings with the study-wide ``shared`` ones that affect it.

    The other shared settings are dropped, so that an edit to one reruns only the jobs that use it.
    """
    changed = {name: value for name, value in shared.items() if value != SETTINGS[name].default}
    values = with_values({"reservoir": kind} | changed, own)
    ignored = set.intersection(*(set(unused(Settings(**values, readout=x))) for x in readouts))
    if refused := [name for name in own if name in ignored and is_ours(name, kind)]:
        raise InputError(f"the kind {kind} takes no `{refused[0]}` beside these settings")
    return {name: value for name, value in values.items() if name not in ignored}


def _has_bounds(settings: Settings) -> bool:
    """Return whether the paper's bounds on the distance between states apply to this reservoir.

    The answer is False for a user's class, which only the jobs import. A built-in kind is drawn at
    a small size, which also refuses bad combinations, such as alpha above 1 with no radius.
    """
    parts = parts_of(settings)
    if not (parts.kind and parts.has_states):
        return False
    return draw_reservoir(replace(settings, **_SMALLEST), 1, np.random.default_rng(0)).has_bounds


def _columns(variant: Variant) -> Row:
    """Return the columns that identify a reservoir in the result tables: its name and settings.

    A searched setting gets no value here, since each trial chooses its own.
    """
    columns: Row = {"reservoir": variant.name, "nodes": None, "alpha": None}
    for name, value in variant.values.items():
        if name != "features":  # It has a column among those of the readout.
            columns[name] = json.dumps(value) if isinstance(value, list | dict) else value
    if variant.designed_mask and not variant.control:
        columns["mask"] = variant.designed_mask
    return columns
