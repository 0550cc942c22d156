"""The time-delay reservoir with its multiplexing mask (Prater 2016, Eq. 2)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rescore.data.arrays import finite_array
from rescore.kernels.interface import (
    ACTIVATIONS,
    NEAR_ZERO,
    NODE_GROUP,
    SMALL_SINE,
    WIDTH,
    Constant,
)
from rescore.kernels.packing import padded_size
from rescore.kernels.runtime import aligned_zeros, run_kernel
from rescore.reservoirs.compiled import (
    FUNCTIONS,
    Advance,
    Compiled,
    feedback_strength,
    has_shape_of_channels,
    largest_sum,
    require_finite_sum,
)
from rescore.reservoirs.interface import RESERVOIRS, NetworkSettings
from rescore.support.errors import InputError
from rescore.support.settings import either, list_of, number, one_of, setting

_MASK_VALUES = list_of(either(number(), list_of(number(), "a row")), "the mask's own values")


@dataclass(frozen=True, kw_only=True)
class TdrSettings(NetworkSettings):
    """The settings of a time-delay reservoir with a random or a given mask."""

    beta: float | None = setting(
        None,
        number(),
        "The strength of a time-delay reservoir's feedback; by default 0.9999 (1 - alpha).",
    )
    mask: str | ArrayLike = setting(
        "binary",
        either(one_of("binary", "uniform", "mls"), _MASK_VALUES),
        "A time-delay reservoir's input mask: random signs, uniform values from -1 to 1, or a "
        "maximum-length sequence.",
    )

    def without_effect(self) -> set[str]:
        return set() if self.beta is None else {"radius"}


@RESERVOIRS.add("tdr", TdrSettings)
@dataclass(init=False, repr=False, eq=False)
class TimeDelayReservoir(Compiled):
    """A single non-linear node that is fed back through a delay line.

    The values in the line form the state, and are called virtual nodes. A mask spreads each sample
    ``z`` over ``nodes - 1`` masked steps, whose inputs are ``u = mask @ z``. At masked step ``t``::

        x(t) = f(alpha u(t) + beta x(t - nodes)),    X_n(t) = x(t - n)

    The state of a sample is ``X`` just after the sample's first masked step. This is Eq. 2 of
    Prater (2016), arXiv:1604.03073. ``random`` draws a mask for each channel. Its settings are
    ``activation``, ``beta`` and ``mask``, which docs/settings.md describes.

    Parameters
    ----------
    nodes : int
        The number of virtual nodes, which is the length of the delay line.
    alpha : float
        The gain of the input.
    beta : float
        The gain of the feedback.
    mask : array-like of shape (nodes - 1,) or (nodes - 1, channels)
        The weights of a sample at each masked step. A single node has a mask of one entry.
    activation : {"sin", "tanh", "logistic", "piecewise_linear"}, default "sin"
        The function ``f``.

    Examples
    --------
    >>> tdr = TimeDelayReservoir.random(nodes=20, alpha=0.5, seed=0)
    >>> tdr.norms(np.ones((3, 50))).shape
    (3, 50)
    """

    nodes: int
    alpha: float
    beta: float
    mask: np.ndarray
    activation: str
    settings_class = TdrSettings

    def __init__(
        self, nodes: int, alpha: float, beta: float, mask: ArrayLike, activation: str = "sin"
    ) -> None:
        self.nodes, self.alpha, self.beta, self.activation = nodes, alpha, beta, activation
        self.mask = finite_array(mask, "mask")
        self.channels = self.mask.shape[1] if self.mask.ndim > 1 else 1
        self._gains()
        self.alpha, self.beta = float(alpha), float(beta)

    @classmethod
    def from_settings(cls, settings: TdrSettings, channels: int, rng: np.random.Generator) -> Self:
        mask = settings.mask
        if isinstance(mask, str):
            drawn = _MASKS[mask](rng, (max(settings.nodes - 1, 1), channels))
            mask = drawn[:, 0] if channels == 1 else drawn
        given = settings.radius if settings.beta is None else settings.beta
        beta = feedback_strength(settings.alpha, given, "beta")
        return cls(settings.nodes, settings.alpha, beta, mask, settings.activation)

    @property
    def has_bounds(self) -> bool:
        """Whether the paper's Theorem 2 applies, which bounds how far two signals' states differ.

        It assumes that neither the input gain nor the feedback gain is negative.
        """
        return min(self.alpha, self.beta) >= 0

    def step(self, state: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """Take the masked steps that remain of the last sample, and the first of the new one."""
        line, last = np.hsplit(state, [-self.channels])
        f, mask = FUNCTIONS[self.activation], self.mask.reshape(len(self.mask), -1)
        u = np.hstack([inputs @ mask[:1].T, last @ mask[:0:-1].T])  # The latest comes first.
        line = np.roll(line, -1, axis=1)
        line[:, : len(mask)] = f(self.alpha * u + self.beta * line[:, : len(mask)])
        line[~state.any(axis=1), 1:] = 0  # A reservoir at rest has had no sample yet.
        return np.hstack([line, inputs])

    def observe(self, state: np.ndarray) -> np.ndarray:
        """Return the delay line, without the last sample."""
        return state[:, : -self.channels]

    @property
    def _size(self) -> int:
        return self.state_size or self.nodes + self.channels

    def _gains(self) -> np.ndarray:
        """Check the attributes, and return the input gains of all nodes but the last.

        Node 0 took the first masked step of the current sample, and node ``n`` took the ``n``-th
        step from the end of the previous sample. The result has a column for each channel.
        """
        for name, value in [("nodes", self.nodes), ("activation", self.activation)]:
            TdrSettings.declared()[name].check(name, value)
        for name, value in [("alpha", self.alpha), ("beta", self.beta)]:
            number().check(name, value)  # Unlike the setting `alpha`, these may be negative.
        mask, entries = finite_array(self.mask, "mask"), max(self.nodes - 1, 1)
        if not has_shape_of_channels(mask, entries, self.channels):
            raise InputError(
                f"`mask` needs the shape ({entries},) or ({entries}, channels) for {self.nodes} "
                f"nodes, not {mask.shape}."
            )
        with np.errstate(over="ignore"):  # An overflow is reported when the reservoir is driven.
            return float(self.alpha) * mask.reshape(entries, -1)[-np.arange(entries)]

    def _bind(self, signals: np.ndarray) -> Advance:
        gains, beta, rows = self._gains(), float(self.beta), self.nodes + self.channels + 1
        bound = largest_sum(abs(beta), gains, signals)
        is_small = self.activation == "sin" and bound <= NEAR_ZERO
        activation = SMALL_SINE if is_small else ACTIVATIONS[self.activation]
        fixed = Constant(self.channels == 1), gains, beta, activation

        def advance(*arguments: np.ndarray | int) -> None:
            run_kernel("rescore.kernels.loops.tdr", *fixed, aligned_zeros(rows, WIDTH), *arguments)

        return advance

    def _run_sequence(
        self, inputs: np.ndarray, initial: ArrayLike | None, states: np.ndarray
    ) -> np.ndarray:
        gains, nodes, channels = self._gains(), self.nodes, self.channels
        start = self._checked_initial(initial)
        work = aligned_zeros(2 + 2 * channels, padded_size(nodes) + NODE_GROUP)
        work[0, :nodes] = start[:nodes]
        work[2 : 2 + channels, 1 : len(gains)] = gains[1:].T
        work[2 + channels :, 0] = gains[0]
        samples = np.concatenate([start[None, nodes:], inputs])
        fixed = not start.any(), float(self.beta), ACTIVATIONS[self.activation]
        run_kernel("rescore.kernels.loops.tdr_sequence", *fixed, work, samples, states)
        require_finite_sum(work[1, :NODE_GROUP].sum())
        return np.concatenate([work[0, :nodes], samples[-1]])


def _maximum_length_mask(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Cut each channel's mask from a maximum-length sequence, at a different random start.

    The shortest sequence that covers the mask is used. If the number of nodes is a power of 2, the
    mask is exactly one period of it.
    """
    from scipy.signal import max_len_seq  # This takes a second to import.

    entries, channels = shape
    sequence = 2.0 * max_len_seq(max(int(entries).bit_length(), 2))[0] - 1
    starts = np.resize(rng.permutation(len(sequence)), channels)
    return sequence.take(np.arange(entries)[:, None] + starts, mode="wrap")


_MASKS = {
    "binary": lambda rng, shape: rng.choice([-1.0, 1.0], shape),
    "uniform": lambda rng, shape: rng.uniform(-1, 1, shape),
    "mls": _maximum_length_mask,
}
