"""A study of sequence tasks, run through Snakemake."""

import numpy as np
import pandas as pd
import pytest
from checkout import Study

CONFIG = """
dataset: null
trials: 1
baseline_features: 9
tasks: [{path: wave.csv, target: level, horizon: 2}]
reservoirs: {delay: {kind: tdr, nodes: [6], alphas: [0.5], mask: designed, search: 6}}
"""
RING = "reservoirs: {ring: {kind: 'workflow.examples.ring:PhaseRing', nodes: 5, phase: 0.5}}"


def test_a_study_of_a_series_and_what_a_change_reruns(tmp_path):
    study = Study.new(tmp_path / "my study", CONFIG)
    time = np.arange(600)
    level = np.sin(time / 5) + np.random.default_rng(0).normal(0, 0.05, 600)
    pd.DataFrame({"time": time, "level": level}).to_csv(study.folder / "wave.csv", index=False)
    study.run()

    errors, results = study.table("errors", "tasks"), study.folder / "results/tasks"
    assert list(errors.columns[:5]) == ["task", "reservoir", "trial", "metric", "error"]
    error = errors.set_index("reservoir").error
    # The noise alone gives 0.005.
    assert error[["linear taps", "quadratic taps", "delay"]].between(0.003, 0.05).all()
    assert error["persistence"] > 0.1
    capacity = study.table("capacity", "tasks")
    assert list(capacity.columns[:3]) == ["reservoir", "degree", "capacity"]
    assert 3 < capacity.capacity.sum() <= 6
    assert pd.read_csv(results / "masks/level-delay-trial_0.csv").shape == (5, 1)
    assert "wave.csv" in (results / "checksums.txt").read_text()
    assert "level 2 steps ahead from level." in (results / "summary.md").read_text()
    assert (results / "figures/errors_level.png").stat().st_size > 5000
    assert "The reservoir “delay”" in study.output

    planned = study.configure(RING).planned()
    assert (planned["score_task"], planned["measure_task_capacity"]) == (1, 1)
    assert "scores/ring.npz" in study.output
    assert "prepare_task" not in planned


BOTH = """
dataset: shapes
datasets: {shapes: {builtin: shapes, split: {train_per_class: 20}}}
esn: null
tdr: null
baseline_features: 9
tasks: [{path: chip.csv, task: narma2, inputs: [drive], operating_points: {cold: {states: ["e*"]}}}]
measurement_noise: [0, 0.5]
reservoirs: {new: {kind: leaky, nodes: 8, leak: [1, 3], features: pooled, readout: ridge}}
"""


def test_a_contributed_reservoir_classifies_and_meets_a_recorded_device(tmp_path):
    study = Study.new(tmp_path, BOTH).with_new_reservoir()
    drive = np.random.default_rng(0).uniform(0, 0.5, 800)
    states = {f"e{lag}": np.tanh(np.roll(drive, lag)) for lag in range(4)}
    pd.DataFrame({"drive": drive} | states).to_csv(tmp_path / "chip.csv", index=False)
    study.run(
        "results/shapes/accuracy.csv", "results/tasks/noise_errors.csv", "results/tasks/errors.csv"
    )

    accuracy = study.table("accuracy", "shapes").query("reservoir == 'new'")
    assert list(accuracy.leak) == [1, 3] and accuracy.accuracy.min() > 0.6
    errors = study.table("errors", "tasks").set_index("reservoir").error
    assert errors["new"] < 0.5 and errors["cold"] < 0.5
    quiet, noisy = study.table("noise_errors", "tasks").error
    assert noisy > quiet == pytest.approx(errors["new"])
