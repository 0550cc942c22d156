"""The paper's 72 cells through Snakemake, cold, on two cores, beside one thread of NumPy."""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import plain_numpy
import yaml
from threadpoolctl import threadpool_limits

from rescore import archive
from rescore.data.download import fetch_usps
from rescore.data.pool import Split
from rescore.reservoirs.kinds import draw_for_cell
from rescore.study.plan import Plan
from rescore.study.template import copy_template


def through_snakemake(study: Path) -> float:
    """Nothing is cached but the download: the kernels are compiled on the clock."""
    data = fetch_usps(Path("data")).parent.absolute()
    command = [sys.executable, "-m", "snakemake", "results/usps/accuracy.csv", "--cores=2"]
    environment = os.environ | {"RESCORE_CACHE_DIR": str(study / "cache")}
    started = time.perf_counter()
    command += ["--config", f"data_dir={data}"]
    subprocess.run(command, cwd=study, env=environment, check=True, capture_output=True)
    wall = time.perf_counter() - started

    logs = "".join(path.read_text() for path in study.glob("results/**/*.log"))
    jobs, start_up = np.array(re.findall(r"([\d.]+) s of CPU, ([\d.]+) s", logs), float).sum(axis=0)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(f"Snakemake: {wall:.0f} s of wall time and {cpu:.0f} s of CPU")
    print(f"  jobs starting {start_up / cpu:.0%}, jobs working {(jobs - start_up) / cpu:.0%}")
    print(f"  Snakemake itself, and jobs ending {1 - jobs / cpu:.0%}")
    return wall


def in_numpy(study: Path) -> float:
    plan = Plan.of(yaml.safe_load((study / "config.yaml").read_text()))
    split = archive.load_one(study / "results/usps/work/0/split.npz", Split)
    signals = np.concatenate([split.train, split.test])[:, :, 0]
    classes = np.concatenate([split.train_classes, split.test_classes])
    ours = pd.read_csv(study / "results/usps/accuracy.csv").groupby(["reservoir", "nodes", "alpha"])
    started, gaps = time.perf_counter(), []
    for cell in plan.cells.values():
        reservoir = draw_for_cell(plan.config.seed, 1, trial=0, **cell)
        work = reservoir, signals, classes, len(split.train), plan.config.model_dump()
        found = list(plain_numpy.accuracies(*work))
        gaps += list(np.abs(ours.get_group(tuple(cell.values())).accuracy - found))
    wall = time.perf_counter() - started
    print(f"NumPy: {wall:.0f} s; {len(gaps)} accuracies differ by at most {max(gaps):.4f}")
    assert max(gaps) < 0.001
    return wall


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        copy_template(Path(folder))
        print(f"Ratio: {through_snakemake(Path(folder)) / in_numpy(Path(folder)):.2f}")
