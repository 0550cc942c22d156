"""One model of an ensemble: a reservoir, and a ridge readout for each of a few penalties."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

import numpy as np

from rescore.data.preparation import without_gaps
from rescore.reading.recordings.series import fill_short_gaps
from rescore.reservoirs.base import Reservoir
from rescore.sequences.forecasting.feedback import Feedback
from rescore.sequences.forecasting.lagged import Lagged
from rescore.sequences.readout import Example, pieces, rows_to_fit
from rescore.sequences.ridge import LeastSquares
from rescore.support.settings import Shape

Matrix = Annotated[np.ndarray, Shape("_ _")]


@dataclass(frozen=True)
class Member:
    """A reservoir with its readouts. In inputs and targets, NaN marks a gap."""

    name: str
    reservoir: Lagged | Reservoir
    washout: int
    # The (nodes, outputs) weights towards which the penalty pulls, if not zero. They may repeat
    # the last value, so that the readout learns only the change.
    prior: Matrix | None = None
    # The combinations of nodes that the readout may use: one (nodes, combinations) matrix for all
    # the outputs, one for each, or none if it uses the nodes as they are.
    bases: tuple[Matrix, ...] = ()
    has_intercept: bool = True  # false only for a model that just repeats the last value
    penalties: tuple[float, ...] = ()
    weights: Annotated[np.ndarray, Shape("_ _ _")] = field(default_factory=lambda: np.empty(0))
    problem: LeastSquares | None = None
    final: np.ndarray | None = None  # the reservoir's state after the last training row

    def __post_init__(self) -> None:
        shape = len(self.penalties), 1 + self.reservoir.nodes
        if self.weights.size and self.weights.shape[:2] != shape:
            raise ValueError("its weights do not fit its reservoir")

    @property
    def follows_trends(self) -> bool:
        """Whether the outputs may go far outside the range of the training targets."""
        own = self.reservoir
        return not isinstance(own, Lagged) or (own.network is None and own.axes is None)

    def having_read(self, examples: list[Example], follows: bool = False) -> Self:
        """Add sequences to the least-squares problem. The first ``follows`` the last one read."""
        final = self.final

        def rows() -> Iterator[Example]:
            nonlocal final
            for number, (inputs, targets) in enumerate(examples):
                if np.isnan(inputs).any():
                    targets = np.where(self._is_blind(inputs)[:, None], np.nan, targets)
                start = (0, self.final) if follows and not number else (self.washout, None)
                for piece in rows_to_fit(self.reservoir, (without_gaps(inputs), targets), *start):
                    final = piece[2]
                    yield piece[:2]

        if problem := self.problem:
            for piece in rows():
                problem = problem.with_steps(*piece)
        else:
            is_plain = self.prior is None and len(self.penalties) == 1
            problem = LeastSquares.of(rows, self.penalties[0] if is_plain else 0)
        return replace(self, problem=problem, final=final)

    def state_after(self, inputs: np.ndarray, initial: np.ndarray | None = None) -> np.ndarray:
        """Return the reservoir's state after one or more inputs without gaps."""
        return deque(pieces(self.reservoir, inputs, initial), maxlen=1)[0][2]

    def solved(self, penalties: np.ndarray | tuple[float, ...]) -> Self:
        """Fit a readout for each penalty to the sequences that were read."""
        assert self.problem is not None
        problem, penalties = self.problem, np.array(penalties)
        if self.prior is not None:
            ones, nodes, targets = np.split(problem.factor, [1, 1 + problem.nodes], axis=1)
            targets = targets - nodes @ self.prior
            problem = replace(problem, factor=np.hstack([ones, nodes, targets]))
        parts = [] if self.bases else [problem.weights(penalties)]
        for number, basis in enumerate(self.bases):
            own = targets[:, [number]] if len(self.bases) > 1 else targets
            factor = np.asarray(np.linalg.qr(np.hstack([ones, nodes @ basis, own]), mode="r"))
            found = LeastSquares(basis.shape[1], factor).weights(penalties)
            parts.append(np.concatenate([found[:, :1], basis @ found[:, 1:]], axis=1))
        weights = np.concatenate(parts, axis=2)
        weights[:, 0] *= self.has_intercept
        weights[:, 1:] += 0 if self.prior is None else self.prior
        return replace(self, penalties=tuple(penalties.tolist()), weights=weights)

    def predict(
        self, inputs: np.ndarray, initial: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the (penalties, time, outputs) response, and the state at its end."""
        outputs = np.empty((len(self.weights), len(inputs), self.weights.shape[2]))
        final = initial
        for steps, states, reached in pieces(self.reservoir, without_gaps(inputs), initial):
            outputs[:, steps], final = self.weights[:, :1] + states @ self.weights[:, 1:], reached
        if np.isnan(inputs).any():
            outputs[:, self._is_blind(inputs)] = np.nan
        return outputs, final

    def free_runs(
        self, initial: np.ndarray, inputs: np.ndarray, feedback: Feedback, limits: np.ndarray
    ) -> np.ndarray:
        """Run each readout from each state, as ``Reservoir.free_run`` does, in one batch.

        Return the outputs as (penalties, states, 1 + steps, outputs).
        """
        count, sources = len(self.weights), np.array(feedback.sources)
        weights = np.repeat(self.weights, len(initial), axis=0)
        starts, inputs = np.tile(initial, (count, 1)), np.tile(inputs, (count, 1, 1))
        outputs = self.reservoir.free_run(starts, weights, inputs, sources, *limits)
        return outputs.reshape(count, len(initial), *outputs.shape[1:])

    def _is_blind(self, inputs: np.ndarray) -> np.ndarray:
        """Tell which rows lack an input, or look back into a gap that is too long to bridge."""
        is_blind = np.isnan(inputs).any(axis=1)
        in_long_gap = np.flatnonzero(np.isnan(fill_short_gaps(inputs)[0]).any(axis=1))
        lags = getattr(self.reservoir, "lags", ())
        for lag in lags if max(lags, default=-1) == self.washout else range(self.washout + 1):
            is_blind[in_long_gap[in_long_gap < len(inputs) - lag] + lag] = True
        return is_blind
