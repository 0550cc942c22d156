"""Work out from the config what a study runs on each data set. No data is read here."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from rescore.analysis.facts import RAW
from rescore.data.builtin import SIZES
from rescore.model.config import as_list, bad_key
from rescore.model.parts import parts_of
from rescore.model.presets import SIGNAL_RESERVOIR, feature_names, readout_names
from rescore.model.settings import Settings
from rescore.paper import config as paper
from rescore.study.cell import INPUT, Cell
from rescore.study.config.checks import check_settings
from rescore.study.config.keys import Config, Dataset, Source
from rescore.study.config.survey import Survey
from rescore.study.config.values import Values
from rescore.study.plan.cells import cells_of
from rescore.study.plan.entries import Budgets, Entry, budgets_of

RECORDED = "recorded"  # both the kind of reservoir and the name of a data set's own recorded states
_EVERY_FEATURE = list(dict.fromkeys(["norms", "states", "pooled", "last", *feature_names()]))
# Nothing is known of what suits a device, so validation chooses among all of these.
_READOUTS = ["ordinary_ridge", "discriminant", *paper.READOUTS]
_RECORDING = {"kind": RECORDED, "features": _EVERY_FEATURE, "readout": _READOUTS}


def plans_of(config: Config) -> dict[str, "Plan"]:
    """Return the plan of each data set that the config key ``dataset`` names."""
    return {name: Plan.of(config, name) for name in config.names}


@dataclass(frozen=True)
class Plan:
    """What a study runs on one data set. The workflow's rules take their params from here."""

    name: str
    config: Config  # with this data set alone, and its overrides applied to the top-level sections
    entry: Dataset  # the data set's entry under `datasets`

    @classmethod
    def of(cls, config: Config, name: str) -> Self:
        """Plan one data set's study, and make every check that needs no data."""
        own = config.for_dataset(name)
        plan, entry = cls(name, own, own.entry), own.entry
        if not plan.cells:
            raise bad_key("reservoirs", "`esn` and `tdr` are null, so a study needs an entry here")
        if entry.builtin in SIZES and entry.front_end != "spectrum":  # Its sizes are known.
            check_settings(Survey.of_builtin(entry.builtin, plan.split), own)
        return plan

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """Every cell to run, by its folder."""
        self._check_names()
        grids: list[Cell] = []
        own: list[Cell] = []
        points: list[Cell] = []
        if self.entry.holds_states:
            own += self._cells_of(RECORDED, _RECORDING, self._key, self._for_states)
        for name, entry in self.grids.items():
            grids += self._cells_of(name, entry, name, self._for_inputs)
        for name, entry in self._entries.items():
            own += self._cells_of(name, entry, f"reservoirs.{name}", self._for_inputs)
        for name in self.entry.operating_points:
            key = f"{self._key}.operating_points.{name}"
            cells = self._cells_of(name, _RECORDING, key, self._for_states)
            points += [replace(cell, source=name) for cell in cells]
        raw = self._raw_input_like([*own, *points]) if self.has_inputs else []
        return {cell.folder: cell for cell in [*grids, *own, *raw, *points]}

    @property
    def grids(self) -> dict[str, dict[str, Any]]:
        """The entries that stand for the paper's grids. Its claims are judged on these alone."""
        return self.config.grid_entries if self.has_inputs else {}

    @cached_property
    def budgets(self) -> Budgets:
        return budgets_of(self.config.entries)

    @property
    def sources(self) -> dict[str, Source]:
        """The data to load, by name. The first is split, and the others follow it row by row."""
        entry, points = self.entry, self.entry.operating_points
        if entry.builtin or entry.files:
            return {INPUT: entry, **points}
        return {name: x.model_copy(update=entry.layout | x.layout) for name, x in points.items()}

    @property
    def has_inputs(self) -> bool:
        """Whether the data set has signals to drive a reservoir with, and not only states."""
        return INPUT in self.sources and not self.entry.holds_states

    @cached_property
    def reservoirs(self) -> dict[str, Cell]:
        """The cells with a state at each step, but only one of those that differ in features."""
        first: dict[str, Cell] = {}
        for cell in self.cells.values():
            if parts_of(Settings(**cell.settings)).has_states:
                first.setdefault(repr(cell.columns), cell)
        return {cell.folder: cell for cell in first.values()}

    @property
    def simulated(self) -> list[str]:
        """The folders of the ``reservoirs`` that can be driven with any input."""
        return [folder for folder, x in self.reservoirs.items() if x.kind not in ("none", RECORDED)]

    @property
    def tuned(self) -> list[str]:
        """The folders of the cells that need a search, for settings or for a mask."""
        return [folder for folder, cell in self.cells.items() if cell.tuning]

    @property
    def designed(self) -> list[str]:
        """The folders of the cells whose mask is optimised."""
        return [folder for folder, cell in self.cells.items() if cell.has_designed_mask]

    @property
    def preparation(self) -> Values:
        """The model settings that say how input signals are preprocessed, such as their scaling."""
        if not self.has_inputs:
            return {"scale": "none", "front_end": "none"}
        return self.entry.model_dump(include={"scale", "front_end", "sample_rate"})

    @property
    def raw_input(self) -> Values:
        """The model settings of the paper's baseline."""
        return self.preparation | paper.BASELINE | {"omega_step": self.config.omega_step}

    @property
    def recipes(self) -> dict[str, Values]:
        """The settings of rescore's own recipes for this data, by their names in improved.csv."""
        if self.image_shape:
            return {"image": {"image_shape": self.image_shape}}
        signal = self.entry.model_dump(include={"front_end", "sample_rate"})
        signal["reservoir"] = SIGNAL_RESERVOIR
        return {"signal": signal, "signal_subspace": signal | {"readout": "subspace"}}

    def values_to_try(self, readout: str) -> dict[str, Any]:
        """Return a readout's name with the values that the config lists for it, such as ranks."""
        config = self.config
        return config.values_to_try(readout, config.omega_step, config.validation.algorithm_1)

    @property
    def split(self) -> dict[str, Any]:
        """The seed and the training-set size for each trial's split into training and test."""
        size = self.entry.split
        return {"seed": self.config.seed} | (size.model_dump() if size else {})

    @property
    def folds(self) -> dict[str, int]:
        """The settings of the validation folds, as the arguments of ``Trial.folds``."""
        validation = self.config.validation.model_dump(include={"folds", "enough"})
        return validation | {"seed": self.config.seed}

    @property
    def facts(self) -> dict[str, Any]:
        """The fields of ``Facts`` that the config alone tells."""
        kinds = {cell.name: cell.kind for cell in self.cells.values()}
        return {
            "name": self.name,
            "is_paper_set": self.entry.builtin == "usps",
            "kinds": kinds,
            "own_reservoirs": [name for name in kinds if name not in (RAW, *self.grids)],
        }

    @property
    def image_shape(self) -> tuple[int, int] | None:
        """The height and width of a signal, if the signals are images."""
        if self.entry.image_shape or self.entry.builtin not in SIZES:
            return self.entry.image_shape
        side = SIZES[self.entry.builtin][0]
        return side, side

    @property
    def figures(self) -> tuple[str, ...]:
        cells = [cell for cell in self.cells.values() if cell.name != RAW]
        has_swept_setting = len({repr(x.columns) for x in cells}) > len({x.name for x in cells})
        applies = dict.fromkeys(paper.GRID_FIGURES, bool(self.grids)) | {
            "samples": True,
            "standings": True,
            "separation": self.reservoirs,
            "accuracy": True,
            "settings": has_swept_setting,
            "operating_points": self.entry.operating_points,
            "confusion": True,
            "ranks": any(paper.RANKED in cell.readouts for cell in self.reservoirs.values()),
            "bounds": any(cell.has_bounds for cell in self.cells.values()),
            "improved": self.has_inputs,
        }
        return tuple(name for name, does_apply in applies.items() if does_apply)

    @property
    def _key(self) -> str:
        return f"datasets.{self.name}"

    @property
    def _for_states(self) -> Values:
        return {"random_state": self.config.seed, "omega_step": self.config.omega_step}

    @property
    def _for_inputs(self) -> Values:
        driving = {"activation": self.config.activation, "image_shape": self.image_shape}
        return self._for_states | self.preparation | (driving if self.has_inputs else {})

    @property
    def _entries(self) -> dict[str, dict[str, Any]]:
        """With no inputs to drive a reservoir, only entries of the kind "recorded" can apply."""
        entries = self.config.entries
        if self.has_inputs:
            return entries
        has_states = self.entry.holds_states
        return {name: x for name, x in entries.items() if has_states and x.get("kind") == RECORDED}

    def _check_names(self) -> None:
        taken = {INPUT, RECORDED, *self.grids}
        keys = [("reservoirs", name) for name in self._entries]
        keys += [(f"{self._key}.operating_points", name) for name in self.entry.operating_points]
        for section, name in keys:
            if name in taken:
                problem = f"the name {name!r} stands for another reservoir, so take another"
                raise bad_key(f"{section}.{name}", problem)
            taken.add(name)

    def _cells_of(self, name: str, entry: Entry, key: str, shared: Values) -> Iterator[Cell]:
        readouts = tuple(dict.fromkeys(map(str, as_list(entry.get("readout", [*paper.READOUTS])))))
        if not readouts or not set(readouts) <= set(readout_names()):
            raise bad_key(f"{key}.readout", f"give one or more of {', '.join(readout_names())}")
        rest = {word: written for word, written in entry.items() if word != "readout"}
        return cells_of(name, rest, key, shared, self.budgets, readouts)

    def _raw_input_like(self, cells: list[Cell]) -> Iterator[Cell]:
        """Give the raw input the same features and readouts, so that none wins by those alone."""
        readouts: dict[str, set[str]] = defaultdict(set)
        for cell in cells:
            for readout in cell.readouts:
                parts = parts_of(Settings(**cell.settings, readout=readout))
                readouts[parts.feature_name].add(readout)
        for features in sorted(readouts, key=_EVERY_FEATURE.index):
            entry = {"kind": "none", "features": features, "readout": sorted(readouts[features])}
            yield from self._cells_of(RAW, entry, self._key, self._for_inputs)
