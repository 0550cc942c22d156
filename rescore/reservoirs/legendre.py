"""The recurrent bank, in which half of the rings read a Legendre memory of the signal.

The Legendre delay network (Voelker, Kajic and Eliasmith 2019) is a linear recurrent system. Its
state holds the last stretch of its input as the coefficients of a few Legendre polynomials. Every
sample of that stretch counts towards them, so noise averages out, whereas a tap passes it on.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np

from rescore.data.preparation import Prepared
from rescore.kernels.interface import TAPS, WIDTH, Constant
from rescore.kernels.runtime import aligned_zeros, run_kernel
from rescore.reservoirs.bank import RingBank
from rescore.reservoirs.interface import RESERVOIRS, PoolingReservoir
from rescore.reservoirs.rings import (
    DIFFERENCE,
    RINGS,
    SIGNAL,
    Rings,
    draw_nodes,
    longest_scale,
    pick_examples,
)
from rescore.support.settings import PartSettings, Shape

SCALES = 16  # different lengths of memory
SHORTEST_SCALE = 2.0  # at 1, a memory has a state for each sample, and averages nothing
STEPS_PER_SCALE = 4  # a memory changes slowly, so a ring need not read it at every sample
VIEWS = (SIGNAL,) * 5 + (DIFFERENCE,)
# The kernel gives the states of one step this many values, and fills a vector with steps.
_STATE_SIZE = TAPS + 1
_STEPS_AT_ONCE = WIDTH // _STATE_SIZE


def legendre_transitions(spans: np.ndarray) -> np.ndarray:
    """Return the matrix ``[A B]`` of a memory of the last ``span`` samples, for each of the spans.

    The Legendre delay network is ``span dm/dt = F m + G u``. This solves it exactly over one
    sample, with ``u`` held constant, which gives ``m(t) = A m(t - 1) + B u(t)``.
    """
    from scipy.linalg import expm  # here, since it is slow to import

    i, j = np.ogrid[:TAPS, :TAPS]
    system = np.zeros((TAPS + 1, TAPS + 1))
    system[:TAPS, :TAPS] = (2 * i + 1) * np.where(i < j, -1.0, (-1.0) ** (i - j + 1))
    system[:TAPS, TAPS:] = (2 * i + 1) * (-1.0) ** i
    return expm(system / spans[:, None, None])[:, :TAPS]


def legendre_decoder() -> np.ndarray:
    """Return the matrix that turns a memory's state into the input at ``TAPS`` earlier times.

    The times are the middles of equal parts of the memory's span, from the latest to the earliest.
    """
    return np.polynomial.legendre.legvander((2 * np.arange(TAPS) + 1) / TAPS - 1, TAPS - 1)


class _Schedule(NamedTuple):
    """Checked copies of the memories' parameters, laid out for the compiled loop."""

    is_new: np.ndarray  # (rings, channels read): 0 where an earlier ring has run the same memory
    timing: np.ndarray  # (rings, 3): lead, stride and delay
    transitions: np.ndarray  # (rings, states and then samples, WIDTH), for several steps at once


