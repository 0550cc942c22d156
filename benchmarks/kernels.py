"""The kernels beside their peers and batched NumPy, on the 11,000 USPS images, in float64."""

import argparse
import os
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np
import plain_numpy
from threadpoolctl import threadpool_info, threadpool_limits

from rescore import EchoStateNetwork, ReservoirClassifier, TimeDelayReservoir
from rescore.data.download import fetch_usps
from rescore.data.signals import Signals
from rescore.data.usps import load_paper_set
from rescore.kernels.lanes import STRIP, fma, load_strip, store

PEERS = ("reservoir_computing", "rclib", "reservoirpy_jax", "reservoirpy")
# Multiplications and multiply-adds per node and step: the sine's, and one for the norm.
SINE_AND_NORM = 10


def seconds(work: Callable[[], object], threads: int = 1, repeat: int = 5) -> float:
    """The best of several runs, which leaves out compiling."""
    numba.set_num_threads(threads)
    return min(timeit.repeat(work, number=1, repeat=repeat))


def against_peers(python: Path, signals: np.ndarray) -> None:
    """With tanh, the one activation that all of them have."""
    esn = EchoStateNetwork.random(100, 0.5, activation="tanh")
    norms, states = seconds(lambda: esn.norms(signals)), seconds(lambda: esn.states(signals))
    print(f"ESN, N = 100, tanh: norms {norms:.2f} s, states {states:.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        inputs, output = Path(folder, "inputs.npz"), Path(folder, "output.npz")
        np.savez(inputs, w_in=esn.w_in[:, None], w_res=esn.w_res, signals=signals)
        for peer in PEERS:
            # Pinned to one core, since JAX heeds no thread count.
            one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
            script = Path(__file__).with_name("peer_esn.py")
            subprocess.run([*one_core, python, script, peer, inputs, output], check=True)
            taken, theirs = np.load(output).values()
            if theirs.size:
                np.testing.assert_allclose(esn.states(signals[: len(theirs)]), theirs, atol=1e-10)
            check = "states agree" if theirs.size else "its own weights"
            ratios = f"{taken / norms:.1f} x norms, {taken / states:.1f} x states"
            print(f"  {peer}: {taken:.1f} s, {ratios} ({check})")


@numba.njit
def multiply_add(rows: np.ndarray, rounds: int) -> None:
    """Nothing but independent multiply-adds on registers: no kernel can go faster."""
    a, b, c = load_strip(rows[0], 0), load_strip(rows[1], 0), load_strip(rows[2], 0)
    d, e = load_strip(rows[3], 0), load_strip(rows[4], 0)
    for _ in range(rounds):
        a, b, c = fma(a, 0.5, 0.5), fma(b, 0.5, 0.5), fma(c, 0.5, 0.5)
        d, e = fma(d, 0.5, 0.5), fma(e, 0.5, 0.5)
    store(rows, 0, a + b + c + d + e)


def against_numpy(signals: np.ndarray) -> None:
    rows, rounds = np.zeros((5, STRIP)), 10**8
    limit = rows.size * rounds / seconds(lambda: multiply_add(rows, rounds))
    print(f"Arithmetic limit: {limit / 1e9:.1f}e9 multiply-adds per s")
    sparse, dense = (EchoStateNetwork.random(100, 0.5, density=share) for share in (0.2, 1))
    for name, reservoir, weights in [
        ("ESN, N = 100, sin", sparse, np.count_nonzero(sparse.w_res) + 100),
        ("ESN, N = 100, sin, dense", dense, dense.w_res.size + 100),
        ("TDR, N = 400, sin", TimeDelayReservoir.random(400, 0.5), 2 * 400),
    ]:
        ours = seconds(lambda r=reservoir: r.norms(signals))
        started = timeit.default_timer()
        expected = plain_numpy.norms(reservoir, signals[:, :, 0])
        plain = timeit.default_timer() - started
        np.testing.assert_allclose(reservoir.norms(signals), expected, atol=1e-10)
        share = signals.size * (weights + SINE_AND_NORM * reservoir.nodes) / ours / limit
        print(f"{name}: norms {ours:.2f} s, {share:.0%} of the limit")
        print(f"  NumPy: {plain:.1f} s, {plain / ours:.1f} x (norms agree)")


def on_two_threads(usps: Signals) -> None:
    signals, train = usps.values, (usps.values[::10], usps.labels[::10])
    esn, tdr = EchoStateNetwork.random(100, 0.5), TimeDelayReservoir.random(400, 0.5)
    works = {
        "ESN states": lambda: esn.states(signals),
        "ESN norms": lambda: esn.norms(signals),
        "TDR norms": lambda: tdr.norms(signals),
    }
    for recipe in ({}, {"image_shape": (16, 16)}, {"readout": "subspace"}, {"readout": "ridge"}):
        model, part = (
            ReservoirClassifier(**recipe).fit(*train),
            None if "readout" in recipe else 2048,
        )
        works[f"predict {recipe}"] = lambda model=model, part=part: model.predict(signals[:part])
    for name, work in works.items():
        one, two = np.min([[seconds(work, n, repeat=1) for n in (1, 2)] for _ in range(15)], axis=0)
        print(f"{name}: {one:.2f} s on one thread, {two:.2f} s on two, {one / two:.2f} x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", type=Path, help="an interpreter that has peers.txt")
    peer_python = parser.parse_args().peer_python
    usps = load_paper_set(fetch_usps(Path("data")))
    print("BLAS kernel:", *{pool.get("architecture") for pool in threadpool_info()} - {None})
    with threadpool_limits(1):
        if peer_python:
            against_peers(peer_python, usps.values)
        against_numpy(usps.values)
        on_two_threads(usps)
