"""The unit of a study. A *cell* is one reservoir with one value or one range for each setting.

A *problem*, which is a data set or a task, gives a cell its loss, its test and its baselines.
"""

from dataclasses import dataclass
from typing import Literal, TypedDict

from rescore.io.tables import Row
from rescore.study.config.values import Values

INPUT = "input"  # the name of the source that holds a data set's own signals
# A designed mask brings these two controls into a study.
CONTROLS = BEST_RANDOM, ONE_RANDOM = "best random mask", "one random mask"


class Range(TypedDict):
    """The interval in which one numeric setting is searched, with both ends included."""

    low: float
    high: float
    log: bool  # whether to search evenly in the logarithm of the value
    integer: bool  # whether to try whole numbers only


class MaskTuning(TypedDict):
    """How to choose the mask of a time-delay reservoir."""

    method: Literal["designed", "best random"]
    is_binary: bool
    budget: int  # the number of masks to try


class Tuning(TypedDict):
    """Which settings to search, and whether to choose the mask too."""

    ranges: dict[str, Range]
    budget: int  # the number of candidates to try within the ranges
    mask: MaskTuning | None


@dataclass(frozen=True)
class Cell:
    """A cell in plain values, so that Snakemake notices a change to the param ``asdict(cell)``."""

    folder: str  # a file name that is unique in the study, and stays if the sweep is extended
    columns: Row  # the name and the fixed settings, which open its rows in the result tables
    settings: Values  # the arguments of `Settings`; a searched one holds the top of its range
    tuning: Tuning | None = None
    readouts: tuple[str, ...] = ()  # for a data set only, as are the next two
    source: str = INPUT  # the signals that it reads, which may be an operating point's states
    has_bounds: bool = False  # whether the distance between its states has a proved bound
    control_of: str | None = None  # if its mask is a random control, the designed one's name

    @property
    def name(self) -> str:
        """The reservoir's name in the result tables. The cells of one entry share it."""
        return self.columns["reservoir"]

    @property
    def kind(self) -> str:
        """A built-in kind of reservoir, or "module:Class"."""
        return self.settings["reservoir"]

    @property
    def searched(self) -> list[str]:
        """The names of the settings that have a range."""
        return list(self.tuning["ranges"]) if self.tuning else []

    @property
    def has_designed_mask(self) -> bool:
        """Whether its mask is optimised, and not random."""
        return bool(self.tuning and self.tuning["mask"] and not self.control_of)
