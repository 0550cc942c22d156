"""The kernels beside their peers, the arithmetic limit and batched NumPy. speed.py runs these."""

import os
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numba
import numpy as np
import plain_numpy

from rescore import EchoStateNetwork, ReservoirClassifier, TimeDelayReservoir
from rescore.data.signals import Signals
from rescore.kernels.access import STRIP, load_strip, store
from rescore.kernels.lanes import fma

PEERS = ("reservoir_computing", "reservoirpy_jax", "reservoirpy", "rclib")
# Multiplications and multiply-adds per node and step: the sine's, and one for the norm.
SINE_AND_NORM = 10
SAMPLE = slice(None, None, 10)  # of the signals, for contenders that would take minutes on all


def seconds(work: Callable[[], object], runs: int, threads: int = 1) -> float:
    """The shortest run. The caller has compiled the work already."""
    numba.set_num_threads(threads)
    return min(timeit.repeat(work, number=1, repeat=runs))


def against_peers(python: Path, signals: np.ndarray, runs: int) -> tuple[str, float]:
    """All run on a sample, then the fastest that returns states on all signals.

    The activation is tanh, the one that they all have.
    """
    esn = EchoStateNetwork.random(100, 0.5, activation="tanh")
    esn.norms(signals[:1])

    def compare(peers: tuple[str, ...], signals: np.ndarray) -> dict[str, float]:
        norms, states = (seconds(partial(f, signals), runs) for f in (esn.norms, esn.states))
        print(f"{len(signals)} signals: rescore's norms {norms:.3f} s, states {states:.3f} s")
        ratios = {}
        for peer in peers:
            taken, theirs = _run_peer(python, peer, esn, signals, runs)
            if theirs.size:
                np.testing.assert_allclose(esn.states(signals[: len(theirs)]), theirs, atol=1e-10)
                ratios[peer] = taken / states
                print(f"  {peer}: {taken:.2f} s, {taken / states:.1f} x states, which agree")
            else:
                print(f"  {peer}: {taken:.2f} s, {taken / norms:.1f} x norms; returns no states")
        return ratios

    sampled = compare(PEERS, signals[SAMPLE].copy())
    return compare((min(sampled, key=sampled.get),), signals).popitem()


def _run_peer(
    python: Path, peer: str, esn: EchoStateNetwork, signals: np.ndarray, runs: int
) -> tuple[float, np.ndarray]:
    """Its seconds and its first signals' states. It is pinned, since JAX heeds no thread count."""
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    with tempfile.TemporaryDirectory() as folder:
        inputs, output = Path(folder, "inputs.npz"), Path(folder, "output.npz")
        np.savez(inputs, w_in=esn.w_in[:, None], w_res=esn.w_res, signals=signals, runs=runs)
        script = Path(__file__).with_name("peer_esn.py")
        subprocess.run([*one_core, python, script, peer, inputs, output], check=True)
        with np.load(output) as answer:
            return float(answer["seconds"]), answer["states"]


@numba.njit
def multiply_add(rows: np.ndarray, rounds: int) -> None:
    """Nothing but independent multiply-adds on registers: no kernel can go faster."""
    a, b, c = load_strip(rows[0], 0), load_strip(rows[1], 0), load_strip(rows[2], 0)
    d, e = load_strip(rows[3], 0), load_strip(rows[4], 0)
    for _ in range(rounds):
        a, b, c = fma(a, 0.5, 0.5), fma(b, 0.5, 0.5), fma(c, 0.5, 0.5)
        d, e = fma(d, 0.5, 0.5), fma(e, 0.5, 0.5)
    store(rows, 0, a + b + c + d + e)


def against_limit(signals: np.ndarray, runs: int) -> dict[str, float]:
    """The share of the limit that ``norms`` reaches, with the sine."""
    rows, rounds, sample = np.zeros((5, STRIP)), 10**8, signals[SAMPLE].copy()
    multiply_add(rows, 1)
    limit = rows.size * rounds / seconds(partial(multiply_add, rows, rounds), runs)
    print(f"Arithmetic limit: {limit / 1e9:.1f}e9 multiply-adds per s")
    sparse, dense = (EchoStateNetwork.random(100, 0.5, density=share) for share in (0.2, 1))
    shares = {}
    for name, reservoir, weights in [
        ("sparse ESN", sparse, np.count_nonzero(sparse.w_res) + 100),
        ("dense ESN", dense, dense.w_res.size + 100),
        ("TDR", TimeDelayReservoir.random(400, 0.5), 2 * 400),
    ]:
        ours = partial(reservoir.norms, sample)
        plain = partial(plain_numpy.norms, reservoir, sample[:, :, 0])
        np.testing.assert_allclose(ours(), plain(), atol=1e-10)
        taken = seconds(partial(reservoir.norms, signals), runs)
        shares[name] = signals.size * (weights + SINE_AND_NORM * reservoir.nodes) / taken / limit
        print(f"{name}, N = {reservoir.nodes}: {taken:.2f} s, {shares[name]:.0%} of the limit")
        ratio = seconds(plain, runs) / seconds(ours, runs)
        print(f"  NumPy takes {ratio:.1f} times as long on {len(sample)} signals; the norms agree")
    return shares


def on_two_threads(usps: Signals, runs: int) -> list[float]:
    signals, train = usps.values, (usps.values[SAMPLE], usps.labels[SAMPLE])
    esn, tdr = EchoStateNetwork.random(100, 0.5), TimeDelayReservoir.random(400, 0.5)
    works = {
        "ESN states": (esn.states, signals),
        "ESN norms": (esn.norms, signals),
        "TDR norms": (tdr.norms, signals),
    }
    for name, settings, count in [
        ("signal recipe", {}, 2048),
        ("image recipe", {"image_shape": (16, 16)}, 2048),
        ("subspace", {"readout": "subspace"}, None),
        ("ridge", {"readout": "ridge"}, None),
    ]:
        model = ReservoirClassifier(**settings).fit(*train)
        works[f"predict, {name}"] = model.predict, signals[:count]
    gains = []
    for name, (work, batch) in works.items():
        work(batch[:1])
        turns = [[seconds(partial(work, batch), 1, n) for n in (1, 2)] for _ in range(2 * runs)]
        one, two = np.min(turns, axis=0)
        print(f"{name}: {one:.2f} s on one thread, {two:.2f} s on two, {one / two:.2f} x")
        gains.append(one / two)
    return gains
