"""Measure time and memory at ten times the usual size of the data and of a study, on Linux.

Each case runs in a new process, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from rescore import ReservoirClassifier
from rescore.study.runtime.template import copy_template

SIZES = [(11_000, 256), (110_000, 256), (11_000, 2560)]
RECIPES = {  # learning_curve.py measures the signal recipe.
    "subspace": lambda _: {"readout": "subspace"},
    "ridge": lambda _: {"readout": "ridge"},
    "image": lambda steps: {"image_shape": (16, steps // 16)},
}


def fit_and_predict(name: str, count: int, steps: int) -> str:
    """Time fitting random signals and predicting a tenth of them.

    The memory is the peak of the whole process, less the size of the signals.
    """
    signals, labels = np.random.default_rng(0).random((count, steps)), np.arange(count) % 10
    model = ReservoirClassifier(**RECIPES[name](steps))
    model.fit(signals[:20], labels[:20])  # This compiles the kernels.
    started = time.perf_counter()
    model.fit(signals, labels)
    fitted = time.perf_counter()
    model.predict(signals[: count // 10])
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - signals.nbytes
    return f"{fitted - started:.1f} + {time.perf_counter() - fitted:.1f} s, {peak / 1e6:.0f} MB"


def dry_run(cells: int) -> str:
    """Time how long Snakemake takes to plan a study of so many cells."""
    alphas = [round(step / (cells / 8 + 1), 4) for step in range(1, cells // 8 + 1)]
    grids = [f"{kind}={{alphas: {alphas}}}" for kind in ("esn", "tdr")]
    with tempfile.TemporaryDirectory() as folder:
        copy_template(Path(folder))
        started = time.perf_counter()
        command = [sys.executable, "-m", "snakemake", "--dry-run", "--config", *grids]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    peak = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return f"{time.perf_counter() - started:.1f} s, {peak / 1e6:.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="use tiny sizes, to try the script")
    fewer = 100 if parser.parse_args().quick else 1
    cases = [(dry_run, max(cells // fewer, 8)) for cells in (72, 720)]
    cases += [(fit_and_predict, name, n // fewer, steps) for name in RECIPES for n, steps in SIZES]
    spawning = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawning, max_tasks_per_child=1) as pool:
        for function, *arguments in cases:
            result = pool.submit(function, *arguments).result()
            print(f"{function.__name__}{arguments}: {result}", flush=True)
