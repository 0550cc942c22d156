import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from checkout import CHECKOUT, ONE_CELL, Study

DEVICE = "tasks: [{name: chip, task: narma2, path: chip.csv, inputs: [drive], states: ['e*']}]"


@pytest.mark.install
def test_the_wheel_runs_a_study_a_device_and_a_forecast(tmp_path, monkeypatch):
    # Compiling only what is imported saves a minute.
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path / "bytecode"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    run(sys.executable, "-m", "build", "--outdir", "dist", CHECKOUT)
    run(sys.executable, "-m", "venv", "env")
    [wheel], programs = tmp_path.glob("dist/*.whl"), tmp_path / "env/bin"
    run(
        programs / "pip", "install", "-q", "--no-compile", "-c", CHECKOUT / "constraints.txt", wheel
    )
    run(programs / "rescore", "init", "study")

    study = Study(tmp_path / "study").configure(ONE_CELL).configure(DEVICE)
    drive = np.random.default_rng(0).uniform(0, 1, 1000)
    states = {f"e{lag}": np.tanh(np.roll(drive, lag)) for lag in range(3)}
    pd.DataFrame({"drive": drive} | states).to_csv(study.folder / "chip.csv", index=False)
    study.environment["PATH"] = f"{programs}{os.pathsep}{os.defpath}"
    study.environment["RESCORE_CACHE_DIR"] = str(tmp_path / "cache")
    before = set((tmp_path / "env").rglob("*"))
    study.run(cores=8)
    assert study.table("improved").accuracy.item() > 0.98
    assert "device" in set(study.table("standings", "tasks").reservoir)
    pd.DataFrame({"load": np.tile([3, 5, 9, 4], 20)}).to_csv(tmp_path / "load.csv", index=False)
    command = [programs / "rescore", "forecast", tmp_path / "load.csv", "--steps", "2"]
    printed = subprocess.check_output(command, env=study.environment, cwd=tmp_path)
    assert pd.read_csv(io.BytesIO(printed)).forecast.round().tolist() == [3, 5]
    assert set((tmp_path / "env").rglob("*")) == before  # so a read-only install works
    assert list((tmp_path / "env").rglob("usps_standard_test_rows.txt"))
