"""What the two kinds of bank share: small rings of nodes, whose states are averaged over time."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np

from rescore.data.preparation import Prepared
from rescore.kernels.interface import TAPS, WIDTH
from rescore.kernels.runtime import aligned_zeros
from rescore.reservoirs.interface import PoolingReservoir
from rescore.support.settings import PartSettings, Shape

RINGS = 192
FEEDBACK = 0.25
CHANNELS_PER_RING = 2
# The two views of a channel that a ring may read. Both count as zero outside the signal, so the
# edges of the first show the signal's level, which the first difference hides.
SIGNAL, DIFFERENCE = range(2)
_EXAMPLES = 128  # training signals that calibrate a bank
_MOMENTS = 4 * WIDTH  # of those signals, for each ring
# Even a short signal gets delays up to 3, since readings that reach its edges tell a ring where in
# the signal something happens.
_SHORTEST_REACH = 3.8
# An input of this size saturates any node, and times the largest weight it still fits in float32.
_LARGEST_INPUT = {"float32": 1e25, "float64": np.inf}


class Wiring(NamedTuple):
    """Checked copies of a bank's weights, delays and input rows, laid out for the compiled loop."""

    rows: np.ndarray  # (rings, channels read): the rows of ``Rings._views`` that each ring reads
    delays: np.ndarray
    feedback_delays: np.ndarray  # the same, but 0 for a ring whose feedback is all zero
    coefficients: np.ndarray  # (rings, weights and then biases and feedback, nodes)


