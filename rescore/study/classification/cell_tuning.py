"""A data set's loss for a search, which is the error on held-out training signals."""

from collections.abc import Sequence

import numpy as np

from rescore.io.tables import Row
from rescore.model.settings import Settings
from rescore.study.cell import Cell
from rescore.study.classification.readouts import candidates_for, is_validated
from rescore.study.classification.trial import Trial
from rescore.study.config.survey import Survey
from rescore.study.config.values import Values
from rescore.study.search.tuning import Loss, Tuned


def validation_error(
    trial: Trial, to_try: Sequence[Values], survey: Survey, folds: dict[str, int]
) -> Loss:
    """Return a loss that gives the error of the best readout, as validation.csv would give it.

    ``to_try`` holds the values to try for each readout, and ``folds`` the arguments of
    ``Trial.folds``. A readout that the config does not validate counts only if there is no other.
    """
    trial = trial.without_test_signals()
    held_out = trial.folds(**folds)

    def loss(settings: Settings) -> float:
        own = dict(vars(settings))
        every = [candidates_for(trial, own, values, survey) for values in to_try]
        validated = [x for x, values in zip(every, to_try, strict=True) if is_validated(x, values)]
        accuracies = []
        for candidates in validated or every:
            encoded = trial.encoder(candidates.settings).encode(trial.train)
            train = encoded if candidates.streams_states else np.asarray(encoded)
            scored = candidates.validated(train, trial.classes, held_out)
            accuracies += [accuracy for _, accuracy in scored]
        return 1 - max(accuracies)

    return loss


def search_tables(cell: Cell, tuned: Tuned) -> dict[str, list[Row]]:
    """Return the winner's row of search.csv, and each candidate's of search_attempts.csv."""
    trial = tuned.settings["trial"]
    columns = cell.columns | {"trial": trial}
    outcome = {
        "searched": " ".join(tuned.chosen),
        "tried": len(tuned.attempts),
        "validation": _accuracy(tuned.loss),
        "mask_file": f"masks/{cell.folder}-trial_{trial}.csv" if cell.has_designed_mask else None,
    }
    attempts = []
    for attempt in tuned.attempts:
        tried = {name: value for name, value in attempt.items() if name != "loss"}
        attempts.append(columns | tried | {"validation": _accuracy(attempt["loss"])})
    return {"search": [columns | tuned.chosen | outcome], "search_attempts": attempts}


def _accuracy(error_rate: float) -> float | None:
    """A failed candidate has none. Rounding removes the error of the subtraction."""
    return round(1 - error_rate, 12) if np.isfinite(error_rate) else None
