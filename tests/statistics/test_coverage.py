"""A quick, seeded run of benchmarks/interval_coverage.py, which fits real models."""

import runpy
from pathlib import Path

import numpy as np
import pytest

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture(scope="module")
def benchmark_script():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/interval_coverage.py"))


@pytest.mark.parametrize("command, groups", [("score", 5), ("evaluate", 5), ("evaluate", None)])
def test_the_commands_cover_the_truth(benchmark_script, command, groups):
    (_, low, high), truth = benchmark_script[f"{command}_intervals"](groups, bool(groups), runs=45)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93
    assert np.median(high - low) < (70 if groups else 35)


def test_a_fixed_split_gives_no_false_verdict_and_finds_a_real_lead(benchmark_script):
    design = benchmark_script["Design"](is_fixed=True, groups=None)
    rates = list(benchmark_script["study_rates"](design, runs=4))
    assert all(row["false verdicts"] == 0 and row["lead covered"] == 100 for row in rates)
    assert any(row["power"] > 0 for row in rates if row["trials"] == "5")


@pytest.mark.parametrize("world, supported", [("like USPS", 100), ("equally sensitive", 0)])
def test_one_trial_settles_a_clear_difference_in_sensitivity_and_no_other(world, supported):
    script = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/claim_power.py"))
    found = script["rates"](script["WORLDS"][world], trials=1, runs=3).loc["less_sensitive"]
    assert (found.supported, found.covered) == (supported, 100)
