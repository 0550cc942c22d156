"""Verdicts on sequence tasks, and what the summary and the figures make of them."""

import re
import warnings

import numpy as np
import pytest
from scipy.stats import binomtest
from simulated import judged

from rescore.analysis.tables import frame
from rescore.analysis.task_standings import judge_tasks
from rescore.figures.tasks import draw_points
from rescore.report.catalogue import draw_figures
from rescore.report.summary import write_up

SIZES = {"washout": 200, "training_steps": 6000, "validation_steps": 2000, "test_steps": 10_000}
TASK = {"name": "lorenz", "series": "lorenz", "horizon": 1, "is_generated": True} | SIZES
BASELINES = {"linear taps": 1, "quadratic taps": 0.1}
LEVELS = BASELINES | {"good": 0.01, "between": 0.3, "same": 0.1}


def block_rows(levels, metric="nmse", trials=1, seed=0, role="simulated", **columns):
    """Scores around each level, with luck that differs between trials and between blocks."""
    rng = np.random.default_rng(seed)
    return [
        {"task": "lorenz", "metric": metric, "reservoir": name, "trial": trial}
        | {"role": "baseline" if "taps" in name else role}
        | {"blocks": level * rng.lognormal(0, 0.1 * (trials > 1)) * rng.gamma(20, 1 / 20, 10)}
        | columns
        for name, level in levels.items()
        for trial in range(trials)
    ]


def study(rows, controls=None, tasks=(TASK,), **more):
    tables = {"tasks": tasks, "blocks": rows, **more}
    tables["search"] = [row | {"readout_size": 9, "evaluations": 3} for row in rows]
    tables["errors"] = [row | {"training_error": row["blocks"].mean() / 2} for row in rows]
    design = {"seed": 0, "budget": 3, "baseline_features": 9, "notices": []}
    design |= {"controls": controls or {}, "trials": 1 + max(row["trial"] for row in rows)}
    return judged({name: frame(own) for name, own in tables.items()}, design), design


@pytest.mark.parametrize(
    "metric, expected",
    [("nmse", ["better", "worse", "undecided"]), ("valid_time", ["worse", "worse", "worse"])],
)
def test_a_reservoir_must_beat_every_baseline(metric, expected):
    standings = judge_tasks(block_rows(LEVELS, metric, 5), [TASK], {})["standings"]
    assert [row["verdict"] for row in standings] == [None, None, *expected]
    assert [row["error"] for row in standings] == pytest.approx(list(LEVELS.values()), rel=0.2)


@pytest.mark.parametrize("trials", [1, 5])
def test_equal_contenders_are_seldom_told_apart(trials):
    levels = dict.fromkeys([*(f"taps {n}" for n in range(5)), "same", "alike"], 0.1)
    found = [judge_tasks(block_rows(levels, "nmse", trials, n), [TASK], {}) for n in range(40)]
    for table in ("comparisons", "standings"):
        verdicts = [row["verdict"] for each in found for row in each[table] if row["verdict"]]
        assert verdicts.count("undecided") >= 0.93 * len(verdicts)


def test_the_findings_tell_worse_from_undecided():
    rows = block_rows(LEVELS | {"*best*": 0.1, "one": 0.2}, trials=5)
    summary, _, findings = write_up(*study(rows, {"good": ["*best*", "one"]}))
    assert findings == [
        "The reservoir “good” beats every baseline on lorenz.",
        "The reservoir “between” is worse than a baseline on lorenz.",
        "The reservoir “same” is not shown to be better or worse than the best baseline on lorenz.",
        "For the reservoir “good”, the designed mask beats the best of as many random masks on "
        "lorenz, and loses to it on none.",
    ]
    assert all(f"\n{finding}\n" in summary for finding in findings)


def test_one_trial_is_said_to_judge_one_draw_and_a_name_stays_text():
    summary, _, findings = write_up(*study(block_rows(BASELINES | {"_mine_": 0.01})))
    assert "the very weights that were drawn" in findings[-1]
    assert r"\_mine\_" in summary and "_mine_" not in summary


