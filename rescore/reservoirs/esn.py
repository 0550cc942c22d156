"""The echo state network (Prater 2016, Eq. 1), with optional leaky integration and biases."""

import weakref
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rescore.data.arrays import finite_array, real_array
from rescore.kernels.interface import ACTIVATIONS, NODE_GROUP, WIDTH, Matrix
from rescore.kernels.packing import Links, PackedWeights, packed_for, padded_size, paired_rows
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
from rescore.reservoirs.links import (
    as_dense,
    checked_matrix,
    random_links,
    ring_links,
    side_by_side,
)
from rescore.support.errors import InputError
from rescore.support.settings import number, one_of, setting

# Above this share of non-zero weights, multiplying by the zeros is cheaper than skipping them.
DENSE_FROM = 0.6
_NO_FEEDBACK = np.empty((0, 0)), np.empty(0, np.intp), np.empty((0, 0))
# A copy of the weights of each living network, by its id, and their packed form. As an attribute,
# this would be copied, pickled and saved with the network.
_PACKED: dict[int, tuple[list[np.ndarray], PackedWeights]] = {}


@dataclass(frozen=True, kw_only=True)
class EsnSettings(NetworkSettings):
    """The settings of a random echo state network."""

    density: float = setting(
        0.2,
        number(above=0, at_most=1),
        "The share of the possible links between an echo state network's nodes that exist.",
    )
    distribution: str = setting(
        "normal",
        one_of("normal", "uniform"),
        "The distribution that the weights of an echo state network's links are drawn from.",
    )
    leak: float = setting(
        1.0,
        number(above=0, at_most=1),
        "The share of an echo state network's state that each step replaces; less is slower.",
    )
    topology: str = setting(
        "random",
        one_of("random", "ring"),
        "Whether an echo state network's nodes are linked at random, or each feeds the next.",
    )
    input_weights: str = setting(
        "constant",
        one_of("constant", "uniform"),
        "Whether each input weight of an echo state network has the size alpha, as in the paper, "
        "or is drawn uniformly from -alpha to alpha.",
    )
    bias: float = setting(
        0.0,
        number(at_least=0),
        "Each node of an echo state network adds to its input a constant, which is drawn uniformly "
        "from -bias to bias.",
    )

    def without_effect(self) -> set[str]:
        return {"density", "distribution"} if self.topology == "ring" else set()


