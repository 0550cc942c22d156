"""Turn a readout's class scores on the test signals into rows of the result tables."""

import numpy as np

from rescore.analysis.facts import READOUT
from rescore.io.tables import Row
from rescore.readouts.base import decide


class Outcomes:
    """Collects the test results of one reservoir's readouts in one trial, as rows of tables.

    Every row starts with the columns of ``cell``. ``truth`` is the class of each test signal, and
    ``units`` its independent unit, such as its group, which has the same number in every trial.
    """

    def __init__(
        self,
        cell: Row,
        truth: np.ndarray,
        names: list[str],
        units: np.ndarray,
        training_units: np.ndarray,
    ) -> None:
        self.columns = cell | dict.fromkeys(READOUT)
        self.truth, self.names = truth, names
        self.tables: dict[str, list[Row]] = {
            name: [] for name in ("accuracy", "timing", "confusion", "validation", "hits")
        }
        split = {"units": units, "training_units": np.unique(training_units)}
        self.tables["units"] = [{"trial": cell["trial"]} | split]

    def add(
        self,
        scores: np.ndarray,
        seconds: float | None = None,
        validation: float | None = None,
        **readout: object,
    ) -> None:
        """Record one readout's test results, from its scores of shape (test signals, classes).

        ``seconds`` is the time that the scores took; if it is given, a confusion matrix is stored
        too. ``validation`` is the readout's accuracy on held-out training signals. The remaining
        arguments describe the readout, such as its ``rank``, and become columns.
        """
        row, predicted = self.columns | readout, decide(scores)
        hits, sizes = predicted == self.truth, np.bincount(self.truth)
        recalls = np.bincount(self.truth, hits)[sizes > 0] / sizes[sizes > 0]
        shares = {"accuracy": hits.mean(), "balanced_accuracy": recalls.mean()}
        self.tables["accuracy"].append(row | shares)
        self.tables["hits"].append(row | {"hits": hits})
        if validation is not None:
            self.tables["validation"].append(row | {"validation": validation})
        if seconds is not None:
            self.tables["timing"].append(row | {"seconds": seconds})
            counts = np.zeros((len(self.names), len(self.names)), dtype=np.int32)
            np.add.at(counts, (self.truth, predicted), 1)
            self.tables["confusion"].append(row | {"counts": counts, "names": self.names})

    @property
    def evidence(self) -> dict[str, list[Row]]:
        """The tables that compare a baseline with the reservoirs, signal by signal."""
        return {name: self.tables[name] for name in ("validation", "hits", "units")}
