"""The paper's baseline: class subspaces (Algorithm 2) on the raw signals, over many splits."""

from collections.abc import Sequence

import numpy as np

from rescore.analysis.facts import RAW
from rescore.data.splits import Fold
from rescore.features.base import Norm
from rescore.io.tables import Row
from rescore.model.selection import Candidates
from rescore.study.classification.outcomes import Outcomes
from rescore.study.classification.readouts import Sweep, add_outcomes
from rescore.study.classification.trial import Trial
from rescore.study.config.survey import Survey
from rescore.study.config.values import Values

_COLUMNS = ("trial", "rank", "norm", "accuracy", "balanced_accuracy")


def classify_raw(
    trial: Trial, values: Values, sweep: Sweep, survey: Survey, folds: Sequence[Fold]
) -> Outcomes:
    """Test class subspaces of every listed rank on one trial's raw signals, with no reservoir.

    Each rank is also validated on ``folds``, if there are any.
    """
    ranks, _ = survey.ranks(sweep["omega_step"], sweep["ranks"], sweep["headline_rank"])
    norms: list[Norm] = sorted({"plain", *sweep["norms"]})  # The paper's baseline is plain.
    candidates = Candidates(trial.settings(values), ranks=ranks, norms=norms)
    encode, outcomes = trial.encoder(candidates.settings).encode, trial.outcomes({"reservoir": RAW})
    train, test = np.asarray(encode(trial.train)), np.asarray(encode(trial.test))
    add_outcomes(outcomes, candidates, train, trial.classes, test, folds)
    return outcomes


def baseline_rows(outcomes: Outcomes) -> list[Row]:
    """Return the rows of raw_baseline.csv for one split: the accuracy at each rank and norm."""
    return [{name: row[name] for name in _COLUMNS} for row in outcomes.tables["accuracy"]]