@RESERVOIRS.add("esn", EsnSettings)
@dataclass(init=False, repr=False, eq=False)
class EchoStateNetwork(Compiled):
    """A network of nodes that are linked by fixed weights, and all updated at each time step.

    From the input ``u`` and the zero state, the state ``X`` follows::

        X(t) = (1 - leak) X(t - 1) + leak f(w_in u(t) + w_res X(t - 1) + bias)

    With a leak of 1 and no bias, this is Eq. 1 of Prater (2016), arXiv:1604.03073. The constructor
    takes your own weights, and ``random`` draws them. Its settings are ``activation``, ``radius``,
    ``density``, ``distribution``, ``topology``, ``leak``, ``input_weights`` and ``bias``, which
    docs/settings.md describes. The distribution "uniform" is from 0 to 1. Without a bias, a sine or
    tanh network cannot form even powers of an input that is centred on zero.

    Parameters
    ----------
    w_in : array-like of shape (nodes,) or (nodes, channels)
        The input weights.
    w_res : array-like or SciPy sparse matrix of shape (nodes, nodes)
        The recurrent weights. ``w_res[i, j]`` is the weight from node ``j`` to node ``i``.
        A drawn ring of over 500 nodes, or a network of that size with a density of at most 0.1,
        has a ``scipy.sparse.csr_array`` here.
    activation : {"sin", "tanh", "logistic", "piecewise_linear"}, default "sin"
        The function ``f``.
    leak : float, default 1
        The share of the state that each step replaces, above 0 and at most 1.
    bias : array-like of shape (nodes,) or float, optional
        The constant that each node adds to its input. The attribute is None if there is none.

    Examples
    --------
    >>> esn = EchoStateNetwork.random(nodes=20, radius=0.9, input_weights="uniform")
    >>> esn.states(np.ones((3, 50))).shape
    (3, 50, 20)
    """

    w_in: np.ndarray
    w_res: Matrix
    activation: str
    leak: float = 1.0
    bias: np.ndarray | None = None
    settings_class = EsnSettings

    def __init__(
        self,
        w_in: ArrayLike,
        w_res: Matrix,
        activation: str = "sin",
        leak: float = 1.0,
        bias: ArrayLike | None = None,
    ) -> None:
        self.w_in, self.w_res = finite_array(w_in, "w_in"), checked_matrix(w_res)
        finite_array(self.w_res if isinstance(self.w_res, np.ndarray) else self.w_res.data, "w_res")
        self.activation, self.leak = activation, leak
        self.nodes = len(self.w_in) if self.w_in.ndim else 0
        self.channels = self.w_in.size // max(self.nodes, 1)
        if bias is not None:
            self.bias = finite_array(bias, "bias")
        self._checked_weights()

    @classmethod
    def from_settings(cls, settings: EsnSettings, channels: int, rng: np.random.Generator) -> Self:
        nodes, is_ring = settings.nodes, settings.topology == "ring"
        radius = float(feedback_strength(settings.alpha, settings.radius, "radius"))
        if is_ring:
            w_res = ring_links(nodes, radius)
        else:
            w_res = random_links(nodes, settings.density, settings.distribution, radius, rng)
        w_in = settings.alpha * _unit_input_weights(settings, channels, rng)
        bias = settings.bias * rng.uniform(-1, 1, nodes) if settings.bias else None
        return cls(w_in, w_res, settings.activation, settings.leak, bias)

    @property
    def has_bounds(self) -> bool:
        """Whether the paper's Theorem 1 applies, which bounds how far two signals' states differ.

        A leak breaks its proof, but a bias cancels out in it.
        """
        return self.leak == 1

    def step(self, state: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        f, w_in = FUNCTIONS[self.activation], self.w_in.reshape(len(self.w_in), -1)
        bias = 0 if self.bias is None else self.bias
        driven = f(inputs @ w_in.T + state @ self.w_res.T + bias)
        return (1 - self.leak) * state + self.leak * driven

    def free_run(
        self,
        initial: np.ndarray,
        weights: np.ndarray,
        inputs: np.ndarray,
        sources: np.ndarray,
        low: np.ndarray,
        high: np.ndarray,
    ) -> np.ndarray:
        inputs, (runs, _, count) = real_array(inputs, "inputs"), weights.shape
        if (*inputs.shape[2:], len(sources)) != (self.channels, self.channels) or not count:
            raise InputError("The shapes of the arguments of `free_run` do not fit the reservoir.")
        sources = np.clip(sources, 0, count - 1).astype(np.intp)
        outputs = np.empty((runs, 1 + inputs.shape[1], count))
        readout = aligned_zeros(count, padded_size(self.nodes) + NODE_GROUP)
        readout[:, -2], readout[:, -1] = low, high
        for run, own in enumerate(weights):
            readout[:, : self.nodes], readout[:, -3] = own[1:].T, own[0]
            feedback = readout, sources, outputs[run]
            self._run_sequence(inputs[run], initial[run], np.empty((0, 0)), feedback)
        return outputs

    def _checked_weights(self) -> tuple[Matrix, np.ndarray, np.ndarray]:
        """Return ``w_res``, ``w_in`` as (nodes, channels), and the bias, if their shapes fit."""
        for name, value in [("activation", self.activation), ("leak", self.leak)]:
            EsnSettings.declared()[name].check(name, value)
        nodes = self.nodes
        w_in, w_res = real_array(self.w_in, "w_in"), checked_matrix(self.w_res)
        if not has_shape_of_channels(w_in, nodes, self.channels) or w_res.shape != (nodes, nodes):
            raise InputError(
                "`w_in` must be (nodes,) or (nodes, channels) and `w_res` (nodes, nodes), "
                f"not {w_in.shape} and {w_res.shape} for {nodes} nodes."
            )
        bias = np.zeros(()) if self.bias is None else real_array(self.bias, "bias")
        if bias.shape not in [(), (nodes,)]:
            raise InputError(f"`bias` must have the shape ({nodes},), not {bias.shape}.")
        return w_res, w_in.reshape(nodes, -1), bias

    def _bind(self, signals: np.ndarray) -> Advance:
        w_res, w_in, bias = self._checked_weights()
        bias = np.broadcast_to(bias, self.nodes)
        with np.errstate(over="ignore"):  # The states are at most 1 in size.
            largest_sum(abs(w_res).sum(axis=1) + abs(bias), w_in, signals)
        # In a tile, the state is followed by the sample and a row of ones, so one product serves.
        weights = side_by_side(w_res, np.column_stack([w_in, bias]))
        links = Links.of(weights)
        is_dense = len(links.values) > DENSE_FROM * self.nodes * weights.shape[1]
        dense = as_dense(weights) if is_dense else np.empty((0, 0))
        fixed = is_dense, dense, *paired_rows(links), ACTIVATIONS[self.activation], float(self.leak)

        def advance(*arguments: np.ndarray | int) -> None:
            tiles = aligned_zeros(2, weights.shape[1] + 1, WIDTH)
            tiles[:, -2] = 1
            run_kernel("rescore.kernels.loops.esn", *fixed, tiles, *arguments)

        return advance

    def _run_sequence(
        self,
        inputs: np.ndarray,
        initial: ArrayLike | None,
        states: np.ndarray,
        feedback: tuple[np.ndarray, ...] = _NO_FEEDBACK,
    ) -> np.ndarray:
        """Run the kernel for one sequence. A free run gives the kernel's last three arguments."""
        w_res, w_in, bias = self._checked_weights()
        work = aligned_zeros(self.channels + 3, padded_size(self.nodes))
        rows = work[:, : self.nodes]
        rows[0], rows[2:-1], rows[-1] = self._checked_initial(initial), w_in.T, bias
        fixed = *self._packed(w_res), ACTIVATIONS[self.activation], float(self.leak)
        run_kernel("rescore.kernels.loops.esn_sequence", *fixed, work, inputs, states, *feedback)
        require_finite_sum(work[1, :NODE_GROUP].sum())
        return rows[0].copy()

    def _packed(self, w_res: Matrix) -> PackedWeights:
        """Return the packed weights, which are kept for as long as ``w_res`` has not changed."""
        is_dense, key = isinstance(w_res, np.ndarray), id(self)
        parts = [w_res] if is_dense else [w_res.indptr, w_res.indices, w_res.data]
        if key not in _PACKED:
            weakref.finalize(self, _PACKED.pop, key, None)
        if key not in _PACKED or not all(map(np.array_equal, parts, _PACKED[key][0])):
            _PACKED[key] = [part.copy() for part in parts], packed_for(w_res)
        return _PACKED[key][1]


def _unit_input_weights(
    settings: EsnSettings, channels: int, rng: np.random.Generator
) -> np.ndarray:
    if settings.input_weights == "uniform":
        return rng.uniform(-1, 1, settings.nodes if channels == 1 else (settings.nodes, channels))
    if channels > 1 or settings.topology == "ring":  # Equal weights would make the nodes alike.
        return rng.choice([-1.0, 1.0], (settings.nodes, channels))
    return np.ones(settings.nodes)
