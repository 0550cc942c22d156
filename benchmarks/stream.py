"""Measure the time and memory to read a long CSV file and cut it into windows.

Each length is read in a new process, so that its peak memory is its own.
"""

import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from rescore.reading.layout import Layout
from rescore.reading.sources.signals import read

LENGTHS = 1_000_000, 10_000_000
BLOCK = 5000  # rows with one label


def write(path: Path, length: int) -> None:
    """Write a counter, three channels and a label, with no header."""
    values = np.random.default_rng(0).integers(1500, 2500, (BLOCK, 3))
    middles = [",".join(map(str, row)) for row in values]
    with path.open("w") as file:
        file.writelines(f"{n},{middles[n % BLOCK]},{n // BLOCK % 7}\n" for n in range(length))


def cut(path: Path) -> str:
    started = time.perf_counter()
    windows = read(path, Layout(window=104, time_column="first", label="last")).signals
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{len(windows)} windows, {time.perf_counter() - started:.1f} s, {peak / 1e6:.0f} MB"


if __name__ == "__main__":
    spawning = multiprocessing.get_context("spawn")
    for length in LENGTHS:
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, spawning) as pool:
            write(path := Path(folder, "stream.csv"), length)
            print(f"{length:,} rows: {pool.submit(cut, path).result()}", flush=True)
