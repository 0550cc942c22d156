"""Upper bounds on how far apart two signals can drive a reservoir's states.

There are three bounds, and docs/bounds.md proves the valid ones. ``paper`` is the paper's Theorem 1
or 2 as printed. ``corrected`` has the spectral norm in place of Theorem 1's spectral radius.
``tight`` uses the real difference between the inputs at each step, and not only the largest.
"""

from collections.abc import Iterator
from functools import singledispatch

import numpy as np

from rescore.reservoirs.esn import EchoStateNetwork
from rescore.reservoirs.links import as_dense, spectral_radius
from rescore.reservoirs.tdr import TimeDelayReservoir

# The distances between the states of paired signals during one sample, of shape (time steps,
# pairs), and each upper bound on them by name.
Steps = tuple[np.ndarray, dict[str, np.ndarray]]
NODE_CAP = 2.0  # the most that a node can differ between two signals, as activations lie in [-1, 1]


@singledispatch
def bounds_of(reservoir: object, first: np.ndarray, second: np.ndarray) -> Iterator[Steps]:
    """Yield the distance between the states that two signals produce, and upper bounds on it.

    There is one item for each sample, which covers all the pairs of signals at once.

    ``first`` and ``second`` have the shape (pairs, time, channels). Every kind of reservoir whose
    ``has_bounds`` can be true registers its theorem with this function.
    """
    raise NotImplementedError(f"No bound is proved for {type(reservoir).__name__}.")


@bounds_of.register
def esn_bounds(esn: EchoStateNetwork, first: np.ndarray, second: np.ndarray) -> Iterator[Steps]:
    """Yield, step by step, the distance between an ESN's states for two signals, and its bounds."""
    lipschitz, w_in = esn.lipschitz, esn.w_in.reshape(esn.nodes, -1)
    w_res = as_dense(esn.w_res)
    spectral_norm, magnitudes = float(np.linalg.norm(w_res, 2)), np.abs(w_res)
    differences = first - second
    drive = lipschitz * np.linalg.norm(w_in, 2) * np.linalg.norm(differences, axis=2).max(axis=1)
    gains = {"paper": spectral_radius(esn.w_res), "corrected": spectral_norm}
    theorems = {
        name: _geometric_sums(drive, lipschitz * gain, first.shape[1])
        for name, gain in gains.items()
    }
    per_node, tight = np.zeros((esn.nodes, len(first))), np.zeros(len(first))
    for time, (a, b) in enumerate(zip(esn.stream(first), esn.stream(second), strict=True)):
        push = np.abs(w_in @ differences[:, time].T)
        per_node = np.minimum(lipschitz * (push + magnitudes @ per_node), NODE_CAP)
        by_norms = lipschitz * (np.linalg.norm(push, axis=0) + spectral_norm * tight)
        tight = np.minimum(by_norms, np.linalg.norm(per_node, axis=0))
        bounds = {name: sums[time] for name, sums in theorems.items()} | {"tight": tight}
        yield np.linalg.norm(a - b, axis=0)[None], bounds


@bounds_of.register
def tdr_bounds(tdr: TimeDelayReservoir, first: np.ndarray, second: np.ndarray) -> Iterator[Steps]:
    """Yield the distance between a time-delay reservoir's states for two signals, and its bounds.

    The mask turns each sample into several steps. Each item holds the steps up to the one at which
    the readout sees a sample's state, and one last item holds the steps that follow.
    """
    lipschitz, nodes, mask = tdr.lipschitz, tdr.nodes, tdr.mask.reshape(-1, tdr.channels)
    samples, run = first.shape[1], len(mask)
    # An extra sample of zeros makes the reservoir run the last real sample's remaining steps.
    first, second = (np.pad(signals, ((0, 0), (0, 1), (0, 0))) for signals in (first, second))
    differences = (first - second).transpose(1, 2, 0)
    largest = np.max([np.abs(mask @ difference).max(axis=0) for difference in differences], axis=0)
    drive = tdr.alpha * largest * lipschitz * np.sqrt(nodes)
    theorem = _geometric_sums(drive, tdr.beta * lipschitz, samples + 1)

    # For the last `nodes` outputs of the nonlinear node, oldest first, `gaps` holds the real
    # difference between the two signals and `per_node` the bound on it.
    gaps = per_node = np.zeros((nodes, len(first)))
    pending = np.zeros((0, len(first)))
    for sample, (a, b) in enumerate(zip(tdr.stream(first), tdr.stream(second), strict=True)):
        masked = np.abs(mask @ differences[sample])
        inputs, pending = np.concatenate([pending, masked[:1]]), masked[1:]
        count = len(inputs)
        fresh = np.minimum(lipschitz * (tdr.alpha * inputs + tdr.beta * per_node[:count]), NODE_CAP)
        latest = (a - b)[::-1]
        distances, tight = _window_norms(gaps, latest[-count:]), _window_norms(per_node, fresh)
        gaps, per_node = latest, np.concatenate([per_node[count:], fresh])
        printed = theorem[(sample * run + np.arange(1 - count, 1)) // nodes]
        kept = count - 1 if sample == samples else count  # The extra sample's step is not real.
        if kept:
            bounds = {"paper": printed[:kept], "tight": tight[:kept]}
            yield distances[:kept], bounds


def _geometric_sums(drive: np.ndarray, gain: float, terms: int) -> np.ndarray:
    """Return an array whose row t is ``drive * (1 + gain + ... + gain**t)``.

    The closed form would fail at a gain of 1. This sum may overflow to infinity, but is never NaN.
    """
    sums = np.tile(drive, (terms, 1))
    with np.errstate(over="ignore"):
        for term in range(1, terms):
            sums[term] += gain * sums[term - 1]
    return sums


def _window_norms(window: np.ndarray, arrivals: np.ndarray) -> np.ndarray:
    """Return the norm of a sliding window after each new value has pushed out the oldest one.

    The squares are only ever added, since subtracting those that leave would lose all precision.
    """
    staying = np.zeros_like(window)
    np.cumsum(np.square(window[:0:-1]), axis=0, out=staying[-2::-1] if len(window) > 1 else None)
    return np.sqrt(staying[: len(arrivals)] + np.cumsum(np.square(arrivals), axis=0))
