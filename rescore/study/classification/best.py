"""Choose a study's best model by validation, and fit it on the first trial's training signals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rescore.io import archive
from rescore.io.tables import Row
from rescore.model.parts import unused
from rescore.model.settings import SETTINGS, Settings
from rescore.study.classification.trial import Trial
from rescore.study.config.values import Values
from rescore.support.errors import InputError

_READOUT_SETTINGS = ("features", "ridge_lambda", "rank", "norm")


def best_validated(paths: Sequence[str]) -> tuple[int, Row]:
    """Find the readout with the highest validation accuracy in the result files at ``paths``.

    Return the index of its file, and its row of the validation table. The first wins a tie.
    """
    rows = [
        (index, row) for index, path in enumerate(paths) for row in archive.peek(path, "validation")
    ]
    if not rows:
        raise InputError("No readout was validated. Set `validation.algorithm_1` to true.")
    return max(rows, key=lambda found: found[1]["validation"])


def settings_of_row(trial: Trial, values: Values, row: Row, time_weights: Any) -> Settings:
    """Return the model settings that produced one row of the validation table.

    ``values`` are those of the row's cell. The row adds the readout and its settings.
    """
    chosen = {name: row[name] for name in _READOUT_SETTINGS if row[name] is not None}
    settings = trial.settings(
        values, readout=row["classifier"], time_weights=time_weights, **chosen
    )
    # Some settings may have been meant for another of the cell's readouts.
    return replace(settings, **{name: SETTINGS[name].default for name in unused(settings)})
