"""The echo state network (Prater 2016, Eq. 1)."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from rescore.errors import InputError
from rescore.kernels.runtime import WIDTH, aligned_zeros, run_kernel
from rescore.reservoirs.activations import CODES
from rescore.reservoirs.base import Advance, Reservoir, check_draw, feedback_strength, finite_array

# Above this share of non-zero weights, multiplying by the zeros is cheaper than skipping them.
DENSE_FROM = 0.6
_MOST_DRAWS = 1000


@dataclass(init=False, repr=False, eq=False)
class EchoStateNetwork(Reservoir):
    """``X(t) = f(w_in u(t) + w_res X(t - 1))``, from ``X(-1) = 0``.

    ``w_in`` is (nodes,) or (nodes, channels), and ``w_res`` is (nodes, nodes).

    >>> esn = EchoStateNetwork.random(nodes=20, alpha=0.5, seed=0)
    >>> esn.states(np.ones((3, 50))).shape
    (3, 50, 20)
    """

    w_in: np.ndarray
    w_res: np.ndarray
    activation: str

    def __init__(self, w_in: ArrayLike, w_res: ArrayLike, activation: str = "sin") -> None:
        self.w_in, self.w_res = finite_array(w_in, "w_in"), finite_array(w_res, "w_res")
        self.activation = activation
        self._check_activation()
        self.nodes = len(self.w_in) if self.w_in.ndim in (1, 2) else 0
        if not self.nodes or not self.w_in.size or self.w_res.shape != (self.nodes, self.nodes):
            raise InputError(
                "`w_in` must be (nodes,) or (nodes, channels) and `w_res` (nodes, nodes), "
                f"not {self.w_in.shape} and {self.w_res.shape}."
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
        density: float = 0.2,
        distribution: Literal["normal", "uniform"] = "normal",
        radius: float | None = None,
    ) -> Self:
        """The paper's network: input weights ``alpha``, spectral radius 0.9999 (1 - alpha).

        With several channels, each input weight gets a random sign.
        """
        check_draw(nodes, alpha)
        radius = feedback_strength(alpha) if radius is None else radius
        if not 0 < density <= 1 or radius < 0 or distribution not in ("normal", "uniform"):
            raise InputError(
                "`density` must lie in (0, 1], `radius` must not be negative, "
                "and `distribution` is 'normal' or 'uniform'."
            )
        rng = np.random.default_rng(seed)
        draw = rng.standard_normal if distribution == "normal" else rng.random
        for _ in range(_MOST_DRAWS):
            w_res = draw((nodes, nodes)) * (rng.random((nodes, nodes)) < density)
            # A network without a cycle has radius 0 and cannot be scaled.
            if (drawn_radius := spectral_radius(w_res)) > 1e-6:
                break
        else:
            raise InputError(f"A density of {density} leaves {nodes} nodes without a cycle.")
        signs = np.ones(nodes) if channels == 1 else rng.choice([-1.0, 1.0], (nodes, channels))
        return cls(alpha * signs, w_res * (radius / drawn_radius), activation)

    @property
    def channels(self) -> int:
        return self.w_in.size // self.nodes

    def _bind(self) -> Advance:
        # The input sits in the tile just after the state, so one product serves both.
        weights = np.column_stack([self.w_res, self.w_in])
        rows, columns = np.nonzero(weights)
        is_dense = len(rows) > DENSE_FROM * weights.size
        ends = np.searchsorted(rows, np.arange(self.nodes), side="right")
        arrays = weights, ends, columns * WIDTH, weights[rows, columns]

        def advance(*arguments: object) -> None:
            tiles = aligned_zeros(2, self.nodes + self.channels + 1, WIDTH)
            run_kernel(
                "rescore.kernels.esn", is_dense, *arrays, CODES[self.activation], tiles, *arguments
            )

        return advance


def spectral_radius(matrix: np.ndarray) -> float:
    return float(np.abs(np.linalg.eigvals(matrix)).max())
