"""A reservoir with a ridge readout that gives one output for each time step."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from rescore.sequences.ridge import LeastSquares

# States are computed and used in pieces of this many steps, so memory does not grow with time.
PIECE_STEPS = 1024

# The (time, channels) inputs of one sequence, and its (time, outputs) targets. A row with a NaN
# among its targets is neither fitted nor scored.
Example = tuple[np.ndarray, np.ndarray]


class Runnable(Protocol):
    """Anything that turns an input sequence into states: a reservoir, or a tapped delay line."""

    @property
    def nodes(self) -> int:
        """The number of values in the state."""

    def run(
        self, inputs: np.ndarray, initial: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the (time, nodes) states, and the ``initial`` from which a next call continues."""


@dataclass(frozen=True)
class SequenceModel:
    """A reservoir and the fitted weights that turn its state into outputs."""

    reservoir: Runnable
    weights: np.ndarray  # (1 + nodes, outputs), with the intercepts in the first row
    penalty: float = 0.0
    validation_error: float = math.nan  # the NMSE on the held-out steps, if there were any

    @classmethod
    def fit(
        cls,
        reservoir: Runnable,
        example: Example,
        washout: int,
        validation_start: int,
        loss: Callable[[Self], float] | None = None,
    ) -> Self:
        """Fit a ridge readout, with the penalty that is best from ``validation_start`` on.

        The best has the lowest NMSE there, or else the lowest ``loss``.
        """
        earlier = later = LeastSquares.empty(reservoir.nodes, example[1].shape[1])
        left = int((~np.isnan(example[1][washout:validation_start]).any(axis=1)).sum())
        for states, targets, _ in rows_to_fit(reservoir, example, washout):
            earlier = earlier.with_steps(states[:left], targets[:left])
            later = later.with_steps(states[left:], targets[left:])
            left = max(left - len(states), 0)
        penalties = earlier.penalties()
        weights = earlier.weights(penalties)
        errors = [loss(cls(reservoir, each)) for each in weights] if loss else later.errors(weights)
        best = int(np.argmin(errors))
        final = earlier.joined(later).weights(penalties[[best]])[0]
        return cls(reservoir, final, float(penalties[best]), float(errors[best]))

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Return the (time, outputs) response to (time, channels) inputs, from the zero state."""
        return np.vstack([self.read_out(states) for _, states, _ in pieces(self.reservoir, inputs)])

    def read_out(self, states: np.ndarray) -> np.ndarray:
        """Return the (time, outputs) outputs for (time, nodes) states."""
        return self.weights[0] + states @ self.weights[1:]


def pieces(
    reservoir: Runnable, inputs: np.ndarray, initial: np.ndarray | None = None
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Run over a long sequence, and yield each piece's slice of time, states and final state."""
    for start in range(0, len(inputs), PIECE_STEPS):
        steps = slice(start, start + PIECE_STEPS)
        states, initial = reservoir.run(inputs[steps], initial)
        yield steps, states, initial


def rows_to_fit(
    reservoir: Runnable, example: Example, washout: int, initial: np.ndarray | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each piece's states and known targets after the washout, and its final state."""
    inputs, targets = example
    for steps, states, final in pieces(reservoir, inputs, initial):
        skipped = max(washout - steps.start, 0)
        kept, wanted = states[skipped:], targets[steps][skipped:]
        if (is_gap := np.isnan(wanted).any(axis=1)).any():
            kept, wanted = kept[~is_gap], wanted[~is_gap]
        yield kept, wanted, final
