"""Tune a cell for any problem: first search its ranges, and then choose its mask."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from rescore.io.tables import Row
from rescore.model.settings import Settings
from rescore.study.cell import Cell
from rescore.study.config.values import Values, with_values
from rescore.study.search.masks import designed_masks, random_masks
from rescore.study.search.ranges import Attempt, search
from rescore.support.errors import InputError
from rescore.support.threads import map_parts

Loss = Callable[[Settings], float]

_MASK_METHODS = {"designed": designed_masks, "best random": random_masks}


@dataclass(frozen=True)
class Tuned:
    """The winner of a cell's search, and all that were tried."""

    settings: Values  # the arguments of `Settings`, with the trial, and a chosen mask as an array
    chosen: Values  # only the numbers that were chosen from ranges
    loss: float  # of the winner, or NaN if there was nothing to tune
    attempts: list[Row]  # one per candidate: `step`, `attempt`, its numbers and its `loss`


def tune(cell: Cell, loss: Loss, trial: int, channels: int) -> Tuned:
    """Find the settings with the lowest ``loss``, which must not look at the test data.

    ``channels`` is the size of one input sample. Several threads may call ``loss`` at once. A
    candidate for which it raises an ``InputError`` or returns NaN, as a diverging reservoir may,
    uses up one attempt and cannot win.
    """
    values, tuning = cell.settings | {"trial": trial}, cell.tuning
    seed = [Settings(**values).random_state, trial]
    chosen: Values = {}
    lowest, rows = math.nan, []
    if tuning and tuning["ranges"]:
        judge = _Judge(loss, values)
        attempts = search(tuning["ranges"], judge.losses, tuning["budget"], seed)
        chosen, lowest = judge.winner(attempts)
        values = with_values(values, chosen)
        rows += _rows("settings", attempts, {})
    if tuning and (mask := tuning["mask"]):
        judge = _Judge(loss, values)
        shape = max(values["nodes"] - 1, 1), channels
        try_masks = _MASK_METHODS[mask["method"]]
        attempts = try_masks(shape, mask["is_binary"], judge.losses, mask["budget"], seed)
        best_mask, lowest = judge.winner(attempts)
        values = values | best_mask
        rows += _rows("mask", attempts, chosen)
    return Tuned(values, chosen, lowest, rows)


@dataclass
class _Judge:
    loss: Loss
    fixed: Values
    failure: str = "Its loss was not a finite number."

    def losses(self, batch: list[Values]) -> list[float]:
        return map_parts(lambda part: self._loss_of(batch[part.start]), len(batch), size=1)

    def winner(self, attempts: list[Attempt]) -> Attempt:
        """The earliest wins a tie."""
        best = min(attempts, key=lambda attempt: attempt.loss)
        if math.isinf(best.loss):
            raise InputError(f"All {len(attempts)} candidates of a search failed. {self.failure}")
        return best

    def _loss_of(self, candidate: Values) -> float:
        try:
            loss = float(self.loss(Settings(**with_values(self.fixed, candidate))))
        except InputError as error:
            self.failure = str(error)
            return math.inf
        return loss if math.isfinite(loss) else math.inf


def _rows(step: str, attempts: list[Attempt], chosen_before: Values) -> list[Row]:
    rows = []
    for number, (candidate, loss) in enumerate(attempts):
        numbers = {name: value for name, value in candidate.items() if name != "mask"}
        rows.append({"step": step, "attempt": number, **chosen_before, **numbers, "loss": loss})
    return rows
