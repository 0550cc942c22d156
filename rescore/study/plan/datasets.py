"""Work out from the config what a study runs on each data set. No data is read here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from rescore.analysis.facts import RAW
from rescore.data.builtin import SIZES
from rescore.model.presets import SIGNAL_RESERVOIR
from rescore.study.config.entries import budget_notices
from rescore.study.config.keys import (
    PAPER_GRIDS,
    Config,
    Dataset,
    Ridge,
    Section,
    Source,
    Subspace,
    Validation,
    validated,
)
from rescore.study.config.survey import INPUT, Survey, bad_key, check_settings
from rescore.study.config.values import Values
from rescore.study.plan.cells import Cell
from rescore.study.plan.contenders import RECORDED, Contenders

# These folders under results/ do not belong to a data set.
COMPARISON, OVERVIEW, TASKS = "comparison", "overview", "tasks"
# A data set may override single keys of these sections.
_OVERRIDABLE: dict[str, type[Section]] = {
    **PAPER_GRIDS,
    "ridge": Ridge,
    "subspace": Subspace,
    "validation": Validation,
}


def plans_of(config: Config) -> dict[str, "Plan"]:
    """Return a ``Plan`` of what to run for each data set that the config key ``dataset`` names."""
    if config.dataset is None:
        if not config.tasks:
            raise bad_key("dataset", "it is null and `tasks` is empty, so there is nothing to run")
        return {}
    names = config.dataset if isinstance(config.dataset, list) else [config.dataset]
    if not names:
        raise bad_key("dataset", "the list is empty; write null to run the tasks alone")
    return {name: Plan.of(config, name) for name in map(str, names)}


@dataclass(frozen=True)
class Plan:
    """What a study runs on one data set. The workflow's rules take their params from here."""

    name: str
    config: Config  # with this data set alone, and its overrides applied to the top-level sections
    entry: Dataset  # the data set's entry under `datasets`

    @classmethod
    def of(cls, config: Config, name: str) -> Self:
        """Plan one data set's study, and make every check that needs no data."""
        entry = _entry_of(config, name)
        plan = cls(name, _with_overrides(config, name, entry), entry)
        if not plan.cells:
            raise bad_key("reservoirs", "`esn` and `tdr` are null, so a study needs an entry here")
        if entry.builtin in SIZES and entry.front_end != "spectrum":  # Its sizes are known.
            check_settings(Survey.of_builtin(entry.builtin, plan.split), **plan.demands)
        return plan

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """Every cell (a reservoir with one combination of settings) to run, by its folder name."""
        driving = {"activation": self.config.activation, "image_shape": self.image_shape}
        for_inputs = self.preparation | driving if self.has_inputs else None
        return Contenders(self.config, self.entry, self._key, for_inputs).cells()

    @property
    def sources(self) -> dict[str, Source]:
        """The data to load, by name: the data set's own signals and each operating point's states.

        The first is split into training and test signals. The others hold the same signals in the
        same order, and use the same split.
        """
        entry, points = self.entry, self.entry.operating_points
        if entry.builtin or entry.files:
            return {INPUT: entry, **points}
        return {
            name: point.model_copy(update=entry.layout | point.layout)
            for name, point in points.items()
        }

    @property
    def has_inputs(self) -> bool:
        """Whether the data set has signals to drive a reservoir with, and not only states."""
        return INPUT in self.sources and not self.entry.holds_states

    @property
    def reservoirs(self) -> dict[str, Cell]:
        """The study's distinct reservoirs that give a state at each time step, by folder name.

        Of those that differ only in the features taken from the states, only the first is listed.
        """
        first: dict[str, str] = {}
        for folder, cell in self.cells.items():
            if cell.has_states:
                first.setdefault(repr(cell.columns), folder)
        return {folder: self.cells[folder] for folder in first.values()}

    @property
    def simulated(self) -> list[str]:
        """The folder names of the simulated ``reservoirs``, which can be driven with any input."""
        return [folder for folder, cell in self.reservoirs.items() if cell.is_simulated]

    @property
    def tuned(self) -> list[str]:
        """The folder names of the reservoirs that need a search, for settings or for a mask."""
        return [folder for folder, cell in self.cells.items() if cell.variant.tuning]

    @property
    def designed(self) -> list[str]:
        """The folder names of the reservoirs whose input mask is optimised, and not random."""
        variants = (cell.variant for cell in self.cells.values())
        return [one.folder for one in variants if one.designed_mask and not one.control]

    @property
    def recorded(self) -> list[str]:
        """The names of the data sources that hold states recorded from a device."""
        cells = self.cells.values()
        return sorted({cell.source for cell in cells if cell.variant.kind == RECORDED})

    @property
    def preparation(self) -> Values:
        """The model settings that say how input signals are preprocessed, such as their scaling."""
        if not self.has_inputs:
            return {"scale": "none", "front_end": "none"}
        return self.entry.model_dump(include={"scale", "front_end", "sample_rate"})

    @property
    def raw_input(self) -> Values:
        """The model settings of the paper's baseline: class subspaces, with no reservoir."""
        algorithm_2 = {"reservoir": "none", "features": "states", "readout": "subspace"}
        return self.preparation | algorithm_2 | {"omega_step": self.config.omega_step}

    @property
    def recipes(self) -> dict[str, Values]:
        """The settings of rescore's own tuned models for this data, by name in improved.csv.

        Images get the image recipe. Other signals get the signal recipe, once with its usual
        readout and once with class subspaces.
        """
        if self.image_shape:
            return {"image": {"image_shape": self.image_shape}}
        signal = self.entry.model_dump(include={"front_end", "sample_rate"})
        signal["reservoir"] = SIGNAL_RESERVOIR
        return {"signal": signal, "signal_subspace": signal | {"readout": "subspace"}}

    def sweep(self, readout: str) -> dict[str, Any]:
        """Return the values that the config lists for a readout, such as its penalties or ranks.

        The readouts "ridge" and "subspace" each get their own config section only, so that an edit
        to the other does not rerun them. Any further readout gets both, and uses what it can.
        """
        config = self.config
        ridge = config.ridge.model_dump() | {"algorithm_1": config.validation.algorithm_1}
        subspace = config.subspace.model_dump() | {"omega_step": config.omega_step}
        sections = {"ridge": ridge, "subspace": subspace}
        return {"readout": readout} | sections.get(readout, ridge | subspace)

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
    def demands(self) -> dict[str, Any]:
        """The config values that must fit the data's size, as arguments of ``check_settings``."""
        ranks = self.config.subspace.model_dump(include={"ranks", "headline_rank"})
        must_fit = {}
        for name in ranks:
            if name in self.entry.subspace:
                must_fit[name] = f"{self._key}.subspace"
            elif self.entry.builtin in SIZES:
                must_fit[name] = "subspace"
        return ranks | {
            "key": self._key,
            "must_fit": must_fit,
            "omega_step": self.config.omega_step,
            "time_weights": self.config.ridge.time_weights,
            "image_shape": self.entry.image_shape,
            "train_per_class": self.split.get("train_per_class"),
        }

    @property
    def notices(self) -> list[str]:
        """Messages that tell the user which searches try more candidates than the config asked."""
        return budget_notices(self.config.reservoirs)

    @property
    def facts(self) -> dict[str, Any]:
        """What the report needs to know about the study, as far as the config alone tells it.

        The keys are fields of ``Facts``.
        """
        kinds = {cell.name: cell.variant.kind for cell in self.cells.values()}
        return {
            "name": self.name,
            "is_paper_set": self.entry.builtin == "usps",
            "kinds": kinds,
            "own_reservoirs": [name for name in kinds if name not in (RAW, *self.config.grids)],
        }

    @property
    def image_shape(self) -> tuple[int, int] | None:
        """The height and width of a signal, if the signals are images."""
        if self.entry.image_shape or self.entry.builtin not in SIZES:
            return self.entry.image_shape
        side = SIZES[self.entry.builtin][0]
        return side, side

    @property
    def is_usps(self) -> bool:
        """Whether the data set is one of the two editions of the USPS digits."""
        return self.entry.is_usps

    @property
    def figures(self) -> tuple[str, ...]:
        """The names of the figures that the study can draw."""
        cells = self.cells.values()
        has_papers_grid = self.has_inputs and self.config.grids
        applies = {
            "architectures": has_papers_grid,
            "samples": True,
            "verdicts": True,
            "standings": True,
            "separation": self.reservoirs,
            "accuracy": True,
            "settings": self._has_swept_setting,
            "operating_points": self.entry.operating_points,
            "timing": has_papers_grid,
            "confusion": True,
            "ranks": any(cell.has_states and "subspace" in cell.readouts for cell in cells),
            "bounds": any(cell.has_bounds for cell in cells),
            "improved": self.has_inputs,
        }
        return tuple(name for name, does_apply in applies.items() if does_apply)

    @property
    def _has_swept_setting(self) -> bool:
        """Whether some reservoir runs with several values of a setting other than ``features``."""
        cells = [cell for cell in self.cells.values() if cell.name != RAW]
        return len({repr(cell.columns) for cell in cells}) > len({cell.name for cell in cells})

    @property
    def _key(self) -> str:
        return f"datasets.{self.name}"


def _entry_of(config: Config, name: str) -> Dataset:
    if name.lower() in (COMPARISON, OVERVIEW, TASKS):
        problem = f"the name {name!r} is reserved for results/{name.lower()}/, so take another"
        raise bad_key("dataset", problem)
    entry = config.datasets.get(name)
    if entry is None:
        defined = sorted(other for other, given in config.datasets.items() if given)
        raise bad_key("dataset", f"{name!r} is not one of {', '.join(defined)}")
    return entry


def _with_overrides(config: Config, name: str, entry: Dataset) -> Config:
    """Return the config for one data set alone, with its overrides merged into the top level."""
    update: dict[str, Any] = {"dataset": name, "datasets": {name: entry}, "tasks": None}
    for key, section in _OVERRIDABLE.items():
        own, inherited = vars(entry)[key], vars(config)[key]
        if own is None:
            update[key] = None
        elif own:
            values = (inherited.model_dump() if inherited else {}) | own
            update[key] = validated(section, values, f"datasets.{name}.{key}.")
    merged = {} if entry.reservoirs is None else (config.reservoirs or {}) | entry.reservoirs
    update["reservoirs"] = {key: given for key, given in merged.items() if given is not None}
    return config.model_copy(update=update)
