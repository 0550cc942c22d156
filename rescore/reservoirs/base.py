"""What every simulated reservoir offers: its states, whole, reduced or as a stream."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rescore.errors import InputError
from rescore.kernels.runtime import WIDTH, aligned_zeros
from rescore.kernels.threads import map_parts
from rescore.progress import track
from rescore.reservoirs.activations import LIPSCHITZ

# advance(signals, start, times, state, *outputs) carries the (nodes, signals) state over the
# samples from ``start`` to ``times[-1]``, and notes it in the outputs at each of ``times``.
Advance = Callable[..., None]
_SIGNALS_PER_PART = 4 * WIDTH


class _Outputs(NamedTuple):
    """A kernel skips those that are left empty."""

    norms: np.ndarray = np.empty((0, 0))
    states: np.ndarray = np.empty((0, 0, 0))
    readout: np.ndarray = np.empty((0, 0, 0))
    sums: np.ndarray = np.empty((0, 0, 0, 0))  # (tiles, total and scratch, rows, WIDTH)


class Reservoir(ABC):
    """Starts each signal from the zero state. ``omega`` lists 0-based samples; all by default."""

    activation: str
    nodes: int

    @property
    @abstractmethod
    def channels(self) -> int: ...

    @abstractmethod
    def _bind(self) -> Advance:
        """The kernel, with this reservoir's weights filled in."""

    @property
    def lipschitz(self) -> float:
        return LIPSCHITZ[self.activation]

    def states(self, signals: ArrayLike, omega: ArrayLike | None = None) -> np.ndarray:
        """The states, (signals, times in Omega, nodes), of (signals, time[, channels])."""
        import psutil  # here, since most workflow jobs never ask for states

        signals, times = self._checked(signals, omega)
        shape = (len(signals), len(times), self.nodes)
        needed, free = 8 * np.prod(shape, dtype=float), psutil.virtual_memory().available
        if needed > free:
            raise InputError(
                f"States of shape {shape} take {needed / 1e9:,.1f} GB, and {free / 1e9:.1f} GB "
                "are free. Pass fewer signals at a time, thin `omega`, or use `norms`."
            )
        states = np.empty(shape)
        self._drive(signals, times, lambda part: _Outputs(states=states[part]))
        return states

    def norms(self, signals: ArrayLike, omega: ArrayLike | None = None) -> np.ndarray:
        """The states' Euclidean norms, (signals, times in Omega), without holding the states."""
        signals, times = self._checked(signals, omega)
        norms = np.empty((len(signals), len(times)))
        self._drive(signals, times, lambda part: _Outputs(norms=norms[part]))
        return norms

    def weighted_sum(
        self, weights: np.ndarray, signals: ArrayLike, omega: ArrayLike | None = None
    ) -> np.ndarray:
        """``sum_t weights[t] @ X(t)``, (signals, rows), for (times, rows, nodes) weights."""
        signals, times = self._checked(signals, omega)
        weights = np.ascontiguousarray(weights, dtype=np.float64)
        if weights.ndim != 3 or weights.shape[::2] != (len(times), self.nodes):
            raise InputError(f"`weights` must be ({len(times)}, rows, {self.nodes}).")
        sums = aligned_zeros(-(-len(signals) // WIDTH), 2, weights.shape[1], WIDTH)
        self._drive(
            signals, times, lambda part: _Outputs(readout=weights, sums=sums[part.start // WIDTH :])
        )
        return np.concatenate(sums[:, 0], axis=1).T[: len(signals)]

    def stream(self, signals: ArrayLike, omega: ArrayLike | None = None) -> Iterator[np.ndarray]:
        """The (nodes, signals) state at each time in Omega. Each overwrites the one before."""
        signals, times = self._checked(signals, omega)
        advance, state, start = self._bind(), self._zero_state(len(signals)), 0
        for slot, time in enumerate(track(times, len(times))):
            advance(signals, start, times[slot : slot + 1], state, *_Outputs())
            start = time + 1
            yield state[:, : len(signals)]

    def _drive(
        self, signals: np.ndarray, times: np.ndarray, outputs: Callable[[slice], _Outputs]
    ) -> None:
        advance = self._bind()

        def drive(part: slice) -> None:
            state = self._zero_state(part.stop - part.start)
            advance(signals[part], 0, times, state, *outputs(part))

        map_parts(drive, len(signals), _SIGNALS_PER_PART)

    def _zero_state(self, signals: int) -> np.ndarray:
        return aligned_zeros(self.nodes, -(-signals // WIDTH) * WIDTH)

    def _checked(
        self, signals: ArrayLike, omega: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Kernels check no index, so nothing gets to one without passing here."""
        signals = finite_array(signals, "signals")
        shape = signals.shape
        if signals.ndim == 2:
            signals = signals[:, :, None]
        if signals.ndim != 3 or not signals.shape[1] or signals.shape[2] != self.channels:
            expected = "" if self.channels == 1 else f", {self.channels} channels"
            raise InputError(f"`signals` must have the shape (signals, time{expected}): {shape}.")
        steps = signals.shape[1]
        times = np.arange(steps) if omega is None else np.asarray(omega)
        is_indices = times.ndim == 1 and times.size and times.dtype.kind in "iu"
        if not is_indices or times[0] < 0 or times[-1] >= steps or (times[1:] <= times[:-1]).any():
            raise InputError(f"`omega` must be increasing integers from 0 to {steps - 1}.")
        return signals, np.ascontiguousarray(times, dtype=np.intp)

    def _check_activation(self) -> None:
        if self.activation not in LIPSCHITZ:
            raise InputError(f"`activation` is one of {list(LIPSCHITZ)}, not {self.activation!r}.")


def finite_array(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must be an array of numbers of one length: {error}") from None
    if not np.isfinite(array).all():
        raise InputError(f"`{name}` holds NaN or infinite values.")
    return array


def check_draw(nodes: int, alpha: float) -> None:
    if not isinstance(nodes, int | np.integer) or nodes < 1:
        raise InputError(f"`nodes` must be a whole number of at least 1, not {nodes!r}.")
    if not 0 <= alpha <= 1:
        raise InputError(f"`alpha` must lie between 0 and 1, not {alpha!r}.")


def feedback_strength(alpha: float) -> float:
    """The paper's spectral radius for an ESN, which we also take as the TDR's beta."""
    return 0.9999 * (1 - alpha)
