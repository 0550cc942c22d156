"""A fitted regressor: a few members, whose median is the output. Values are in the user's units."""

import hashlib
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from rescore.data.preparation import LARGEST_VALUE, Scaling, channel_statistics, without_gaps
from rescore.reservoirs.base import Reservoir
from rescore.sequences.forecasting.candidates import Candidates
from rescore.sequences.forecasting.feedback import Feedback
from rescore.sequences.forecasting.member import Member
from rescore.sequences.forecasting.selection import Validation, limits, range_of
from rescore.sequences.readout import Example
from rescore.support.errors import InputError
from rescore.support.settings import PartSettings, Shape, number, one_of, setting, whole_number
from rescore.support.threads import map_parts

States = list[np.ndarray | None]  # one for each member, with None for a fresh start

_USUAL_WASHOUT = 100


@dataclass(frozen=True, kw_only=True)
class RegressorSettings(PartSettings):
    """The settings that only a ``SequenceRegressor`` has."""

    candidates: str = setting(
        "all", one_of("all", "linear"), "The models among which the default reservoir chooses."
    )
    washout: int | None = setting(
        None,
        whole_number(at_least=0),
        "The number of steps at the start of each sequence that are neither fitted nor scored; by "
        f"default what each candidate needs, or {_USUAL_WASHOUT} for a reservoir that you name.",
    )
    ridge_lambda: float | None = setting(
        None,
        number(at_least=0),
        "The penalty on the sum of the squared weights. By default it is chosen on the last steps "
        "of the training data, and the weights are then fitted on all the steps.",
    )
    validation_fraction: float = setting(
        0.2,
        number(above=0, at_most=0.9),
        "The share of the training steps, taken from their end, on which choices are made.",
    )
    horizon: int | None = setting(
        None,
        whole_number(),
        "The length of the free runs by which choices are made; by default 100. It is cut to half "
        "of the steps that they are made on.",
    )


