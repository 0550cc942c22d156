"""Judge candidates on the last part of the training data, and keep the best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from rescore.data.preparation import without_gaps
from rescore.sequences.forecasting.candidates import Candidate
from rescore.sequences.forecasting.feedback import Feedback
from rescore.sequences.forecasting.lagged import Lagged
from rescore.sequences.forecasting.member import Member
from rescore.sequences.readout import Example
from rescore.sequences.ridge import RELATIVE_PENALTIES
from rescore.support.errors import InputError
from rescore.support.threads import map_parts

# As multiples of the mean sum of squares of a node. Smooth series without noise need the smallest.
_LINEAR_PENALTIES = 10.0 ** np.array([-18, -12, -7, -4, -3, -2, -1.3, -0.6, 0.3, 3])
_NONLINEAR_PENALTIES = 10.0 ** np.array([-18, -14.5, -12, -9.5, -7.5, -6, -4.5, -3, -2, -1])
_MOST_ROWS = 30_000
# The median is over the best readouts, with a few from each member and none far behind the best.
_READOUTS, _PER_MEMBER, _TOLERANCE = 21, 3, 2.5
_MOST_REPEATS = 0.3  # If more of its steps repeat the last value, a series is intermittent.
_HANDICAP = 1.25  # A linear model wins a close contest.


class _Readout(NamedTuple):
    member: Member
    penalty: float
    errors: np.ndarray
    score: float


def limits(member: Member, seen: np.ndarray, walls: np.ndarray, reach: float) -> np.ndarray:
    """Return the lowest and highest outputs that a member's free run may give, as two rows.

    ``seen`` is the range of the targets so far. ``walls`` says which of its ends they rest on, as
    a full tank does. ``reach`` is the length of the run as a share of the training data.
    """
    margin = 1 + 3 * reach if member.follows_trends else 0.25
    margin = margin if isinstance(member.reservoir, Lagged) else 1
    return seen + np.where(walls, 0, margin) * (seen - seen[::-1])


def range_of(targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest and highest value of each target, and whether it often stays there."""
    seen = np.array([np.fmin.reduce(targets), np.fmax.reduce(targets)])
    is_there = targets[:, None] == seen
    arrivals = (is_there[1:] > is_there[:-1]).sum(axis=0) + is_there[0]
    stays = is_there.sum(axis=0) - arrivals
    return seen, (arrivals > 1) & (stays >= max(0.01 * len(targets), 10))


