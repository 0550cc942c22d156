"""Tune one reservoir: first search the ranges of its settings, and then choose its input mask.

Classification studies and sequence tasks both tune through ``tune``. They differ only in the
objective that they pass in.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from rescore.io.tables import Row
from rescore.study.search.masks import designed_masks, random_masks
from rescore.study.search.ranges import Attempt, Objective, Range, Values, best_of, search
from rescore.support.errors import InputError

_MASK_METHODS = {"designed": designed_masks, "best random": random_masks}


class MaskTuning(TypedDict):
    """How to choose the mask of a time-delay reservoir."""

    method: Literal["designed", "best random"]
    is_binary: bool
    budget: int  # the number of masks to try


class Tuning(TypedDict):
    """Which of a reservoir's settings to search, and whether to choose its input mask too.

    It holds plain values only, so that Snakemake notices when one changes.
    """

    ranges: dict[str, Range]
    budget: int  # the number of candidates to try within the ranges
    mask: MaskTuning | None


@dataclass(frozen=True)
class Tuned:
    """The outcome of tuning a reservoir: the best settings, their loss, and all that were tried."""

    values: Values  # all of the reservoir's settings, with a chosen mask as an array
    chosen: Values  # only the numbers that were chosen from ranges
    loss: float  # of the winner, or NaN if there was nothing to tune
    attempts: list[Row]  # one per candidate: `step`, `attempt`, its numbers and its `loss`


def tune(
    values: Values,
    tuning: Tuning | None,
    objective: Objective,
    seed: Sequence[int],
    channels: int = 1,
) -> Tuned:
    """Search for the reservoir settings with the lowest loss, and return them with every attempt.

    ``values`` are the reservoir's fixed settings, and ``channels`` is the size of one input sample.
    The objective gets the fixed settings together with a candidate's, and returns the loss on
    validation data. A candidate for which it raises an ``InputError`` or returns NaN, as a
    diverging reservoir may, uses up one attempt and cannot win.
    """
    if tuning is None:
        return Tuned(values, {}, math.nan, [])
    chosen: Values = {}
    loss, rows = math.nan, []
    if tuning["ranges"]:
        judge = _Judge(objective, values)
        attempts = search(tuning["ranges"], judge.loss, tuning["budget"], seed)
        chosen, loss = judge.winner(attempts)
        values = values | chosen
        rows += _rows("settings", attempts, {})
    if mask := tuning["mask"]:
        judge = _Judge(objective, values)
        shape = max(values["nodes"] - 1, 1), channels
        try_masks = _MASK_METHODS[mask["method"]]
        attempts = try_masks(shape, mask["is_binary"], judge.loss, mask["budget"], seed)
        best_mask, loss = judge.winner(attempts)
        values = values | best_mask
        rows += _rows("mask", attempts, chosen)
    return Tuned(values, chosen, loss, rows)


@dataclass
class _Judge:
    """Gives a search the loss of each candidate: infinite if it fails, with the reason kept."""

    objective: Objective
    fixed: Values
    failure: str = "Its loss was not a finite number."

    def loss(self, candidate: Values) -> float:
        try:
            loss = float(self.objective(self.fixed | candidate))
        except InputError as error:
            self.failure = str(error)
            return math.inf
        return loss if math.isfinite(loss) else math.inf

    def winner(self, attempts: list[Attempt]) -> Attempt:
        best = best_of(attempts)
        if math.isinf(best.loss):
            raise InputError(f"All {len(attempts)} candidates of a search failed. {self.failure}")
        return best


def _rows(step: str, attempts: list[Attempt], chosen_before: Values) -> list[Row]:
    rows = []
    for number, (candidate, loss) in enumerate(attempts):
        numbers = {name: value for name, value in candidate.items() if name != "mask"}
        rows.append({"step": step, "attempt": number, **chosen_before, **numbers, "loss": loss})
    return rows
