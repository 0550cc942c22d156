"""Tune the settings and the input mask of one reservoir in a classification study.

Each candidate is scored by validation on the training signals alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rescore.data.splits import Fold
from rescore.io.tables import Row
from rescore.reservoirs.base import Reservoir
from rescore.study.classification.cell_job import CellJob
from rescore.study.classification.readouts import Sweep, candidates_for, is_validated
from rescore.study.classification.trial import Trial
from rescore.study.config.survey import Survey
from rescore.study.config.values import Values, with_values
from rescore.study.search.tuning import Tuned, Tuning, tune


@dataclass(frozen=True)
class Validator:
    """Scores candidate settings of one reservoir by their accuracy on held-out training signals."""

    trial: Trial  # holds no test signals
    sweeps: Sequence[Sweep]  # for each of the reservoir's readouts, the values to try
    survey: Survey
    folds: Sequence[Fold]

    def accuracy(self, values: Values) -> float:
        """Return the validation accuracy of the best readout on a reservoir with these settings.

        It is the figure that validation.csv would give. A readout for which the config turns
        validation off counts only if the reservoir has no other.
        """
        every = [candidates_for(self.trial, values, sweep, self.survey) for sweep in self.sweeps]
        pairs = zip(every, self.sweeps, strict=True)
        validated = [candidates for candidates, sweep in pairs if is_validated(candidates, sweep)]
        accuracies = []
        for candidates in validated or every:
            encoded = self.trial.encoder(candidates.settings).encode(self.trial.train)
            train = encoded if candidates.streams_states else np.asarray(encoded)
            scored = candidates.validated(train, self.trial.classes, self.folds)
            accuracies += [accuracy for _, accuracy in scored]
        return max(accuracies)


def tune_cell(
    cell: CellJob, tuning: Tuning, sweeps: Sequence[Sweep], survey: Survey, folds: dict[str, int]
) -> tuple[Values, Tuned]:
    """Search for one reservoir's best settings and input mask, by validation accuracy.

    Return its model settings with the winning values filled in, and the record of the search.
    ``folds`` holds the arguments of ``Trial.folds``, with the study's seed.
    """
    trial = cell.trial.without_test_signals()
    validator = Validator(trial, sweeps, survey, trial.folds(**folds))

    def error_rate(candidate: Values) -> float:
        return 1 - validator.accuracy(with_values(cell.values, candidate))

    size, channels = {}, 1
    if tuning["mask"]:
        reservoir = trial.encoder(trial.settings(cell.values)).reservoir
        assert isinstance(reservoir, Reservoir)
        size, channels = {"nodes": reservoir.nodes}, reservoir.channels
    tuned = tune(size, tuning, error_rate, [folds["seed"], trial.number], channels)
    return with_values(cell.values, tuned.values), tuned


def search_tables(cell: CellJob, tuned: Tuned, mask_file: str | None) -> dict[str, list[Row]]:
    """Return the table rows that record one reservoir's hyperparameter search in one trial.

    search.csv gets one row, for the winner, and search_attempts.csv one for each candidate.
    """
    columns = cell.columns | {"trial": cell.trial.number}
    outcome = {
        "searched": " ".join(tuned.chosen),
        "tried": len(tuned.attempts),
        "validation": _accuracy(tuned.loss),
        "mask_file": mask_file,
    }
    attempts = []
    for attempt in tuned.attempts:
        tried: dict[str, Any] = {name: value for name, value in attempt.items() if name != "loss"}
        attempts.append(columns | tried | {"validation": _accuracy(attempt["loss"])})
    return {"search": [columns | tuned.chosen | outcome], "search_attempts": attempts}


def _accuracy(error_rate: float) -> float | None:
    """Convert an error rate to an accuracy, or to None for a candidate that failed.

    Rounding removes the floating-point error of the subtraction.
    """
    return round(1 - error_rate, 12) if np.isfinite(error_rate) else None
