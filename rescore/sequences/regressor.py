"""A reservoir with a ridge readout that gives one output for each time step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from rescore.sequences.ridge import LeastSquares
from rescore.support.errors import InputError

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
        """Run over (time, channels) inputs, and return the (time, nodes) states and a carry.

        Pass the carry as ``initial`` to the next call, to continue the same sequence.
        """


@dataclass(frozen=True)
class SequenceModel:
    """A reservoir and the fitted weights that turn its state into outputs."""

    reservoir: Runnable
    weights: np.ndarray  # (1 + nodes, outputs), with the intercepts in the first row
    penalty: float
    validation_error: float = math.nan  # the NMSE on the held-out steps, if there were any

    @classmethod
    def fit(
        cls,
        reservoir: Runnable,
        examples: Sequence[Example],
        washout: int,
        validation_steps: int = 0,
        penalty: float | None = None,
    ) -> Self:
        """Fit a ridge readout on (inputs, targets) sequences, less their first ``washout`` steps.

        Without a ``penalty``, the last ``validation_steps`` steps are held out to choose one. The
        readout is then fitted again on all the steps.
        """
        earlier, later = _split(reservoir, examples, washout, validation_steps)
        validation_error = math.nan
        if penalty is None:
            penalties = earlier.penalties()
            errors = later.errors(earlier.weights(penalties))
            penalty, validation_error = float(penalties[errors.argmin()]), float(errors.min())
        weights = earlier.joined(later).weights(np.array([penalty]))[0]
        return cls(reservoir, weights, penalty, validation_error)

    @classmethod
    def for_each_penalty(cls, reservoir: Runnable, example: Example, washout: int) -> list[Self]:
        """Return one fitted model for each ridge penalty of a grid, for the caller to compare."""
        problem, _ = _split(reservoir, [example], washout, validation_steps=0)
        penalties = problem.penalties()
        pairs = zip(problem.weights(penalties), penalties.tolist(), strict=True)
        return [cls(reservoir, weights, penalty) for weights, penalty in pairs]

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Return the (time, outputs) response to (time, channels) inputs, from the zero state."""
        outputs = np.empty((len(inputs), self.weights.shape[1]))
        for steps, states, _ in pieces(self.reservoir, inputs):
            outputs[steps] = self._read_out(states)
        return outputs

    def free_run(self, history: np.ndarray) -> Iterator[np.ndarray]:
        """Read the ``history``, then yield forecasts for ever, feeding each back as input."""
        for _, states, carried in pieces(self.reservoir, history):
            output, final = self._read_out(states[-1]), carried
        while True:
            yield output
            if not np.abs(output).max() < 1e60:
                raise InputError(
                    "The forecast diverges. Forecast fewer steps, or fit with a larger penalty."
                )
            states, final = self.reservoir.run(output[None], final)
            output = self._read_out(states[-1])

    def _read_out(self, states: np.ndarray) -> np.ndarray:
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


def _split(
    reservoir: Runnable, examples: Sequence[Example], washout: int, validation_steps: int
) -> tuple[LeastSquares, LeastSquares]:
    """Return the least-squares problems before and within the last ``validation_steps`` steps."""
    earlier = later = LeastSquares.empty(reservoir.nodes, examples[0][1].shape[1])
    known = [~np.isnan(targets[washout:]).any(axis=1) for _, targets in examples]
    held_out = np.concatenate(known)[::-1][:validation_steps].sum()
    remaining = sum(map(np.count_nonzero, known)) - held_out
    for example in examples:
        for kept, wanted, _ in rows_to_fit(reservoir, example, washout):
            earlier = earlier.with_steps(kept[:remaining], wanted[:remaining])
            later = later.with_steps(kept[remaining:], wanted[remaining:])
            remaining = max(remaining - len(kept), 0)
    return earlier, later