@dataclass(frozen=True)
class Rings(PoolingReservoir):
    """Base class for a bank: a reservoir of many small, independent rings of ``WIDTH`` nodes.

    At every step, each ring takes ``TAPS`` values derived from an input channel, its *readings*.
    With the readings ``v(t)`` and the ring's delay ``d``, node ``i`` follows

    ``x_i(t) = clip(w_i . v(t) + b_i + r_i x_{i-1}(t - d), 0, 1)``

    from ``x = 0``. A subclass says what the readings are.

    Attributes
    ----------
    delays, views, channels
        Each ring's ``d``, whether it reads ``SIGNAL`` or ``DIFFERENCE``, and of which channels.
    weights, biases, feedback
        The nodes' ``w``, ``b`` and ``r``. The weights have a row for each channel and reading.
    taps, ring_width
        The sizes that the kernel was written for, which a model file records.
    precision
        The type that the kernel computes in. It is float64 only in model files of format 1.
    """

    delays: Annotated[np.ndarray, Shape("rings", "i")]
    views: Annotated[np.ndarray, Shape("rings", "i")]
    channels: Annotated[np.ndarray, Shape("rings read", "i")]
    weights: Annotated[np.ndarray, Shape("rings _ nodes")]
    biases: Annotated[np.ndarray, Shape("rings nodes")]
    feedback: Annotated[np.ndarray, Shape("rings nodes")]
    taps: int = TAPS
    ring_width: int = WIDTH
    precision: Literal["float32", "float64"] = "float32"

    is_thread_safe: ClassVar[bool] = True
    signals_per_part: ClassVar[int] = 32
    # A node's input that varies by less than this is taken to be constant, apart from rounding.
    least_spread: ClassVar[float] = 1e-9

    def __post_init__(self) -> None:
        self._check()

    @classmethod
    def for_signals(
        cls, settings: PartSettings, signals: Prepared, rng: np.random.Generator
    ) -> Self:
        """Build a random bank of ``RINGS`` rings of nodes, scaled to suit the training signals."""
        examples = pick_examples(signals, rng)
        return cls.drawn(RINGS, signals.steps, signals.channels, rng).calibrated(examples, rng)

    @classmethod
    @abstractmethod
    def drawn(cls, rings: int, steps: int, channels: int, rng: np.random.Generator) -> Self:
        """Build a bank of random rings of nodes, with zero biases, for signals of this shape."""

    def without_feedback(self) -> Self:
        """Return a copy with no feedback between nodes, which is a quarter faster."""
        return replace(self, feedback=np.zeros_like(self.feedback))

    def calibrated(self, examples: np.ndarray, rng: np.random.Generator) -> Self:
        """Return a copy of the bank with its input weights and biases scaled to example signals.

        Each node's input gets a standard deviation of 1, and is zero at one random moment of one
        example. The nodes' thresholds are thus spread over the values that really occur.
        """
        moments = (len(self.delays), _MOMENTS)
        signal, time = (rng.integers(count, size=moments) for count in examples.shape[:2])
        drives = self._readings(examples, signal, time) @ self.weights
        spread = drives.std(axis=1)
        gains = 1 / np.where(spread > self.least_spread, spread, 1.0)
        # Without this nudge, rounding would decide whether a node is active where values repeat.
        nudges = rng.normal(0, 1e-4, gains.shape)
        biases = nudges - gains * drives.diagonal(axis1=1, axis2=2)
        weights = self.weights * gains[:, None]
        return replace(
            self, weights=weights.astype(self.precision), biases=biases.astype(self.precision)
        )

    def summaries(self, signals: np.ndarray) -> np.ndarray:
        """Return two features per node for each of the (signals, time, channels) inputs.

        The first half of a signal's features are the square roots of each node's share of steps
        with ``x > 0``. The second half are the square roots of each node's mean state.
        """
        rows, delays = self._wiring.rows, self._wiring.delays
        if delays.max() > signals.shape[1]:
            raise ValueError("a ring's delay is longer than the signal")
        if rows.max() >= 2 * signals.shape[2]:
            raise ValueError("a ring reads a channel that the signals lack")
        history = aligned_zeros(int(delays.max()), WIDTH, dtype=self.precision)
        summaries = np.empty((len(signals), 2, len(delays) * WIDTH), self.precision)
        self._drive(signals, history, summaries)
        return summaries.reshape(len(signals), -1)

    @abstractmethod
    def _readings(self, examples: np.ndarray, signal: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Return the (rings, moments, readings) at the (rings, moments) ``signal`` and ``time``."""

    @abstractmethod
    def _drive(self, signals: np.ndarray, history: np.ndarray, summaries: np.ndarray) -> None:
        """Run the kernel, which fills ``summaries`` and uses ``history`` as scratch space."""

    @cached_property
    def _wiring(self) -> Wiring:
        self._check()  # again, since an array may have been changed in place
        rings, readings, _ = self.weights.shape
        coefficients = aligned_zeros(rings, readings + 2, WIDTH, dtype=self.precision)
        parts = [self.weights, self.biases[:, None], self.feedback[:, None]]
        np.concatenate(parts, axis=1, out=coefficients)
        rows = 2 * self.channels.astype(np.int64, order="C") + self.views[:, None]
        delays = self.delays.astype(np.int64)
        return Wiring(rows, delays, np.where(self.feedback.any(axis=1), delays, 0), coefficients)

    def _check(self) -> None:
        """Refuse fields that contradict each other, since a kernel checks no index."""
        rings, readings = len(self.delays), self.channels.shape[-1] * TAPS
        if self.delays.shape != (rings,) or not rings or self.delays.min() < 1:
            raise ValueError("each ring needs a delay of at least 1")
        shape = (self.taps, self.ring_width, *self.weights.shape)
        if shape != (TAPS, WIDTH, rings, readings, WIDTH):
            raise ValueError(f"each ring needs {WIDTH} nodes, with {TAPS} weights for each channel")
        if (*self.views.shape, *self.channels.shape[:-1]) != (rings, rings):
            raise ValueError("each ring needs one view and one list of channels")
        if not 1 <= self.channels.shape[1] <= CHANNELS_PER_RING:
            raise ValueError("a ring reads one channel or two")
        has_channels = 0 <= self.channels.min() <= self.channels.max() <= 2**31
        if not (has_channels and np.isin(self.views, [SIGNAL, DIFFERENCE]).all()):
            raise ValueError("a ring reads a view or a channel that does not exist")

    @staticmethod
    def _views(signals: np.ndarray, before: int, after: int, precision: str) -> np.ndarray:
        """Return each channel and its first difference as zero-padded (signals, rows, time)."""
        count, steps, channels = signals.shape
        series, largest = signals.transpose(0, 2, 1), _LARGEST_INPUT[precision]
        views = np.zeros((count, channels, 2, before + steps + after), precision)
        inside = views[..., before : before + steps]
        series.clip(-largest, largest, out=inside[:, :, SIGNAL])
        np.diff(series).clip(-largest, largest, out=inside[:, :, DIFFERENCE, 1:])
        return views.reshape(count, 2 * channels, -1)


def pick_examples(signals: Prepared, rng: np.random.Generator) -> np.ndarray:
    """Return a few random training signals, from which a bank's gains and biases are set."""
    return np.asarray(signals[rng.permutation(len(signals))[: signals.at_once(_EXAMPLES)]])


def longest_scale(steps: int) -> float:
    """Return the spacing, in samples, at which ``TAPS`` taps span a signal of ``steps`` samples."""
    return max((steps - 1) / (TAPS - 1), min(steps, _SHORTEST_REACH))


def draw_nodes(
    rings: int, channels: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Choose at random the input channels, input weights and feedback of each ring of nodes.

    The weights are (rings, channels read, ``TAPS``, nodes). Those of one node and channel sum to
    zero, so that a node responds to the signal's shape and not to its level.
    """
    read = rng.random((rings, channels)).argsort()[:, :CHANNELS_PER_RING]
    weights = rng.standard_normal((*read.shape, TAPS, WIDTH))
    weights -= weights.mean(axis=2, keepdims=True)
    return read, weights, rng.choice([-FEEDBACK, FEEDBACK], (rings, WIDTH))
