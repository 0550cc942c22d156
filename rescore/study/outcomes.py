"""The rows that a cell's classifier adds to the tables."""

from typing import Any

import numpy as np

from rescore.data.pool import Split
from rescore.readouts.decision import decide
from rescore.tables import Row


class Outcomes:
    def __init__(self, columns: Row, split: Split) -> None:
        self.columns = columns | {"ridge_lambda": None, "rank": None, "norm": None}
        self.split = split
        self.tables: dict[str, list[Row]] = {"accuracy": [], "timing": [], "confusion": []}

    def add(self, scores: np.ndarray, seconds: float | None, **settings: Any) -> None:
        """Scores on the test set. Those that were timed get a confusion matrix too."""
        row, names = self.columns | settings, self.split.names
        truth, predicted = self.split.test_classes, decide(scores)
        self.tables["accuracy"].append(row | {"accuracy": np.mean(predicted == truth)})
        if seconds is not None:
            self.tables["timing"].append(row | {"seconds": seconds})
            counts = np.zeros((len(names), len(names)), dtype=np.int32)
            np.add.at(counts, (truth, predicted), 1)
            self.tables["confusion"].append(row | {"counts": counts, "names": names})