def test_the_baselines_can_run_alone():
    summary, _, findings = write_up(*study(block_rows(BASELINES)))
    assert findings[0].startswith("Only the baselines ran.")
    assert "Capacities" not in summary


def test_errors_that_last_longer_than_a_block_widen_the_interval():
    rows = block_rows(BASELINES)
    lasting = [row | {"blocks": np.sort(row["blocks"])} for row in rows]
    narrow, wide = (judge_tasks(own, [TASK], {})["standings"][0] for own in (rows, lasting))
    assert wide["error"] == pytest.approx(narrow["error"])
    assert wide["high"] - wide["low"] > 1.5 * (narrow["high"] - narrow["low"])


@pytest.fixture(scope="module")
def device():
    """Two operating points at two horizons, and an ESN whose error is 1 / nodes."""
    tasks = [TASK | {"name": f"x_h{h}", "series": "x", "horizon": h, "target": "x"} for h in (1, 5)]
    tables = {name: [] for name in ("blocks", "sizes", "noise", "predictions")}
    course = dict.fromkeys(["step", "target", "output"], np.arange(9.0))
    for task in tasks:
        task |= {"inputs": ["x"], "is_generated": False}
        rows = block_rows(BASELINES | {"20K": 0.5, "4K": 0.03}, role="recorded", task=task["name"])
        rows += block_rows({"echo": 0.01}, task=task["name"])
        tables["blocks"] += rows
        tables["predictions"] += [row | course for row in rows]
        for value in (5, 20, 50, 100):
            (row,) = block_rows({"echo": 1 / value}, seed=value, task=task["name"])
            tables["sizes"].append(row | {"nodes": value})
            tables["noise"].append(row | {"measurement_noise": (100 - value) / 1000})
    return study(tables.pop("blocks"), tasks=tasks, **tables)


def test_a_device_gets_a_sentence_with_its_errors_and_the_size_that_matches_it(device):
    summary, _, findings = write_up(*device)
    row = device[0]["standings"].set_index(["task", "reservoir"]).loc["x_h1", "4K"]
    assert findings[0].startswith(
        f"On x_h1, the best of 2 operating points, “4K”, has a test NMSE of {row.error:.3g}"
    )
    assert "clearly better than “20K”" in findings[0] and "than every baseline" in findings[0]
    assert "matches the device with 50 nodes, is clearly worse with up to 20" in findings[0]
    assert (row.nrmse**2, 2 * row.training_error) == pytest.approx((row.error, row.error))
    assert f" {row.training_error:.3g} " in summary and f" {row.nrmse:.3g} " in summary


def test_the_error_is_drawn_against_the_operating_point_beside_the_best_baseline(device):
    errors = device[0]["standings"].query("task == 'x_h1'").set_index("reservoir").error
    points, baseline = draw_points(device[0], "x_h1").axes[0].lines
    assert points.get_xydata().tolist() == [[4, errors["4K"]], [20, errors["20K"]]]
    assert baseline.get_ydata()[0] == errors["quadratic taps"]


@pytest.mark.slow
def test_every_figure_of_a_device_is_drawn_and_linked(device, tmp_path):
    names = [f"{kind}_x_h1" for kind in ("errors", "outputs", "points", "noise", "sizes")]
    names.append("horizons_x")
    with warnings.catch_warnings(action="error"):
        draw_figures(*device, [tmp_path / f"{name}.svg" for name in names])
    assert all(
        "4K" in (tmp_path / f"{name}.svg").read_text() for name in names if "points" not in name
    )
    assert sorted(re.findall(r"figures/(.*).png", write_up(*device, names).summary)) == sorted(
        names
    )


def test_a_test_without_errors_does_not_prove_a_rate_of_zero():
    rows = block_rows({"perfect": 0}, "symbol_error_rate")
    (row,) = judge_tasks(rows, [TASK], {})["standings"]
    assert row["high"] == pytest.approx(binomtest(0, TASK["test_steps"]).proportion_ci().high)
