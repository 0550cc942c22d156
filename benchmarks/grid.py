"""Time the paper's grid through Snakemake on two cores, beside one thread of plain NumPy."""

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

from rescore.io.download import fetch_usps
from rescore.study.classification.trial import Trial
from rescore.study.config.keys import Config, validated
from rescore.study.plan.datasets import plans_of
from rescore.study.runtime.template import copy_template


def against_numpy(data: Path, is_cut_down: bool) -> float:
    """Return Snakemake's wall time divided by NumPy's. Each of them runs every cell once."""
    with tempfile.TemporaryDirectory() as folder:
        copy_template(study := Path(folder))
        config = yaml.safe_load((study / "config.yaml").read_text())
        config["data_dir"] = str(fetch_usps(data).parent.absolute())
        for kind in ("esn", "tdr") if is_cut_down else ():
            config[kind] |= {"nodes": [25], "alphas": [0.5]}
        (study / "config.yaml").write_text(yaml.safe_dump(config))
        return through_snakemake(study) / in_numpy(study, validated(Config, config))


def through_snakemake(study: Path) -> float:
    """Return the workflow's wall time, which includes compiling the kernels but no download."""
    command = [sys.executable, "-m", "snakemake", "results/usps/accuracy.csv", "--cores=2"]
    environment = os.environ | {"RESCORE_CACHE_DIR": str(study / "cache")}
    started, used = time.perf_counter(), _cpu_of_children()
    run = subprocess.run(command, cwd=study, env=environment, capture_output=True, text=True)
    wall, cpu = time.perf_counter() - started, _cpu_of_children() - used
    assert not run.returncode, run.stderr

    logs = "".join(path.read_text() for path in study.glob("results/**/*.log"))
    jobs, start_up = np.array(re.findall(r"([\d.]+) s of CPU, ([\d.]+) s", logs), float).sum(axis=0)
    print(f"Snakemake: {wall:.0f} s of wall time and {cpu:.0f} s of CPU")
    print(f"  jobs starting {start_up / cpu:.0%}, jobs working {(jobs - start_up) / cpu:.0%}")
    print(f"  Snakemake itself, and jobs ending {1 - jobs / cpu:.0%}", flush=True)
    return wall


def in_numpy(study: Path, config: Config) -> float:
    """Return NumPy's time for the finished study's cells, and check that the accuracies agree."""
    plan, work = plans_of(config)["usps"], study / "results/usps/work"
    trial = Trial.load(work / "pools/input.npz", work / "0/split.npz")
    rows = np.concatenate([trial.train_rows, trial.test_rows])
    signals, classes = trial.pool.signals(rows)[:, :, 0], trial.pool.classes[rows]
    keys = ["reservoir", "nodes", "alpha"]
    ours = pd.read_csv(study / "results/usps/accuracy.csv").groupby(keys)
    wall, gaps = 0.0, []
    for cell in plan.cells.values():
        reservoir = trial.encoder(trial.settings(cell.settings)).reservoir
        given = reservoir, signals, classes, len(trial.train), plan.config.model_dump()
        started = time.perf_counter()
        found = list(plain_numpy.accuracies(*given))
        wall += time.perf_counter() - started
        gaps += list(np.abs(ours.get_group(tuple(map(cell.columns.get, keys))).accuracy - found))
    print(f"NumPy: {wall:.0f} s for {len(plan.cells)} cells")
    print(f"  {len(gaps)} accuracies differ by at most {max(gaps):.4f}")
    assert max(gaps) < 0.001, "NumPy's accuracies differ from the workflow's."
    return wall


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
