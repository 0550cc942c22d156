"""The time-delay reservoir with its multiplexing mask (Prater 2016, Eq. 2)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rescore.errors import InputError
from rescore.kernels.runtime import WIDTH, aligned_zeros, run_kernel
from rescore.reservoirs.activations import CODES
from rescore.reservoirs.base import Advance, Reservoir, check_draw, feedback_strength, finite_array


@dataclass(init=False, repr=False, eq=False)
class TimeDelayReservoir(Reservoir):
    """One head node, ``x(t) = f(alpha u(t) + beta x(t - nodes))``, and ``X_n(t) = x(t - n)``.

    Each sample ``z`` becomes the inputs ``u = mask @ z``, where ``mask`` is (nodes - 1,) or
    (nodes - 1, channels); a single node has a mask of one entry. The state of a sample is the one
    just after its first masked step.

    >>> tdr = TimeDelayReservoir.random(nodes=20, alpha=0.5, seed=0)
    >>> tdr.norms(np.ones((3, 50))).shape
    (3, 50)
    """

    nodes: int
    alpha: float
    beta: float
    mask: np.ndarray
    activation: str

    def __init__(
        self, nodes: int, alpha: float, beta: float, mask: ArrayLike, activation: str = "sin"
    ) -> None:
        self.nodes, self.activation = nodes, activation
        self.alpha, self.beta = map(float, finite_array([alpha, beta], "alpha or beta"))
        self.mask = finite_array(mask, "mask")
        self._check_activation()
        entries = max(nodes - 1, 1)
        if (
            nodes < 1
            or self.mask.ndim > 2
            or self.mask.shape[:1] != (entries,)
            or not self.channels
        ):
            raise InputError(
                f"`mask` needs the shape ({entries},) or ({entries}, channels) for {nodes} nodes, "
                f"not {self.mask.shape}."
            )

    @classmethod
    def random(
        cls,
        nodes: int = 100,
        alpha: float = 0.5,
        seed: int | np.random.Generator | None = 0,
        *,
        activation: str = "sin",
        channels: int = 1,
        beta: float | None = None,
    ) -> Self:
        """A mask of random signs, one per channel. ``beta`` defaults to 0.9999 (1 - alpha)."""
        check_draw(nodes, alpha)
        mask = np.random.default_rng(seed).choice([-1.0, 1.0], (max(nodes - 1, 1), channels))
        beta = feedback_strength(alpha) if beta is None else beta
        return cls(nodes, alpha, beta, mask[:, 0] if channels == 1 else mask, activation)

    @property
    def channels(self) -> int:
        return self.mask.size // len(self.mask)

    def _bind(self) -> Advance:
        # Node 0 took the first masked step of this sample; node n took step -n of the last one.
        gains = self.alpha * self.mask.reshape(-1, self.channels)[-np.arange(len(self.mask))]

        def advance(*arguments: object) -> None:
            tile = aligned_zeros(self.nodes + self.channels + 1, WIDTH)
            run_kernel(
                "rescore.kernels.tdr", gains, self.beta, CODES[self.activation], tile, *arguments
            )

        return advance
