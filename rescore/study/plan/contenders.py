"""List the reservoirs and baselines that a study compares on one data set.

Each is listed as one cell for each combination of its settings. They come from the config's
``esn``, ``tdr`` and ``reservoirs``, from a device's recorded states, and from the raw input.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rescore.analysis.facts import RAW
from rescore.model.presets import feature_names
from rescore.study.config.entries import budgets_of
from rescore.study.config.keys import Config, Dataset
from rescore.study.config.survey import INPUT, bad_key
from rescore.study.config.values import Values
from rescore.study.plan.cells import Cell, cells_of

RECORDED = "recorded"  # both the kind of reservoir and the name of a data set's own recorded states
# The order in which the kinds of features are listed for recorded states. Any others follow.
_FIRST_FEATURES = ("norms", "states", "pooled", "last")


@dataclass(frozen=True)
class Contenders:
    """The reservoirs, recorded states and raw-input baselines that are compared on one data set."""

    config: Config  # with the data set's overrides already applied
    dataset: Dataset
    key: str  # the data set's config key
    for_inputs: Values | None  # the settings that apply to the input signals, if there are any

    def cells(self) -> dict[str, Cell]:
        """Return every cell (a reservoir with one combination of settings), by its folder name."""
        self._check_names()
        own = list(self._of_entries())
        cells = [*self._of_recorded_states(), *self._of_paper_grids(), *own]
        cells += [*self._of_raw_input(own), *self._of_operating_points()]
        return {cell.variant.folder: cell for cell in cells}

    @property
    def _for_states(self) -> Values:
        """The model settings for a device's recorded states, which are not scaled or filtered."""
        return {"random_state": self.config.seed, "omega_step": self.config.omega_step}

    @property
    def _shared(self) -> Values:
        return self._for_states | (self.for_inputs or {"scale": "none", "front_end": "none"})

    @property
    def _entries(self) -> dict[str, dict[str, Any]]:
        """The entries under the config key ``reservoirs`` that apply to this data set.

        If it has only recorded states, and no inputs to drive a reservoir with, only entries of the
        kind "recorded" can apply.
        """
        entries = {name: x for name, x in (self.config.reservoirs or {}).items() if x is not None}
        if self.for_inputs:
            return entries
        has_states = self.dataset.holds_states
        return {name: x for name, x in entries.items() if has_states and x.get("kind") == RECORDED}

    def _check_names(self) -> None:
        taken = {INPUT, RECORDED, *(self.config.grids if self.for_inputs else ())}
        sections: dict[str, Iterable[str]] = {
            "reservoirs": self._entries,
            f"{self.key}.operating_points": self.dataset.operating_points,
        }
        for section, names in sections.items():
            for name in names:
                if name in taken:
                    problem = f"the name {name!r} stands for another reservoir, so take another"
                    raise bad_key(f"{section}.{name}", problem)
                taken.add(name)

    def _cells_of(
        self, name: str, entry: Values, shared: Values, key: str, source: str = INPUT
    ) -> Iterator[Cell]:
        return cells_of(name, entry, shared, key, budgets_of(self.config.reservoirs), source)

    def _of_recorded_states(self) -> Iterator[Cell]:
        if self.dataset.holds_states:
            yield from self._cells_of(RECORDED, {"kind": RECORDED}, self._for_states, self.key)

    def _of_paper_grids(self) -> Iterator[Cell]:
        if not self.for_inputs:
            return
        for kind, grid in self.config.grids.items():
            swept = grid.model_dump(include={"nodes", "alphas"})
            fixed = grid.model_dump(exclude=set(swept))
            yield from self._cells_of(kind, swept | {"kind": kind}, self._shared | fixed, kind)

    def _of_entries(self) -> Iterator[Cell]:
        for name, entry in self._entries.items():
            yield from self._cells_of(name, entry, self._shared, f"reservoirs.{name}")

    def _of_raw_input(self, own: list[Cell]) -> Iterator[Cell]:
        """Yield no-reservoir baselines with the features and readouts of the user's reservoirs.

        Otherwise a reservoir could beat the raw input merely by having a better readout.
        """
        if not self.for_inputs:
            return
        readouts: dict[str, set[str]] = defaultdict(set)
        for cell in [*own, *self._of_operating_points()]:
            for readout in cell.readouts:
                readouts[cell.parts(readout).feature_name].add(readout)
        for features in sorted(readouts, key=_every_feature().index):
            entry = {"kind": "none", "features": features, "readout": sorted(readouts[features])}
            yield from self._cells_of(RAW, entry, self._shared, self.key)

    def _of_operating_points(self) -> Iterator[Cell]:
        entry = {"kind": RECORDED, "features": _every_feature()}
        for name in self.dataset.operating_points:
            key = f"{self.key}.operating_points.{name}"
            yield from self._cells_of(name, entry, self._for_states, key, source=name)


def _every_feature() -> list[str]:
    return list(dict.fromkeys([*_FIRST_FEATURES, *feature_names()]))
