"""Validate and test a readout on one reservoir, at each penalty or rank that the config lists."""

from collections.abc import Sequence

import numpy as np

from rescore.analysis.facts import RAW
from rescore.data.splits import Fold
from rescore.features.base import Norm
from rescore.features.encoded import Vectors
from rescore.io import archive
from rescore.io.tables import Row
from rescore.model.parts import parts_of
from rescore.model.selection import ReadoutSearch
from rescore.study.classification.cell_job import CellJob, stored_features
from rescore.study.classification.outcomes import Outcomes
from rescore.study.classification.trial import Trial
from rescore.study.config.survey import Survey
from rescore.study.config.values import Values


def candidates_for(trial: Trial, values: Values, sweep: Values, survey: Survey) -> ReadoutSearch:
    """Return what ``sweep`` lists for one readout, with the ranks that the data's sizes allow."""
    weights = sweep.get("time_weights")
    settings = trial.settings(values, readout=sweep["readout"], time_weights=weights)
    lambdas = sweep.get("lambdas", [])
    if "ranks" not in sweep:
        return ReadoutSearch(settings, lambdas=lambdas)
    ranks, headline = survey.ranks(sweep["omega_step"], sweep["ranks"], sweep["headline_rank"])
    norms = sweep["norms"] if parts_of(settings).features == "norms" else []
    return ReadoutSearch(settings, ranks=ranks, norms=norms, timed_rank=headline)


def is_validated(search: ReadoutSearch, sweep: Values) -> bool:
    """Return whether to validate a readout. A config may skip that for the slow Algorithm 1."""
    return sweep.get("algorithm_1", True) or not search.streams_states


def classified(
    cell: CellJob, search: ReadoutSearch, stored: str, folds: Sequence[Fold]
) -> dict[str, list[Row]]:
    """Validate and test one readout, on the ``stored`` features unless it streams the states."""
    trial = cell.trial
    nodes = None if cell.columns["reservoir"] == RAW else archive.peek(stored, "nodes")
    outcomes = trial.outcomes(cell.row(nodes))
    if search.streams_states:
        encode = trial.encoder(search.settings).encode
        train, test, driving = encode(trial.train), encode(trial.test), 0.0
    else:
        features = stored_features(stored)
        train, test, driving = features["train"], features["test"], features["seconds"]
    _add_outcomes(outcomes, search, train, trial.classes, test, folds, driving)
    return outcomes.tables


def classify_raw(
    trial: Trial, values: Values, sweep: Values, survey: Survey, folds: Sequence[Fold]
) -> Outcomes:
    """Validate and test class subspaces on one trial's raw signals, as a baseline."""
    ranks, _ = survey.ranks(sweep["omega_step"], sweep["ranks"], sweep["headline_rank"])
    norms: list[Norm] = sorted({"plain", *sweep["norms"]})  # The paper's baseline is plain.
    search = ReadoutSearch(trial.settings(values), ranks=ranks, norms=norms)
    encode, outcomes = trial.encoder(search.settings).encode, trial.outcomes({"reservoir": RAW})
    train, test = np.asarray(encode(trial.train)), np.asarray(encode(trial.test))
    _add_outcomes(outcomes, search, train, trial.classes, test, folds)
    return outcomes


def _add_outcomes(
    outcomes: Outcomes,
    search: ReadoutSearch,
    train: Vectors,
    classes: np.ndarray,
    test: Vectors,
    folds: Sequence[Fold],
    driving: float = 0.0,
) -> None:
    """``driving`` is the CPU time that the test features took, which each timing includes."""
    features = parts_of(search.settings).feature_name
    columns = {"classifier": search.settings.readout, "features": features}
    if features == "norms":
        columns["norm"] = "plain"  # A candidate that squares the norms says so.
    validated = search.validated(train, classes, folds)
    accuracies = {repr(choice): accuracy for choice, accuracy in validated}
    for choice, scores, seconds in search.tried(train, classes, test):
        total = None if seconds is None else driving + seconds
        outcomes.add(scores, total, accuracies.get(repr(choice)), **columns | choice)
