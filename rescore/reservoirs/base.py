"""``Reservoir``, the base class of every reservoir that has a state at each time step."""

import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rescore.data.arrays import finite_array, real_array
from rescore.data.preparation import LARGEST_VALUE
from rescore.kernels.runtime import aligned_empty
from rescore.reservoirs.interface import BaseReservoir
from rescore.support.errors import InputError
from rescore.support.memory import require_memory
from rescore.support.settings import whole_number
from rescore.support.threads import track

_COUNT = whole_number()
_PROBE_STEPS = 64
_probed: set[type] = set()  # the classes whose `step` has passed `_remembers_on_itself`


class Reservoir(BaseReservoir):
    """A recurrent system with fixed weights, whose state is a memory of its recent input.

    To define your own, subclass this, set ``nodes`` and ``channels``, and write ``step``. The class
    then has ``states`` and ``norms`` for a batch of signals, and ``run`` for one long sequence.

    Attributes
    ----------
    nodes : int
        The number of values that a readout sees.
    state_size : int, optional
        The number of values that ``step`` works on, if some are hidden. Then write ``observe`` too.
    channels : int, default 1
        The number of values in one sample of the input.

    Examples
    --------
    >>> class DelayLine(Reservoir):
    ...     nodes = 3
    ...     def step(self, state, inputs):
    ...         return np.hstack([inputs, state[:, :-1]])
    >>> DelayLine().states([[1, 2, 3, 4]])[0, -1].tolist()
    [4.0, 3.0, 2.0]
    """

    nodes: int
    state_size: int | None = None
    channels: int = 1
    # The constructor's arguments. A model file stores them, to construct the reservoir again.
    constructed_with: tuple[list[object], dict[str, object]]

    def __new__(cls, *arguments: object, **keywords: object) -> Self:
        reservoir = super().__new__(cls)
        reservoir.constructed_with = list(arguments), keywords
        return reservoir

    @classmethod
    def from_settings(cls, settings: Any, channels: int, rng: np.random.Generator) -> Self:
        """Draw a built-in kind from the settings that it was registered with."""
        raise NotImplementedError

    def step(self, state: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """Return the (signals, state_size) state after one more (signals, channels) sample."""
        raise InputError(f"{type(self).__name__} must define `step(self, state, inputs)`.")

    def observe(self, state: np.ndarray) -> np.ndarray:
        """Return the (signals, nodes) values that can be measured of a (signals, state_size) state.

        Every other method gives these values as the states. By default nothing is hidden.
        """
        return state

    def run(
        self, inputs: ArrayLike, initial: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Drive the reservoir with one sequence. The reservoir itself does not change.

        Parameters
        ----------
        inputs : array-like of shape (time,) or (time, channels)
            The sequence.
        initial : array-like, optional
            The ``final`` of an earlier run, to continue exactly where that one ended. By default
            the run starts from the zero state.

        Returns
        -------
        states : ndarray of shape (time, nodes)
            The state after each sample.
        final : ndarray of shape (state_size,)
            The whole of the last state, with any values that ``observe`` hides.
        """
        self._check_definition()
        given = finite_array(inputs, "inputs")
        inputs = given[:, None] if given.ndim == 1 else given
        if inputs.shape[1:] != (self.channels,):
            expected = "(time,) or (time, 1)" if self.channels == 1 else f"(time, {self.channels})"
            raise InputError(
                f"`inputs` must be one sequence of the shape {expected}, not {given.shape}."
            )
        shape = (len(inputs), self.nodes)
        require_memory("States", shape, "Run the sequence in pieces, with `initial`.")
        states = np.empty(shape)
        return states, self._run_sequence(inputs, initial, states)

    def states(self, signals: ArrayLike, omega: ArrayLike | None = None) -> np.ndarray:
        """Drive the reservoir with each signal from the zero state, and return the states.

        ``signals`` has the shape (signals, time) or (signals, time, channels), and the result
        (signals, times in omega, nodes). ``omega`` lists the time steps whose states are wanted, in
        increasing order and counted from 0. By default all are.
        """
        signals, times = self._checked(signals, omega)
        shape = (len(signals), len(times), self.nodes)
        advice = "Pass fewer signals at a time, give fewer times in `omega`, or use `norms`."
        require_memory("States", shape, advice)
        return self._states(signals, times, aligned_empty(*shape))

    def norms(self, signals: ArrayLike, omega: ArrayLike | None = None) -> np.ndarray:
        """Return the (signals, times in omega) Euclidean norms of ``states``, in little memory."""
        return self._norms(*self._checked(signals, omega))

    def weighted_sum(
        self, weights: ArrayLike, signals: ArrayLike, omega: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the sum over time of ``weights[t] @ states[:, t]``, without keeping the states.

        ``weights`` has the shape (times in omega, rows, nodes), and the result (signals, rows).
        """
        signals, times = self._checked(signals, omega)
        weights = real_array(weights, "weights")
        if weights.ndim != 3 or weights.shape[::2] != (len(times), self.nodes):
            raise InputError(
                f"`weights` must have the shape ({len(times)}, rows, {self.nodes}), "
                f"not {weights.shape}."
            )
        return self._weighted_sum(weights, signals, times)

    def stream(self, signals: ArrayLike, omega: ArrayLike | None = None) -> Iterator[np.ndarray]:
        """Yield the ``states`` one time after another, each as a (nodes, signals) array.

        Copy an array to keep it, since the next step may overwrite it.
        """
        signals, times = self._checked(signals, omega)
        return iter(track(self._stream(signals, times), len(times)))

    def free_run(
        self,
        initial: np.ndarray,
        weights: np.ndarray,
        inputs: np.ndarray,
        sources: np.ndarray,
        low: np.ndarray,
        high: np.ndarray,
    ) -> np.ndarray:
        """Advance several runs, each of which feeds the outputs of a linear readout back as inputs.

        Return the (runs, 1 + steps, outputs) outputs for the initial state and after each sample.

        Parameters
        ----------
        initial : ndarray of shape (runs, state_size)
            The ``final`` of the ``run`` that each one continues.
        weights : ndarray of shape (runs, 1 + nodes, outputs)
            Each run's readout, with the intercepts in the first row.
        inputs : ndarray of shape (runs, steps, channels)
            The samples. A NaN stands for the latest value of the channel's source.
        sources : ndarray of shape (channels,)
            The index of the output that feeds each channel. It is ignored where there is no NaN.
        low, high : ndarray of shape (outputs,)
            The limits that the outputs are held within. An output that is NaN becomes ``low``.
        """
        outputs = np.empty((len(inputs), 1 + inputs.shape[1], weights.shape[2]))
        state, is_fed = np.array(initial, float), np.isnan(inputs)
        intercepts, slopes = weights[:, 0], weights[:, 1:]
        with np.errstate(over="ignore", invalid="ignore"):
            for time in range(outputs.shape[1]):
                output = intercepts + (self.observe(state.copy())[:, None] @ slopes)[:, 0]
                outputs[:, time] = output = np.minimum(np.fmax(output, low), high)
                if time < inputs.shape[1]:
                    fed = output.take(sources, axis=1, mode="clip")
                    state = self.step(state, np.where(is_fed[:, time], fed, inputs[:, time]))
        return outputs

    # The next five methods do the work of the public ones, on arguments that have been checked.
    # Here they call `step`. The built-in kinds replace them with faster code.

    def _run_sequence(
        self, inputs: np.ndarray, initial: ArrayLike | None, states: np.ndarray
    ) -> np.ndarray:
        """Run over one sequence into ``states``, and return what a later run continues from."""
        state = self._checked_initial(initial)[None]
        for time in range(len(inputs)):
            state = self._checked_step(state, inputs[time : time + 1], time)
            states[time] = self._observed(state, time)[0]
        return state[0].copy()

    def _stream(self, signals: np.ndarray, times: np.ndarray) -> Iterator[np.ndarray]:
        state, wanted = np.zeros((len(signals), self._size)), set(times.tolist())
        for time in range(times[-1] + 1):
            state = self._checked_step(state, signals[:, time], time)
            if time in wanted:
                yield self._observed(state, time).T

    def _states(self, signals: np.ndarray, times: np.ndarray, out: np.ndarray) -> np.ndarray:
        for slot, state in enumerate(self._stream(signals, times)):
            out[:, slot] = state.T
        return out

    def _norms(self, signals: np.ndarray, times: np.ndarray) -> np.ndarray:
        squares = [np.einsum("ns,ns->s", state, state) for state in self._stream(signals, times)]
        return np.sqrt(np.column_stack(squares))

    def _weighted_sum(
        self, weights: np.ndarray, signals: np.ndarray, times: np.ndarray
    ) -> np.ndarray:
        return np.transpose(sum(map(np.matmul, weights, self._stream(signals, times))))

    @property
    def _size(self) -> int:
        return self.nodes if self.state_size is None else self.state_size

    def _checked_step(self, state: np.ndarray, inputs: np.ndarray, time: int) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):  # The check reports a divergence.
            return self._checked_result("step", self.step(state, inputs.copy()), state.shape, time)

    def _observed(self, state: np.ndarray, time: int) -> np.ndarray:
        if type(self).observe is Reservoir.observe:
            return state
        return self._checked_result(
            "observe", self.observe(state.copy()), (len(state), self.nodes), time
        )

    def _checked_result(
        self, method: str, returned: object, shape: tuple[int, ...], time: int
    ) -> np.ndarray:
        name, values = f"{type(self).__name__}.{method}", np.asarray(returned)
        if values.dtype.kind not in "fiub" or values.shape != shape:
            got = "None" if returned is None else f"{values.dtype} of shape {values.shape}"
            width = "state_size" if method == "step" and self.state_size else "nodes"
            raise InputError(
                f"{name} returned {got} at step {time}. It must return real numbers of the shape "
                f"(signals, {width}), here {shape}."
            )
        size = np.abs(values, dtype=float).max(initial=0)
        if not size <= LARGEST_VALUE:
            raise InputError(
                f"The result of {name} diverges at step {time}: it holds {size:.3g}. "
                "Weaken the feedback or the input, or bound the activation."
            )
        return values.astype(np.float64, copy=False)

    def _checked_initial(self, initial: ArrayLike | None) -> np.ndarray:
        values = np.zeros(self._size) if initial is None else finite_array(initial, "initial")
        if values.shape != (self._size,):
            raise InputError(
                f"`initial` must have the shape ({self._size},), not {values.shape}. Pass the "
                "second value that an earlier `run` of this reservoir returned."
            )
        return values.copy()

    def _check_definition(self) -> None:
        name = type(self).__name__
        try:
            _COUNT.check(f"{name}.nodes", self.nodes)
        except AttributeError:
            raise InputError(f"Set `{name}.nodes` to the number of values in a state.") from None
        _COUNT.check(f"{name}.channels", self.channels)
        _COUNT.check(f"{name}.state_size", self._size)
        if self._size != self.nodes and type(self).observe is Reservoir.observe:
            raise InputError(
                f"{name} has a `state_size` of {self._size} and {self.nodes} `nodes`, so it must "
                "define `observe(self, state)`, which returns the values that a readout sees."
            )
        if not self.is_thread_safe and type(self) not in _probed and _remembers_on_itself(self):
            raise InputError(
                f"{name}.step keeps a memory of its input on `self`, where it would pass from one "
                "signal to the next. Keep it in `state`; `state_size` and `observe` can hide it."
            )
        _probed.add(type(self))

    def _checked(
        self, signals: ArrayLike, omega: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the signals as (signals, time, channels), and the wanted times as indices.

        Kernels check no index, so every batch must pass through here before it reaches one.
        """
        self._check_definition()
        given = finite_array(signals, "signals")
        signals = given[:, :, None] if given.ndim == 2 else given
        if signals.shape[2:] != (self.channels,) or not signals.shape[1]:
            channels = "" if self.channels == 1 else f", {self.channels} channels"
            raise InputError(
                f"`signals` must have the shape (signals, time{channels}), not {given.shape}."
            )
        return signals, _checked_times(omega, signals.shape[1])


def _remembers_on_itself(reservoir: Reservoir) -> bool:
    """Tell whether copies of a reservoir answer equal arguments differently, after unequal ones."""

    def answers(first: float) -> np.ndarray:
        twin, state = copy.deepcopy(reservoir), np.zeros((1, reservoir._size))
        samples = np.full((_PROBE_STEPS, 1, reservoir.channels), 0.25)
        samples[0] = first
        with np.errstate(all="ignore"):
            return np.array([np.array(twin.step(state.copy(), sample)) for sample in samples])[1:]

    try:
        one, same, other = answers(0.25), answers(0.25), answers(0.75)
        return np.array_equal(one, same) and not np.allclose(one, other)  # Noise proves nothing.
    except Exception:  # The real run reports any fault of the user's code.
        return False


def _checked_times(omega: ArrayLike | None, steps: int) -> np.ndarray:
    times = np.arange(steps) if omega is None else np.asarray(omega)
    is_indices = times.ndim == 1 and times.size and times.dtype.kind in "iu"
    if not is_indices or times[0] < 0 or times[-1] >= steps or (times[1:] <= times[:-1]).any():
        raise InputError(f"`omega` must be increasing integers from 0 to {steps - 1}.")
    return np.ascontiguousarray(times, dtype=np.intp)
