"""Work out from the config which sequence tasks to run, and with which reservoirs."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Self

from rescore.io.tables import Row
from rescore.model.config import bad_key
from rescore.model.parts import parts_of
from rescore.model.settings import RESERVOIR_SETTINGS, SETTINGS, Settings
from rescore.sequences.baselines import BASELINES
from rescore.sequences.tasks import STANDARD_TASKS
from rescore.study.cell import Cell
from rescore.study.config.keys import Config
from rescore.study.config.values import is_ours
from rescore.study.plan.cells import cells_of
from rescore.study.plan.datasets import RECORDED
from rescore.study.plan.entries import Entry, budgets_of, kind_of
from rescore.study.tasks.entries import Series, tasks_of


@dataclass(frozen=True)
class TaskPlan:
    """The sequence tasks of a study, and the simulated reservoirs to score on them."""

    config: Config
    tasks: dict[str, Series | None]  # by name; a standard task has no entry of its own
    # A reservoir's cells, by the name of its files. Validation chooses one of them in each trial.
    reservoirs: dict[str, list[Cell]]
    notices: list[str]

    @classmethod
    def of(cls, config: Config) -> Self:
        """Check the config keys ``tasks`` and ``reservoirs``, and return what they ask to run."""
        tasks, budgets = tasks_of(config.tasks), budgets_of(config.entries)
        taken = {*BASELINES, *(name for x in tasks.values() if x for name in x.points)}
        shared = {"random_state": config.seed, "activation": config.activation}
        reservoirs, notices = defaultdict(list), list(budgets.notices)
        for name, entry in config.entries.items():
            key = f"reservoirs.{name}"
            if reason := _why_not_for_tasks(kind_of(entry, key)):
                if config.dataset is None:
                    raise bad_key(key, reason)
                notices.append(f"The tasks leave out `{key}`: {reason}.")
                continue
            if name in taken:
                raise bad_key(key, f"the name {name!r} stands for another contender of the tasks")
            if words := _for_classification(entry):
                notices.append(f"The tasks take `{key}` without its `{'`, `'.join(words)}`.")
            rest = {word: written for word, written in entry.items() if word not in words}
            for cell in cells_of(name, rest, key, shared, budgets):
                reservoirs[re.sub(r"[ ()]+", "+", cell.name).strip("+")].append(cell)
        return cls(config, tasks, dict(reservoirs), notices)

    @property
    def design(self) -> Row:
        """What the summary needs to know about the study."""
        controls = defaultdict(list)
        for first, *_ in self.reservoirs.values():
            if first.control_of:
                controls[first.control_of].append(first.name)
        return self.config.model_dump(include={"seed", "trials", "baseline_features"}) | {
            "budget": budgets_of(self.config.entries).settings,
            "controls": dict(controls),
            "notices": self.notices,
        }

    @property
    def figures(self) -> tuple[str, ...]:
        has_sizes = any(
            "nodes" in cells[0].searched or len({cell.columns["nodes"] for cell in cells}) > 1
            for cells in self.reservoirs.values()
        )
        names = []
        for task, series in self.tasks.items():
            points = len(series.points) if series else 0
            applies = {
                "errors": True,
                "outputs": True,
                "points": points > 1,
                "noise": self.reservoirs and any(self.config.measurement_noise),
                "sizes": points and has_sizes,
            }
            names += [f"{kind}_{task}" for kind, does_apply in applies.items() if does_apply]
        own = [series for series in self.tasks.values() if series]
        horizons = Counter(series.name for series in own)
        names += [f"horizons_{name}" for name, count in horizons.items() if count > 1]
        if self.reservoirs or any(series.points for series in own):
            names += ["capacity", "memory"]
        return tuple(names)

    @property
    def judged_tables(self) -> list[str]:
        """The names of the tables with intervals. A curve has one only if it has a figure."""
        kinds = {name.partition("_")[0] for name in self.figures}
        always = ["standings", "comparisons", "capacity", "memory", "capacity_totals"]
        curves = {"noise_errors": "noise", "size_errors": "sizes", "matches": "sizes"}
        return always + [table for table, figure in curves.items() if figure in kinds]

    def data_trial(self, task: str, trial: int) -> int:
        """Return the trial whose data this one uses. Only a generated task has new data in each."""
        is_generated = self.tasks[task] is None and STANDARD_TASKS[task].generate is not None
        return trial if is_generated else 0


def _why_not_for_tasks(kind: str) -> str:
    if kind == RECORDED:
        return "a task takes a device's states from its own `states` or `operating_points`"
    has_states = parts_of(Settings(reservoir=kind, image_shape=(1, 1))).has_states
    return "" if has_states else f"the kind {kind} gives no state for each step of a task"


def _for_classification(entry: Entry) -> list[str]:
    """Return the keys that set the preparation, the features or the readout of a classifier."""
    words = SETTINGS.keys() - RESERVOIR_SETTINGS.keys() - {"trial"}
    return [word for word in entry if word in words and is_ours(word, entry["kind"])]
