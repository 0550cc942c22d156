"""A seeded search of numeric ranges for the values that give the lowest loss.

This module knows nothing about reservoirs or data. The caller passes in an objective, which
must use training and validation data only.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np

Values = dict[str, Any]  # the values of some settings, by name
Objective = Callable[[Values], float]

_SIGNIFICANT_DIGITS = 4


class Range(TypedDict):
    """The interval in which one numeric setting is searched, with both ends included."""

    low: float
    high: float
    log: bool  # whether to search evenly in the logarithm of the value
    integer: bool  # whether to try whole numbers only


class Attempt(NamedTuple):
    """One set of values that a search tried, and the loss that the objective gave it."""

    values: Values
    loss: float


def search(
    ranges: Mapping[str, Range], objective: Objective, budget: int, seed: Sequence[int]
) -> list[Attempt]:
    """Minimise ``objective`` over ``ranges`` with Optuna's TPE sampler, and return every attempt.

    It tries ``budget`` candidates, each with one value for every range.

    The sampler proposes each candidate from the losses of the earlier ones, so they run one after
    another, and the same seed always gives the same candidates. A loss may be infinite.

    >>> ranges = {"x": Range(low=0, high=9, log=False, integer=True)}
    >>> best_of(search(ranges, lambda values: abs(values["x"] - 4), budget=20, seed=[0]))
    Attempt(values={'x': 4}, loss=0)
    """
    import optuna  # It is slow to import, and most jobs do not search.

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=single_seed(seed))
    study = optuna.create_study(direction="minimize", sampler=sampler)
    attempts = []
    for _ in range(budget):
        proposal = study.ask()
        values = {name: _suggest(proposal, name, ranges[name]) for name in sorted(ranges)}
        loss = objective(values)
        study.tell(proposal, loss)
        attempts.append(Attempt(values, loss))
    return attempts


def best_of(attempts: Sequence[Attempt]) -> Attempt:
    """Return the attempt with the lowest loss. The earliest one wins a tie."""
    return min(attempts, key=lambda attempt: attempt.loss)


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
