"""A seeded search of numeric ranges for the values that give the lowest loss."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rescore.study.cell import Range
from rescore.study.config.values import Values

Losses = Callable[[list[Values]], list[float]]  # It scores a batch of candidates side by side.

BATCH = 4  # It is fixed, so that a search does not depend on the number of threads.
_SIGNIFICANT_DIGITS = 4


class Attempt(NamedTuple):
    """One set of values that a search tried, and its loss, which may be infinite."""

    values: Values
    loss: float


def search(
    ranges: Mapping[str, Range], losses: Losses, budget: int, seed: Sequence[int]
) -> list[Attempt]:
    """Try ``budget`` candidates, which Optuna's TPE sampler proposes in batches."""
    import optuna  # It is slow to import, and most jobs do not search.

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    # With `constant_liar`, a candidate keeps away from the others in its batch.
    sampler = optuna.samplers.TPESampler(seed=single_seed(seed), constant_liar=True)
    study = optuna.create_study(direction="minimize", sampler=sampler)
    attempts: list[Attempt] = []
    while left := budget - len(attempts):
        proposals = [study.ask() for _ in range(min(BATCH, left))]
        batch = [{x: _suggest(each, x, ranges[x]) for x in sorted(ranges)} for each in proposals]
        for proposal, values, loss in zip(proposals, batch, losses(batch), strict=True):
            study.tell(proposal, loss)
            attempts.append(Attempt(values, loss))
    return attempts


def single_seed(seed: Sequence[int]) -> int:
    """Mix several numbers, such as a study's seed and a trial, into one seed for a library."""
    return int(np.random.default_rng(seed).integers(2**31))


def _suggest(proposal: Any, name: str, bounds: Range) -> float:
    """Ask Optuna for one setting's value, and round it so that a user can type it in again."""
    low, high = bounds["low"], bounds["high"]
    if bounds["integer"]:
        return proposal.suggest_int(name, int(low), int(high), log=bounds["log"])
    value = proposal.suggest_float(name, low, high, log=bounds["log"])
    rounded = float(f"{value:.{_SIGNIFICANT_DIGITS}g}")
    return rounded if low <= rounded <= high else value
