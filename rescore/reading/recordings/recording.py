"""The time series read from a data file, before they are checked and turned into signals."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rescore.reading.columns.roles import Roles
from rescore.reading.schema import Schema


class Recording(NamedTuple):
    """One time series as a file holds it. It becomes one signal, or is cut into several windows."""

    place: str  # Where it is, for messages, such as "a.csv, line 3".
    values: np.ndarray  # Its shape is (time, channels).
    label: str | np.ndarray | None = None  # An array holds one label for each sample.
    group: str | None = None
    name: str | None = None  # The name of its file, or its ID in a long table.
    ids: dict[str, str] | None = None  # The cells of its row that identify it, by column.
    times: np.ndarray | None = None  # The clock's value at each sample.
    time_unit: str | None = None
    pauses: tuple[int, ...] = ()  # The samples that come directly after a pause.
    rows: np.ndarray | None = None  # If it was resampled, each sample's old number, and the end.

    def stretches(self) -> list[tuple[int, int]]:
        return list(pairwise([0, *self.pauses, len(self.values)]))


@dataclass
class Reading:
    """The recordings of a file or folder, and the schema that describes how they were stored."""

    recordings: list[Recording]
    schema: Schema
    roles: Roles | None = None  # The role of each column, if the (first) file was a table.
    test: list[Recording] = field(default_factory=list)  # If the file holds a test part as well.
    holds_states: bool = False  # Whether the signals' array is named as a reservoir's states.
