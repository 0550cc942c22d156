"""Bounds on the distance between the states of two signals. docs/bounds.md has the proofs.

``paper`` is Theorem 1 or 2 as printed, ``corrected`` has the spectral norm in Theorem 1, and
``tight`` carries the real input differences through the recursion.
"""

from collections.abc import Iterator
from functools import singledispatch

import numpy as np

from rescore.reservoirs.esn import EchoStateNetwork, spectral_radius
from rescore.reservoirs.tdr import TimeDelayReservoir

# For one sample: the distances and each bound, as (time steps, pairs) or broadcastable to that.
Steps = tuple[np.ndarray, dict[str, np.ndarray]]
NODE_CAP = 2.0  # activations keep within [-1, 1]


@singledispatch
def bounds_of(reservoir: object, first: np.ndarray, second: np.ndarray) -> Iterator[Steps]:
    """The theorem of each kind that ``has_bounds`` registers here."""
    raise NotImplementedError(f"No bound is proved for {type(reservoir).__name__}.")


@bounds_of.register
def esn_bounds(esn: EchoStateNetwork, first: np.ndarray, second: np.ndarray) -> Iterator[Steps]:
    """Every time step of the pairs of (pairs, time, channels) signals."""
    lipschitz, w_in = esn.lipschitz, esn.w_in.reshape(esn.nodes, -1)
    spectral_norm, magnitudes = float(np.linalg.norm(esn.w_res, 2)), np.abs(esn.w_res)
    differences = first - second
    drive = lipschitz * np.linalg.norm(w_in, 2) * np.linalg.norm(differences, axis=2).max(axis=1)
    gains = {"paper": spectral_radius(esn.w_res), "corrected": spectral_norm}
    theorems = {n: _geometric_sums(drive, lipschitz * g, first.shape[1]) for n, g in gains.items()}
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
    """Every masked step, in runs that end at the times of Omega, and then the final steps."""
    lipschitz, nodes, mask = tdr.lipschitz, tdr.nodes, tdr.mask.reshape(-1, tdr.channels)
    samples, run = first.shape[1], len(mask)
    # One more sample brings out the masked steps that follow the last time in Omega.
    first, second = (np.pad(signals, ((0, 0), (0, 1), (0, 0))) for signals in (first, second))
    differences = (first - second).transpose(1, 2, 0)
    largest = np.max([np.abs(mask @ difference).max(axis=0) for difference in differences], axis=0)
    drive = tdr.alpha * largest * lipschitz * np.sqrt(nodes)
    theorem = _geometric_sums(drive, tdr.beta * lipschitz, samples + 1)

    # Both hold the last `nodes` head values, oldest first.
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
        if kept := count - (sample == samples):
            bounds = {"paper": printed[:kept], "tight": tight[:kept]}
            yield distances[:kept], bounds


def _geometric_sums(drive: np.ndarray, gain: float, terms: int) -> np.ndarray:
    """Row t is ``drive (1 + gain + ... + gain^t)``: right at gain 1, and infinite but never NaN."""
    sums = np.tile(drive, (terms, 1))
    with np.errstate(over="ignore"):
        for term in range(1, terms):
            sums[term] += gain * sums[term - 1]
    return sums


def _window_norms(window: np.ndarray, arrivals: np.ndarray) -> np.ndarray:
    """The window's norm after each arrival. Subtracting running sums would cancel to noise."""
    staying = np.zeros_like(window)
    np.cumsum(np.square(window[:0:-1]), axis=0, out=staying[-2::-1] if len(window) > 1 else None)
    return np.sqrt(staying[: len(arrivals)] + np.cumsum(np.square(arrivals), axis=0))
