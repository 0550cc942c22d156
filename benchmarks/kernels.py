"""Time the kernels beside the CPU's limit, beside NumPy, and on two threads, for speed.py."""

import timeit
from collections.abc import Callable
from functools import partial

import numba
import numpy as np
import plain_numpy

from rescore import EchoStateNetwork, ReservoirClassifier, TimeDelayReservoir
from rescore.data.signals import Signals
from rescore.kernels.access import STRIP, load_strip, store
from rescore.kernels.lanes import fma

# The multiplications and multiply-adds of a node at each step: nine for its sine, one for the norm.
SINE_AND_NORM = 10
# This picks every tenth signal, for contenders that would take minutes on all of them.
SAMPLE = slice(None, None, 10)


def seconds(work: Callable[[], object], runs: int, threads: int = 1) -> float:
    """Return the time of the shortest of several runs. The work must have been compiled already."""
    numba.set_num_threads(threads)
    return min(timeit.repeat(work, number=1, repeat=runs))


@numba.njit
def multiply_add(rows: np.ndarray, rounds: int) -> None:
    """Do nothing but independent multiply-adds on registers. No kernel can do them faster."""
    a, b, c = load_strip(rows[0], 0), load_strip(rows[1], 0), load_strip(rows[2], 0)
    d, e = load_strip(rows[3], 0), load_strip(rows[4], 0)
    for _ in range(rounds):
        a, b, c = fma(a, 0.5, 0.5), fma(b, 0.5, 0.5), fma(c, 0.5, 0.5)
        d, e = fma(d, 0.5, 0.5), fma(e, 0.5, 0.5)
    store(rows, 0, a + b + c + d + e)


def against_limit(signals: np.ndarray, runs: int) -> dict[str, float]:
    """Return the share of the CPU's peak rate of multiply-adds that ``norms`` reaches, by kind."""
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
    """Return, for each of several tasks, how many times faster two threads are than one."""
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
        turns = [[seconds(partial(work, batch), 1, n) for n in (1, 2)] for _ in range(runs)]
        one, two = np.min(turns, axis=0)
        print(f"{name}: {one:.2f} s on one thread, {two:.2f} s on two, {one / two:.2f} x")
        gains.append(one / two)
    return gains
