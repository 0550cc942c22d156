"""Measure rescore's speed beside other libraries, and print the tables of docs/performance.md.

Use an idle machine. All contenders get the same number of runs, and the shortest of each counts.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

# These hold NumPy to slower code, which would flatter rescore. It reads them as it is imported.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import against_peers
import jobs
import kernels
import numba
import numpy as np
import pandas as pd
import ucr
from threadpoolctl import threadpool_info, threadpool_limits

from rescore.data.signals import Signals
from rescore.data.usps import load_paper_set
from rescore.io.download import fetch_usps
from rescore.kernels.target import host

Options = argparse.Namespace
Measured = TypeVar("Measured")
_USELESS = 0.2  # an NMSE
_NO_PEERS = "skipped: give --peer-python"


def images(options: Options) -> Signals:
    """Return the USPS digits as signals of 256 steps."""
    usps, step = load_paper_set(fetch_usps(options.data)), 20 if options.quick else 1
    return Signals(np.ascontiguousarray(usps.values[::step]), usps.labels[::step])


def whole_job(options: Options, job: str) -> list[str]:
    """Return the times of rescore and of reservoirpy, and their ratio."""
    if not options.peer_python:
        return ["", "", _NO_PEERS]
    times = []
    for library, python in [("rescore", sys.executable), ("reservoirpy", options.peer_python)]:
        command = [python, jobs.__file__, library, job, options.runs, 10 if options.quick else 1]
        printed = subprocess.check_output(map(str, command), env=os.environ | ucr.ONE_THREAD)
        seconds, error = map(float, printed.split())
        print(f"{library}: {seconds:.4f} s, with an NMSE of {error:.2g}")
        assert options.quick or error < _USELESS, f"{library} has not learnt the task."
        times.append(seconds)
    return [*(f"{1000 * seconds:,.1f}" for seconds in times), f"{times[1] / times[0]:.1f}"]


def sequence(options: Options, nodes: int, steps: int) -> str:
    if not options.peer_python:
        return _NO_PEERS
    steps = 1000 if options.quick else steps
    ours, theirs = against_peers.one_sequence(options.peer_python, nodes, steps, options.runs)
    plain = min(theirs["reservoirpy"], theirs["reservoirpy_sparse"])
    return (
        f"{ours:.1f} us a step; {plain / ours:.1f} times as fast as reservoirpy, "
        f"{theirs['reservoirpy_jit'] / ours:.1f} as its JAX node, "
        f"{theirs['rclib'] / ours:.1f} as rclib"
    )


def recipe(options: Options) -> str:
    if not options.ucr:
        return "skipped: give --ucr, a folder of UCR sets"
    if not options.peer_python:
        return _NO_PEERS
    sets = ucr.find_sets(options.ucr)[-2 if options.quick else 0 :]
    numba.set_num_threads(1)
    with ExitStack() as stack:
        with patch.dict("os.environ", ucr.ONE_THREAD):
            peer = stack.enter_context(ucr.minirocket(options.peer_python))
        contenders = {"rescore": ucr.ours(seed=0), "MiniRocket": peer}
        runs = [ucr.measure(sets, contenders) for _ in range(options.runs)]
    accuracy = runs[0][0].mean()
    seconds = pd.concat([taken for _, taken in runs]).groupby(level=0).min().sum()
    for name in contenders:
        print(f"{name}: {seconds[name]:.2f} s, {accuracy[name]:.2f}% right")
    return (
        f"{seconds['rescore'] / seconds['MiniRocket']:.2f} of MiniRocket's time on {len(sets)} "
        f"sets, at {accuracy['rescore']:.2f}% (MiniRocket {accuracy['MiniRocket']:.2f}%)"
    )


def states(options: Options) -> str:
    if not options.peer_python:
        return _NO_PEERS
    signals = images(options).values
    ratios = against_peers.many_signals(options.peer_python, signals, options.runs)
    (name, ratio), (_, with_jit) = ratios.items()
    return (
        f"{ratio:.1f} times as fast as the fastest peer, {name}; "
        f"{with_jit:.1f} as reservoirpy's JAX node"
    )


def limit(options: Options) -> str:
    shares = kernels.against_limit(images(options).values, options.runs)
    return f"{shares['sparse ESN']:.0%} and {shares['TDR']:.0%} of the arithmetic limit"


def whole_grid(options: Options) -> str:
    import grid  # here, since no other row needs the workflow

    return f"{grid.against_numpy(options.data, options.quick):.2f} of one NumPy thread's time"


def threads(options: Options) -> str:
    if numba.config.NUMBA_NUM_THREADS < 2:
        return "skipped: it needs two cores, and NUMBA_NUM_THREADS unset"
    gains = kernels.on_two_threads(images(options), options.runs)
    return f"{min(gains):.2f} to {max(gains):.2f} times as fast as one"


# Each row of the second table has a name for --rows, a title, and a function that measures it.
ROWS: dict[str, tuple[str, Callable[[Options], str]]] = {
    "sequence100": ("one sequence, 100 nodes", partial(sequence, nodes=100, steps=20_000)),
    "sequence500": ("one sequence, 500 nodes", partial(sequence, nodes=500, steps=5_000)),
    "states": ("ESN `states` of many signals, 100 nodes", states),
    "recipe": ("signal recipe, fit and predict", recipe),
    "grid": ("the paper's grid through Snakemake, two cores", whole_grid),
    "limit": ("sparse ESN and TDR `norms`", limit),
    "threads": ("two threads", threads),
}


def attempt(title: str, measure: Callable[[], Measured]) -> Measured | None:
    """Measure one row, or return None if that fails, so that the other rows can go on."""
    print(f"\n# {title}", flush=True)
    started = time.perf_counter()
    try:
        with threadpool_limits(1):
            measured = measure()
    except (subprocess.CalledProcessError, AssertionError) as error:
        print(error)
        return None
    print(f"(measured in {time.perf_counter() - started:.0f} s)")
    return measured


def print_table(header: list[str], rows: list[list[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in [header, *rows]]
    print("", lines[0], "|---" * len(header) + "|", *lines[1:], sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*jobs.JOBS, *ROWS]
    usual = [name for name in names if name != "grid"]
    parser.add_argument("--rows", nargs="+", choices=names, default=usual, help="default: not grid")
    parser.add_argument("--ucr", type=Path, help="a folder of NAME/NAME_TRAIN.* and NAME_TEST.*")
    parser.add_argument("--peer-python", type=Path, help="an interpreter that has peers.txt")
    parser.add_argument("--data", type=Path, default=Path("data"), help="where USPS is kept")
    parser.add_argument("--runs", type=int, default=3, help="timed runs; the grid gets only one")
    parser.add_argument("--quick", action="store_true", help="use tiny sizes, to try the script")
    options = parser.parse_args()
    whole = [
        [title, *(attempt(title, partial(whole_job, options, name)) or ["", "", "failed"])]
        for name, (title, *_) in jobs.JOBS.items()
        if name in options.rows
    ]
    parts = [
        [title, attempt(title, partial(measure, options)) or "failed"]
        for name, (title, measure) in ROWS.items()
        if name in options.rows
    ]
    blas = ", ".join({pool.get("architecture") for pool in threadpool_info()} - {None})
    print(f"\nCPU: {host()[1]}; BLAS kernel: {blas}", "; tiny sizes" * options.quick, sep="")
    print_table(["job", "rescore, ms", "reservoirpy, ms", "times as fast"], whole)
    print_table(["task", "measured"], parts)
    raise SystemExit(any(row[-1] == "failed" for row in whole + parts))


if __name__ == "__main__":
    main()