@dataclass(frozen=True, kw_only=True)
class MemoryRings(Rings):
    """Rings that read the state of a linear memory, ``m(t) = A m(t - 1) + B u(t)``, from ``m = 0``.

    At its step ``n``, a ring reads ``m(n stride + lead)``, for as long as ``n stride`` lies within
    the signal. Its delay counts these steps. ``Rings`` gives the nodes' equation.
    """

    transitions: Annotated[np.ndarray, Shape("rings _ _")]  # each ring's [A B]
    leads: Annotated[np.ndarray, Shape("rings", "i")]  # They centre a memory on the present time.
    strides: Annotated[np.ndarray, Shape("rings", "i")]

    least_spread: ClassVar[float] = 1e-5  # the memories are rounded to float32

    @classmethod
    def drawn(cls, rings: int, steps: int, channels: int, rng: np.random.Generator) -> Self:
        """Draw rings whose memories grow geometrically in length, until they span the signal.

        A memory of scale ``d`` spans ``TAPS d`` samples. The nodes' weights are drawn as for taps
        that lie ``d`` apart, and are then applied to the memory's estimates of those taps.
        """
        growth = max(longest_scale(steps) / SHORTEST_SCALE, 1)
        distinct = SHORTEST_SCALE * growth ** ((np.arange(SCALES) + 0.5) / SCALES)
        which = np.arange(rings) * SCALES // rings
        scales = distinct[which]
        strides = np.maximum(scales // STEPS_PER_SCALE, 1).astype(np.int64)
        read, weights, feedback = draw_nodes(rings, channels, rng)
        return cls(
            delays=np.minimum(scales // strides, steps).astype(np.int64),
            views=np.resize(VIEWS, rings),
            channels=read,
            weights=(legendre_decoder().T @ weights).reshape(rings, -1, WIDTH),
            biases=np.zeros_like(feedback),
            feedback=feedback,
            transitions=legendre_transitions(TAPS * distinct)[which],
            leads=(TAPS * scales / 2).astype(np.int64),
            strides=strides,
        )

    def _readings(self, examples: np.ndarray, signal: np.ndarray, time: np.ndarray) -> np.ndarray:
        rows, (is_new, timing, transitions) = self._wiring.rows, self._schedule
        inputs, states = self._inputs_and_states(examples, len(examples), 1)
        by_time = states.reshape(len(examples), -1, _STATE_SIZE)
        readings = np.empty((*time.shape, rows.shape[1], TAPS))
        memories = self._memory_numbers()
        for first, channel in np.argwhere(is_new):
            lead, row = int(timing[first, 0]), int(rows[first, channel])
            steps = examples.shape[1] + lead
            run_kernel(
                "rescore.kernels.loops.memory", transitions[first], steps, inputs, row, states
            )
            rings, channels = np.nonzero(memories == memories[first, channel])
            moments = signal[rings], time[rings] + lead + 1
            readings[rings, :, channels] = by_time[moments][..., :TAPS]
        return readings.reshape(*time.shape, -1)

    def _drive(self, signals: np.ndarray, history: np.ndarray, summaries: np.ndarray) -> None:
        rows, coefficients = self._wiring.rows, self._wiring.coefficients
        inputs, states = self._inputs_and_states(signals, 2, 2 * signals.shape[2])
        fixed = Constant(rows.shape[1]), rows, *self._schedule, coefficients
        arguments = signals.shape[1], inputs, states, history, summaries
        run_kernel("rescore.kernels.loops.legendre", *fixed, *arguments)

    def _inputs_and_states(self, signals: np.ndarray, *shape: int) -> tuple[np.ndarray, np.ndarray]:
        steps, lead = signals.shape[1], int(self._schedule.timing[:, 0].max())
        if lead > TAPS * steps:
            raise ValueError("a ring reads too far past the end of the signal")
        blocks = -(-(steps + lead) // _STEPS_AT_ONCE)
        inputs = self._views(signals, 0, blocks * _STEPS_AT_ONCE - steps, self.precision)
        return inputs, np.zeros((*shape, _STATE_SIZE + blocks * WIDTH), self.precision)

    def _memory_numbers(self) -> np.ndarray:
        """Number each ring's memory of each channel, with one number for a shared memory."""
        rows = self._wiring.rows
        changes = (self.transitions[1:] != self.transitions[:-1]).any(axis=(1, 2))
        changes |= self.leads[1:] != self.leads[:-1]
        return np.append(0, changes.cumsum())[:, None] * (rows.max() + 1) + rows

    @cached_property
    def _schedule(self) -> _Schedule:
        self._check()  # again, since an array may have been changed in place
        memories = self._memory_numbers()
        is_new = np.zeros(memories.shape, np.int64)
        is_new.flat[np.unique(memories, return_index=True)[1]] = 1
        columns = [self.leads, self.strides, self._wiring.feedback_delays]
        timing = np.column_stack(columns).astype(np.int64)
        return _Schedule(is_new, timing, _several_steps(self.transitions, self.precision))

    def _check(self) -> None:
        super()._check()
        rings = len(self.delays)
        shapes = self.transitions.shape, self.leads.shape, self.strides.shape
        if shapes != ((rings, TAPS, TAPS + 1), (rings,), (rings,)):
            raise ValueError(f"each ring needs a memory of {TAPS} states, a lead and a stride")
        largest = max(self.leads.max(), self.strides.max())
        if self.leads.min() < 0 or self.strides.min() < 1 or largest > 2**31:
            raise ValueError("a ring's lead or stride is out of range")


def _several_steps(transitions: np.ndarray, precision: str) -> np.ndarray:
    """Return the weights that give the next few states from the last state and the new samples."""
    rings, sources = len(transitions), TAPS + _STEPS_AT_ONCE
    combined = aligned_zeros(rings, sources, _STEPS_AT_ONCE, _STATE_SIZE, dtype=precision)
    state = np.eye(TAPS, sources)
    for step in range(_STEPS_AT_ONCE):
        state = transitions[..., :TAPS] @ state
        state[..., TAPS + step] = transitions[..., TAPS]
        combined[:, :, step, :TAPS] = state.transpose(0, 2, 1)
    return combined.reshape(rings, sources, WIDTH)


@RESERVOIRS.add("legendre")
@dataclass(frozen=True)
class LegendreBank(PoolingReservoir):
    """A reservoir of small rings of nodes: half read input samples, and half Legendre memories.

    The taps keep a signal's fine detail, and the memories see through its noise. The memories are
    the bank's only recurrence. Feedback between nodes costs time and gains nothing, so it is zero.
    """

    taps: RingBank
    memories: MemoryRings

    is_thread_safe: ClassVar[bool] = True
    signals_per_part: ClassVar[int] = Rings.signals_per_part

    @classmethod
    def for_signals(
        cls, settings: PartSettings, signals: Prepared, rng: np.random.Generator
    ) -> Self:
        examples, sizes = pick_examples(signals, rng), (RINGS // 2, signals.steps, signals.channels)
        taps = RingBank.drawn(*sizes, rng).without_feedback().calibrated(examples, rng)
        memories = MemoryRings.drawn(*sizes, rng).without_feedback().calibrated(examples, rng)
        return cls(taps, memories)

    def summaries(self, signals: np.ndarray) -> np.ndarray:
        return np.hstack([self.taps.summaries(signals), self.memories.summaries(signals)])
