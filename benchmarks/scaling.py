"""Time and memory at ten times the usual size. Each case gets a new process."""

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
from rescore.study.template import copy_template

SIZES = [(11_000, 256), (110_000, 256), (11_000, 2560)]
RECIPES = ["subspace", "ridge", "signal", "image"]


def fit_and_predict(name: str, count: int, steps: int) -> tuple[float, float]:
    """Seconds, and the peak memory in MB beyond the signals, the interpreter included."""
    signals, labels = np.random.default_rng(0).random((count, steps)), np.arange(count) % 10
    recipe = {"signal": {}, "image": {"image_shape": (16, steps // 16)}}.get(
        name, {"readout": name}
    )
    ReservoirClassifier(**recipe).fit(signals[:20], labels[:20])
    started = time.perf_counter()
    ReservoirClassifier(**recipe).fit(signals, labels).predict(signals)
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - started, (peak - signals.nbytes) / 1e6


def dry_run(cells: int) -> tuple[float, float]:
    alphas = [round(step / (cells / 8 + 1), 4) for step in range(1, cells // 8 + 1)]
    grids = [f"{kind}={{alphas: {alphas}}}" for kind in ("esn", "tdr")]
    with tempfile.TemporaryDirectory() as folder:
        copy_template(Path(folder))
        started = time.perf_counter()
        command = [sys.executable, "-m", "snakemake", "--dry-run", "--config", *grids]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    peak = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return time.perf_counter() - started, peak / 1e6


if __name__ == "__main__":
    cases = [(dry_run, cells) for cells in (72, 720)]
    cases += [(fit_and_predict, recipe, *size) for recipe in RECIPES for size in SIZES]
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for function, *arguments in cases:
            taken, megabytes = pool.submit(function, *arguments).result()
            print(f"{function.__name__}{arguments}: {taken:.1f} s, {megabytes:.0f} MB", flush=True)