@dataclass(frozen=True)
class Ensemble:
    """Members that work on scaled values, and what they need to know of the training data."""

    members: tuple[Member, ...]  # the best first
    feedback: Feedback
    input_scale: Annotated[np.ndarray, Shape("_ channels")]  # the offsets, and the spreads
    target_scale: Annotated[np.ndarray, Shape("_ outputs")]
    seen: Annotated[np.ndarray, Shape("_ outputs")]  # this and `walls` are as `limits` takes them
    walls: Annotated[np.ndarray, Shape("_ outputs", kinds="b")]
    rows: int = 1
    opening: tuple[int, str] = (0, "")  # how the training inputs begin: a count of rows, a digest
    last_targets: np.ndarray | None = None  # if the training data was one sequence

    @classmethod
    def fit(
        cls,
        examples: list[Example],
        settings: RegressorSettings,
        reservoir: Reservoir | None,
        scaling: Scaling,
        seed: int,
    ) -> tuple[Self, np.ndarray | None]:
        """Choose and fit the members, or else a readout for the given ``reservoir``.

        Also return the errors on which the choice was made, as (origins, steps, outputs).
        """
        feedback = Feedback.found_in(examples)
        inputs, targets = map(np.vstack, zip(*examples, strict=True))
        input_scale, target_scale = (
            np.array(channel_statistics(values, scaling)[:2]) for values in (inputs, targets)
        )
        target_scale[:, feedback.feeders] = input_scale[:, feedback.fed]
        input_scale[:, feedback.fed] = target_scale[:, feedback.feeders]
        seen, walls = range_of(_scaled(targets, target_scale))
        opening = _opening(examples[0][0])
        blank = cls((), feedback, input_scale, target_scale, seen, walls, 0, opening)
        penalties = () if settings.ridge_lambda is None else (float(settings.ridge_lambda),)
        usual = _USUAL_WASHOUT if reservoir else 0
        washout = usual if settings.washout is None else int(settings.washout)
        _require_steps(examples, washout)
        name = type(reservoir).__name__
        own = reservoir and Member(name, reservoir, washout, penalties=penalties)
        if own and penalties and not settings.horizon:
            return replace(blank, members=(own,)).updated(examples), None
        fraction, horizon = settings.validation_fraction, settings.horizon
        validation = Validation(blank._scaled(examples), feedback, fraction, horizon, washout)
        if own:
            members, errors = validation.best([lambda: own])
        else:
            maker = Candidates(validation.earlier, feedback, seed, washout, penalties)
            members, errors = validation.best(*maker.rounds(settings.candidates == "linear"))
        return replace(blank, members=tuple(members)).updated(examples), errors * target_scale[1]

    def updated(self, examples: list[Example]) -> Self:
        """Return the ensemble after it has also learnt from these sequences."""
        scaled, follows = self._scaled(examples), self.is_followed_by(examples[0][0])
        if self.rows:
            _require_steps(examples[int(follows) :], self.washout)

        def refitted(part: slice) -> Member:
            member = self.members[part.start].having_read(scaled, follows)
            return member.solved(member.penalties)

        seen = range_of(np.vstack([self.seen, *(targets for _, targets in scaled)]))[0]
        is_one = len(examples) == 1 and (follows or not self.rows or self.feedback.fed.size > 0)
        return replace(
            self,
            members=tuple(map_parts(refitted, len(self.members), 1)),
            seen=seen,
            walls=self.walls & (seen == self.seen),
            rows=self.rows + sum(len(inputs) for inputs, _ in examples),
            last_targets=examples[0][1][-1].copy() if is_one else None,
        )

    @property
    def washout(self) -> int:
        """The number of steps after a fresh start in which the outputs are unreliable."""
        return max(member.washout for member in self.members)

    def is_followed_by(self, inputs: np.ndarray) -> bool:
        """Tell whether these rows may follow the training data, by what they feed back."""
        if self.last_targets is None:
            return False
        feeders = self.feedback.feeders
        misses = np.abs(inputs[0, self.feedback.fed] - self.last_targets[feeders])
        spans = (self.seen[1] - self.seen[0]) * self.target_scale[1]
        return not (misses > 1e-6 * spans[feeders]).any()

    def predict(self, inputs: np.ndarray, states: States) -> tuple[np.ndarray, States]:
        """Return the (time, outputs) response from the members' states, and their next states."""
        scaled, pairs = _scaled(inputs, self.input_scale), zip(self.members, states, strict=True)
        outputs, finals = zip(*(each.predict(scaled, state) for each, state in pairs), strict=True)
        return self._median(np.vstack(outputs)), list(finals)

    def start_for(self, inputs: np.ndarray, is_alone: bool) -> States:
        """Return the states from which to read a sequence.

        One of a list starts afresh, and so does one that begins as the training inputs did.
        """
        rows, digest = self.opening
        follows = is_alone and self.is_followed_by(inputs) and _digest(inputs[:rows]) != digest
        return [member.final if follows else None for member in self.members]

    def forecast(self, history: np.ndarray, ahead: np.ndarray, may_stray: bool) -> np.ndarray:
        """Return the output for the last row of the ``history``, and for each row ``ahead``.

        In those, the channels that are fed back hold NaN. The members also forecast their way
        across the gaps that those channels have near the end of the history. Unless it
        ``may_stray``, a run that has to be held back by its limits raises an ``InputError``.
        """
        fed = self.feedback.fed
        follows = len(history) <= self.washout and self.is_followed_by(history)
        is_gap = np.isnan(history[:, fed]).any(axis=1)
        usable = len(history) - int(is_gap.argmin()) if not is_gap.all() else 0
        members = [x for x in self.members if usable > x.washout or (follows and not is_gap[0])]
        if not members:
            raise InputError(
                f"The history has {usable} usable row(s), and this model needs "
                f"{1 + min(member.washout for member in self.members)}. Give more of the series."
            )
        history = _scaled(history, self.input_scale)
        filled, seen = without_gaps(history), self.seen.copy()
        own = self.feedback.feeders
        seen[:, own] = range_of(np.vstack([seen[:, own], filled[:, fed]]))[0]
        rows = np.vstack([filled, _scaled(ahead, self.input_scale)])
        rows[: len(history), fed] = history[:, fed]
        runs = []
        for member in members:
            known = np.flatnonzero(~is_gap[: max(len(history) - member.washout, 0)])
            earliest = len(history) - usable + (0 if follows else member.washout)
            start = max(known.max(initial=0), earliest)
            start += int(np.r_[is_gap[start + 1 :], True].argmax()) + 1
            state = member.state_after(filled[:start], member.final if follows else None)
            bounds = limits(member, seen, self.walls & (seen == self.seen), len(ahead) / self.rows)
            run = member.free_runs(state[None], rows[None, start:], self.feedback, bounds)
            runs.append(run[:, 0, len(history) - start :])
        strays = (runs[-1][0, :, None] == bounds) & (bounds != seen) & (not may_stray)
        if strays.any() or np.abs(runs[0]).max() >= LARGEST_VALUE:  # the limit in format 3
            raise InputError(
                "The forecast diverges. Forecast fewer steps, fit with a longer `horizon`, or take "
                "the default reservoir."
            )
        return self._median(np.vstack(runs))

    def _scaled(self, examples: list[Example]) -> list[Example]:
        return [(_scaled(x, self.input_scale), _scaled(y, self.target_scale)) for x, y in examples]

    def _median(self, outputs: np.ndarray) -> np.ndarray:
        if len(outputs) == 1:
            return self.target_scale[0] + self.target_scale[1] * outputs[0]
        ordered, counts = np.sort(outputs, axis=0), (~np.isnan(outputs)).sum(axis=0)  # NaN is last
        median = np.take_along_axis(ordered, np.array([counts - 1, counts]) // 2, 0).mean(axis=0)
        return self.target_scale[0] + self.target_scale[1] * median


def refuse_saturation(reservoir: Reservoir, sequences: list[np.ndarray]) -> None:
    """Raise an ``InputError`` if the nodes would follow small inputs, but cannot follow these."""
    inputs = max(sequences, key=lambda own: np.fmax.reduce(np.abs(own), axis=None))
    sizes = np.fmax.reduce(np.abs(inputs))
    if not sizes.max() > 3:
        return
    sample = without_gaps(inputs[-300:])
    offset, spread, _ = channel_statistics(sample, "standard")
    if not _responds(reservoir, sample) and _responds(reservoir, (sample - offset) / spread / 2):
        raise InputError(
            f"The inputs saturate the reservoir: column {sizes.argmax()} of X reaches "
            f"{sizes.max():.4g}, and a reservoir that you built gets it as it is. Scale the inputs "
            'or lower the input gain, or name a kind such as `reservoir="esn"`, which scales them.'
        )


def _responds(reservoir: Reservoir, inputs: np.ndarray) -> bool:
    """Tell whether a small nudge to the inputs moves the states, without scrambling them."""
    states = reservoir.run(inputs)[0]
    moves = np.abs(reservoir.run(inputs + 0.01 * inputs.std(axis=0))[0] - states)
    spread = states.std(axis=0)
    is_stuck = moves <= 1e-5 * spread + 1e-12 * np.abs(states)
    return bool((is_stuck | (moves > 0.1 * spread)).mean() < 0.8)


def _scaled(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return (values - scale[0]) / scale[1]


def _opening(inputs: np.ndarray) -> tuple[int, str]:
    """Return a number of first rows that occur nowhere else in the inputs, and their digest."""
    rows, later = 1, inputs[1:].tobytes()
    while rows < len(inputs) and inputs[:rows].tobytes() in later:
        rows = min(2 * rows, len(inputs))
    return rows, _digest(inputs[:rows])


def _digest(rows: np.ndarray) -> str:
    return hashlib.sha256(rows.tobytes()).hexdigest()


def _require_steps(examples: list[Example], washout: int) -> None:
    for place, (inputs, _) in enumerate(examples):
        if len(inputs) <= washout:
            name = f"X[{place}]" if len(examples) > 1 else "X"
            raise InputError(
                f"{name} has {len(inputs)} steps, and a `washout` of {washout} leaves none."
            )
