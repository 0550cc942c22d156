"""Validate and test a readout on one reservoir, at each penalty or rank that the config lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rescore.analysis.facts import RAW
from rescore.data.splits import Fold
from rescore.features.encoded import Vectors
from rescore.io import archive
from rescore.io.tables import Row
from rescore.model.parts import parts_of
from rescore.model.selection import Candidates
from rescore.study.classification.cell_job import CellJob
from rescore.study.classification.outcomes import Outcomes
from rescore.study.classification.trial import Trial
from rescore.study.config.survey import Survey
from rescore.study.config.values import Values

Sweep = dict[str, Any]  # a readout's name and the values to try, from `Plan.sweep`


def candidates_for(trial: Trial, values: Values, sweep: Sweep, survey: Survey) -> Candidates:
    """Return the versions of one readout to try on a reservoir: its penalties, ranks and norms.

    ``values`` are the reservoir's settings, and ``sweep`` names the readout and lists its values.
    Ranks are clipped to what the sizes of the first trial's data, in ``survey``, allow.
    """
    weights = sweep.get("time_weights")
    settings = trial.settings(values, readout=sweep["readout"], time_weights=weights)
    lambdas = sweep.get("lambdas", [])
    if "ranks" not in sweep:
        return Candidates(settings, lambdas=lambdas)
    ranks, headline = survey.ranks(sweep["omega_step"], sweep["ranks"], sweep["headline_rank"])
    norms = sweep["norms"] if parts_of(settings).features == "norms" else []
    return Candidates(settings, ranks=ranks, norms=norms, timed_rank=headline)


def is_validated(candidates: Candidates, sweep: Sweep) -> bool:
    """Return whether to score a readout on held-out training signals as well as testing it.

    A config may skip that for ridge regression at each time step (Algorithm 1), which is slow.
    """
    return sweep.get("algorithm_1", True) or not candidates.streams_states


def classified(
    cell: CellJob, candidates: Candidates, stored: str, folds: Sequence[Fold]
) -> dict[str, list[Row]]:
    """Validate and test one readout on one reservoir, and return the rows of the result tables.

    The features come from the file ``stored``, unless the readout consumes the states step by step.
    In that case the reservoir is run here.
    """
    trial = cell.trial
    nodes = None if cell.columns["reservoir"] == RAW else archive.peek(stored, "nodes")
    outcomes = trial.outcomes(cell.row(nodes))
    if candidates.streams_states:
        encode = trial.encoder(candidates.settings).encode
        train, test, driving = encode(trial.train), encode(trial.test), 0.0
    else:
        features = archive.load(stored)
        train, test, driving = features["train"], features["test"], features["seconds"]
    add_outcomes(outcomes, candidates, train, trial.classes, test, folds, driving)
    return outcomes.tables


def add_outcomes(
    outcomes: Outcomes,
    candidates: Candidates,
    train: Vectors,
    classes: np.ndarray,
    test: Vectors,
    folds: Sequence[Fold],
    driving: float = 0.0,
) -> None:
    """Validate and test a readout at each of its candidate settings, recording in ``outcomes``.

    ``train`` and ``test`` are the features. ``driving`` is the CPU time in seconds that computing
    the test features took, which is added to the time of each candidate.
    """
    features = parts_of(candidates.settings).feature_name
    columns = {"classifier": candidates.settings.readout, "features": features}
    if features == "norms":
        columns["norm"] = "plain"  # A candidate that squares the norms says so.
    validated = candidates.validated(train, classes, folds)
    accuracies = {repr(choice): accuracy for choice, accuracy in validated}
    for choice, scores, seconds in candidates.tried(train, classes, test):
        total = None if seconds is None else driving + seconds
        outcomes.add(scores, total, accuracies.get(repr(choice)), **columns | choice)