@dataclass
class Validation:
    """The training data, cut into an earlier part to fit on and a later one to judge on.

    Where targets are fed back, a model is judged by free runs of ``horizon`` steps. They start at
    evenly spaced *origins* in the later part.
    """

    examples: list[Example]
    feedback: Feedback
    fraction: float
    horizon: int | None
    washout: int

    def __post_init__(self) -> None:
        known = [~np.isnan(np.hstack(example)).any(axis=1) for example in self.examples]
        for own in known:  # The start of one of several sequences would judge only how it began.
            own[: max(self.washout, len(own) // 2 if len(known) > 1 else 0)] = False
        numbers = np.repeat(np.arange(len(known)), [own.sum() for own in known])
        rows = np.c_[numbers, np.concatenate([np.flatnonzero(own) for own in known])]
        if len(rows) < 4:
            raise InputError(
                f"The washout and the gaps leave {len(rows)} sample(s), too few to choose the "
                "penalty. Give more steps, or a `reservoir` and its `ridge_lambda`."
            )
        count = min(max(round(self.fraction * len(rows)), 2), len(rows) - 2, _MOST_ROWS // 3)
        self.later = rows[-count:]  # the number of each row's sequence, and its place there
        number, row = self.later[0]
        inputs, targets = self.examples[number]
        self.earlier = self.examples[:number] + ([(inputs[:row], targets[:row])] if row else [])
        targets = np.vstack([targets for _, targets in self.examples])
        self.range = range_of(targets)
        self.is_intermittent = (targets[1:] == targets[:-1]).mean(axis=0).max() > _MOST_REPEATS
        self.steps = max(min(self.horizon or 100, count // 2, 400), 1)
        origins = np.clip(np.clip(len(rows), 600, 4000) // self.steps, 6, 40)
        picks = np.unique(np.linspace(0, count - self.steps, origins).astype(int))
        self.origins, self.reach = self.later[picks], self.steps / len(rows)

    def best(
        self, candidates: Sequence[Candidate], more: Sequence[Candidate] = ()
    ) -> tuple[list[Member], np.ndarray]:
        """Return the best members with their best penalties, not yet fitted, and the errors of
        their median as (origins, steps, outputs). ``more`` are tried unless linear ones lead."""
        ranked = self._ranked(candidates)
        if not all(each.member.follows_trends for each in ranked[: _READOUTS // 2]):
            ranked = sorted(ranked + self._ranked(more), key=lambda each: each.score)
        if not ranked:
            raise InputError("The gaps leave too few steps in a row to fit a model.")
        # One stretch shows little of what outside inputs can do, so it decides less.
        worst = _TOLERANCE * ranked[0].score * (2 if self.feedback.outside.size else 1)
        kept = [each for each in ranked[:_READOUTS] if each.score <= worst]
        kept = kept if len(candidates) > 1 else kept[:1]
        members = [
            replace(member, penalties=tuple(x.penalty for x in kept if x.member is member))
            for member in {id(x.member): x.member for x in kept}.values()
        ]
        return members, np.median([each.errors for each in kept], axis=0)

    def _ranked(self, candidates: Sequence[Candidate]) -> list[_Readout]:
        found = map_parts(lambda part: self._tried(candidates[part.start]()), len(candidates), 1)
        return sorted(chain(*found), key=lambda each: each.score)

    def _tried(self, member: Member) -> list[_Readout]:
        is_default, (inputs, targets) = isinstance(member.reservoir, Lagged), self.earlier[-1]
        is_long = is_default and len(inputs) > _MOST_ROWS
        latest = inputs[-_MOST_ROWS:], targets[-_MOST_ROWS:]
        fitted = member.having_read([latest] if is_long else self.earlier)
        assert fitted.problem is not None
        if fitted.problem.factor[0, 0] ** 2 < 1.5:  # This is the number of rows that were fitted.
            return []
        penalties = fitted.problem.penalties()
        if is_default:
            grid = _LINEAR_PENALTIES if member.follows_trends else _NONLINEAR_PENALTIES
            penalties = grid * penalties[RELATIVE_PENALTIES == 1]
        fitted = fitted.solved(member.penalties or penalties)
        if self.feedback.fed.size:
            errors = self._free_runs(fitted) - self._ahead[1]
            # The first steps count again, since a far forecast can be right by chance.
            scores = self._typical(errors) * np.sqrt(self._typical(errors[:, :, :3]))
        else:
            errors = self._misses(fitted)[:, :, None]
            scores = np.nanmean(np.square(errors), axis=(1, 2, 3))
        scores *= 1 if member.follows_trends else _HANDICAP
        best = np.argsort(scores)[:_PER_MEMBER]
        return [_Readout(member, fitted.penalties[n], errors[n], scores[n]) for n in best]

    def _typical(self, errors: np.ndarray) -> np.ndarray:
        """Take a geometric mean over the origins, so that no unforeseeable stretch decides alone.

        An intermittent series gets the root mean square instead, or its dry spells would decide.
        """
        if self.is_intermittent:
            return np.sqrt(np.nanmean(np.square(errors), axis=(1, 2, 3)))
        runs = np.nanmean(np.abs(errors), axis=(2, 3)) + 1e-14
        return np.exp(np.log(runs + 0.03 * runs.mean(axis=1, keepdims=True)).mean(axis=1))

    def _misses(self, member: Member) -> np.ndarray:
        parts = []
        for number in np.unique(self.later[:, 0]):
            inputs, targets = self.examples[number]
            rows = self.later[self.later[:, 0] == number, 1]
            outputs = member.predict(without_gaps(inputs), None)[0][:, rows]
            parts.append(outputs - targets[rows])
        return np.concatenate(parts, axis=1)

    def _free_runs(self, member: Member) -> np.ndarray:
        states, state, last = [], None, (-1, 0)
        for number, row in self.origins:
            start, state = (last[1], state) if number == last[0] else (0, None)
            state = member.state_after(self._filled[number][start : row + 1], state)
            states.append(state)
            last = number, row + 1
        bounds = limits(member, *self.range, self.reach)
        return member.free_runs(np.array(states), self._ahead[0], self.feedback, bounds)

    @cached_property
    def _filled(self) -> list[np.ndarray]:
        return [without_gaps(inputs) for inputs, _ in self.examples]

    @cached_property
    def _ahead(self) -> tuple[np.ndarray, np.ndarray]:
        """The inputs that follow each origin, with NaN where they are fed back, and the targets."""
        inputs, targets = [], []
        for number, row in self.origins:
            rows, own = row + np.arange(self.steps), self.examples[number][1]
            inputs.append(self._filled[number].take(rows[1:], axis=0, mode="clip"))
            targets.append(own.take(rows, axis=0, mode="clip"))
            targets[-1][rows >= len(own)] = np.nan
        return np.where(np.equal(self.feedback.delays, 1), np.nan, inputs), np.array(targets)
