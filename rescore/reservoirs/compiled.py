"""The code that the echo state network and the time-delay reservoir share to call their kernels."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rescore.kernels.interface import WIDTH
from rescore.kernels.runtime import aligned_zeros
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import NetworkSettings
from rescore.support.errors import InputError
from rescore.support.settings import whole_number
from rescore.support.threads import map_parts

# The activations in NumPy. The kernels have their own, in kernels/activations.py.
FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "sin": np.sin,
    "tanh": np.tanh,
    "logistic": lambda x: (1 + np.tanh(x / 2)) / 2,  # Unlike 1 / (1 + exp(-x)), it cannot overflow.
    "piecewise_linear": lambda x: np.clip(x, -1, 1),
}
# The Lipschitz constant of an activation is its steepest slope.
LIPSCHITZ = {"sin": 1.0, "tanh": 1.0, "logistic": 0.25, "piecewise_linear": 1.0}
# advance(signals, start, times, state, *outputs) carries the (nodes, signals) state over the
# samples from `start` to `times[-1]`, and records it in the outputs at each of the `times`.
Advance = Callable[..., None]
_SIGNALS_PER_PART = 4 * WIDTH
# The kernel for many signals takes as long for one as for WIDTH of them. A few long signals are
# therefore run one after another by the kernel for one sequence, which gives the same states.
_FEW_SIGNALS = 4
_MANY_STEPS = 1000
# A subclass with its own `step` or `observe` takes these attributes from `Reservoir` again.
_TIED_TO_KERNEL = (
    "free_run",
    "_run_sequence",
    "_stream",
    "_states",
    "_norms",
    "_weighted_sum",
    "has_bounds",
    "is_thread_safe",
)


class Outputs(NamedTuple):
    """The arrays in which a kernel records states. It skips those that are left empty."""

    norms: np.ndarray = np.empty((0, 0))  # (signals, times)
    states: np.ndarray = np.empty((0, 0, 0))  # (signals, times, nodes)
    # The states are multiplied by the (times, rows, nodes) `readout`, and added to `sums`. That is
    # (tiles, 2, rows, WIDTH), with the running totals of each tile of signals and scratch space.
    readout: np.ndarray = np.empty((0, 0, 0))
    sums: np.ndarray = np.empty((0, 0, 0, 0))


class Compiled(Reservoir):
    """A reservoir whose ``step`` states its equation, and whose kernels compute it faster.

    Each kind defines ``_bind`` for batches of signals, and ``_run_sequence`` for one sequence.
    """

    activation: str
    settings_class: ClassVar[type[NetworkSettings]]
    is_thread_safe = True

    def __init_subclass__(cls) -> None:
        """Keep the kernels from a subclass that has its own ``step`` or ``observe``."""
        kind = next(base for base in cls.__mro__ if "_bind" in vars(base))
        if any(getattr(cls, name) is not getattr(kind, name) for name in ("step", "observe")):
            for name in _TIED_TO_KERNEL:
                if getattr(cls, name) is getattr(kind, name) and name not in vars(cls):
                    setattr(cls, name, getattr(Reservoir, name))

    @classmethod
    def random(
        cls,
        nodes: int = NetworkSettings.nodes,
        alpha: float = NetworkSettings.alpha,
        seed: int | np.random.Generator | None = 0,
        *,
        channels: int = 1,
        **settings: Any,
    ) -> Self:
        """Draw a reservoir of this kind. The defaults give that of the paper.

        Parameters
        ----------
        nodes : int, default 100
            The number of nodes.
        alpha : float, default 0.5
            The input gain.
        seed : int, numpy.random.Generator or None, default 0
            The source of the random numbers. The same integer gives the same reservoir.
        channels : int, default 1
            The number of values in one sample of the input.
        **settings
            The other settings of the kind, which the docstring of its class lists.
        """
        chosen = cls.settings_class(nodes=nodes, alpha=alpha, **settings)
        whole_number().check("channels", channels)
        try:
            rng = np.random.default_rng(seed)
        except (TypeError, ValueError):
            raise InputError(
                f"`seed` must be a whole number of at least 0, not {seed!r}."
            ) from None
        return cls.from_settings(chosen, channels, rng)

    def _bind(self, signals: np.ndarray) -> Advance:
        """Check the weights, and return a function that calls the kernel with them.

        The check is repeated on every call, because a user may have changed the attributes.
        """
        raise NotImplementedError

    @property
    def lipschitz(self) -> float:
        """The Lipschitz constant of the activation, which is its steepest slope."""
        return LIPSCHITZ[self.activation]

    def _stream(self, signals: np.ndarray, times: np.ndarray) -> Iterator[np.ndarray]:
        # This is no generator itself, since attributes could change before it was first advanced.
        advance, state = self._bind(signals), self._zero_state(len(signals))

        def states(ends: list[int]) -> Iterator[np.ndarray]:
            for previous, time in pairwise([-1, *ends]):
                advance(signals, previous + 1, np.array([time]), state, *Outputs())
                yield state[:, : len(signals)]

        return states(times.tolist())

    def _states(self, signals: np.ndarray, times: np.ndarray, out: np.ndarray) -> np.ndarray:
        if len(signals) <= _FEW_SIGNALS and len(times) == signals.shape[1] >= _MANY_STEPS:
            for signal, states in zip(signals, out, strict=True):
                self._run_sequence(signal, None, states)
        else:
            self._drive(signals, times, lambda part: Outputs(states=out[part]))
        return out

    def _norms(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        norms = np.empty((len(signals), len(times)))
        self._drive(signals, times, lambda part: Outputs(norms=norms[part]))
        return norms

    def _weighted_sum(
        self, weights: np.ndarray, signals: np.ndarray, times: np.ndarray
    ) -> np.ndarray:
        sums = aligned_zeros(-(-len(signals) // WIDTH), 2, weights.shape[1], WIDTH)
        self._drive(
            signals, times, lambda part: Outputs(readout=weights, sums=sums[part.start // WIDTH :])
        )
        totals = sums[:, 0].swapaxes(1, 2).reshape(len(sums) * WIDTH, weights.shape[1])
        return totals[: len(signals)]

    def _drive(
        self, signals: np.ndarray, times: np.ndarray, outputs: Callable[[slice], Outputs]
    ) -> None:
        advance = self._bind(signals)

        def drive(part: slice) -> None:
            state = self._zero_state(part.stop - part.start)
            advance(signals[part], 0, times, state, *outputs(part))

        map_parts(drive, len(signals), _SIGNALS_PER_PART)

    def _zero_state(self, signals: int) -> np.ndarray:
        return aligned_zeros(self.nodes, -(-signals // WIDTH) * WIDTH)  # in whole tiles


def largest_sum(
    feedback: np.ndarray | float, input_weights: np.ndarray, signals: np.ndarray
) -> float:
    """Return a bound on the argument of any node's activation, and refuse one that overflows.

    ``feedback`` bounds the part of each node's argument that does not come from the input.
    """
    largest = max(signals.max(initial=0), -signals.min(initial=0))
    with np.errstate(over="ignore", invalid="ignore"):
        bound = (feedback + np.abs(largest * input_weights).sum(axis=1)).max()
    require_finite_sum(bound)
    return bound


def require_finite_sum(value: float) -> None:
    """Blame the weights for a sum that is not finite."""
    if not math.isfinite(value):
        raise InputError(
            "The weights times the signals overflow, or a weight is NaN. Check the weights, and "
            "scale them or the signals down."
        )


def has_shape_of_channels(array: np.ndarray, rows: int, channels: int) -> bool:
    """Tell whether an array has the shape (rows, channels), or just (rows,) for one channel."""
    is_column = channels == 1 and array.shape == (rows,)
    return array.size > 0 and (is_column or array.shape == (rows, channels))


def feedback_strength(alpha: float, given: float | None, name: str) -> float:
    """Return the ``given`` spectral radius or beta, or else the paper's 0.9999 (1 - alpha)."""
    if given is None and alpha > 1:
        raise InputError(
            f"With `alpha` above 1, set `{name}`: its default, 0.9999 (1 - alpha), is negative."
        )
    return 0.9999 * (1 - alpha) if given is None else given
