"""The plan of a task study, its search and a user's own series."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from rescore import InputError
from rescore.sequences.generators import narma10
from rescore.sequences.tasks import Task, TaskData
from rescore.study.config.data_files import checksums, fingerprint
from rescore.study.config.keys import Config, validated
from rescore.study.plan.tasks import Series, TaskPlan
from rescore.study.tasks.series import load_series
from rescore.study.tasks.trial import result_rows, tune_baseline, tune_reservoir

ROOT = Path(__file__).parents[2]
ENTRIES = """reservoirs:
  tuned: {kind: esn, nodes: [4, 8], alphas: {low: 0.01, high: 2, log: true}, radius: 0.9, search: 5}
  designed: {kind: tdr, nodes: [5], alphas: [0.5], mask: designed, search: 12}
  ring: {kind: "own:Ring", nodes: 6, phase: {low: 0, high: 1}}
"""


def plan_of(text):
    values = yaml.safe_load((ROOT / "config.yaml").read_text("utf-8")) | {"tasks": ["narma10"]}
    return TaskPlan.of(validated(Config, values | yaml.safe_load(text)))


def rows_of(contender, data):
    if contender.kind:
        winner = tune_reservoir(contender.candidates, data.for_tuning(), seed=0, trial=0)
    else:
        winner = tune_baseline(contender.name, 20, 5, data.for_tuning())
    return result_rows(winner, data, {})


def test_the_shipped_config_plans_the_baselines_and_the_controls():
    plan = plan_of((ROOT / "config.tasks.yaml").read_text("utf-8"))
    assert [contender.name for contender in plan.contenders.values()] == [
        "linear taps",
        "quadratic taps",
        "tuned",
        "designed",
        "designed (best random mask)",
        "designed (one random mask)",
    ]
    assert (list(plan.reservoirs), plan.budget) == (["tuned", "designed"], 60)


@pytest.mark.parametrize("contender", plan_of(ENTRIES).contenders.values(), ids=lambda x: x.name)
def test_no_test_data_reaches_the_search(contender):
    inputs, targets = narma10(500)
    other_inputs, other_targets = inputs.copy(), targets.copy()
    other_inputs[400:], other_targets[400:] = 3 * inputs[:100], -targets[100:200]
    first = TaskData.split_by_shares(Task(), (inputs, targets))
    second = TaskData.split_by_shares(Task(), (other_inputs, other_targets))
    rows, other_rows = rows_of(contender, first), rows_of(contender, second)
    assert rows["search_attempts"] == other_rows["search_attempts"]
    assert rows["search"] == other_rows["search"]
    assert rows["errors"] != other_rows["errors"]

    # The same comparison does notice a change to the last validation step.
    targets = targets.copy()
    targets[399] += 1
    assert rows_of(contender, replace(first, targets=targets))["search"] != rows["search"]
    losses = [attempt["loss"] for attempt in rows["search_attempts"]]
    assert rows["search"][0]["validation_nmse"] == min(losses)


def test_every_search_and_baseline_gets_the_same_budget():
    plan, data = plan_of(ENTRIES), TaskData.split_by_shares(Task(), narma10(300))
    fits = {
        name: rows_of(plan.contenders[name], data)["search"][0]["evaluations"]
        for name in ("linear+taps", "quadratic+taps", "ring", "tuned")
    }
    assert plan.budget == 5
    assert fits == {"linear+taps": 5, "quadratic+taps": 5, "ring": 5, "tuned": 2 * 5}


@pytest.mark.parametrize(
    "text, message",
    [
        ("tasks: [narma]", "nearest is `narma10`"),
        ("tasks: [narma10, NARMA10]", "twice"),
        ("tasks: [{path: a.csv}]", "tasks.target"),
        ("tasks: [{path: a.csv, target: y, horizn: 2}]", "nearest is `horizon`"),
        ("tasks: [{path: a.csv, target: y, horizon: -1}]", "tasks.horizon"),
        ("tasks: [{path: a.csv, target: laser}]", "another name"),
        ("reservoirs: {a: {kind: bank}}", "no state for each step"),
        ("reservoirs: {a: {kind: esn, features: last}}", "takes no `features`"),
        ("reservoirs: {a: {kind: esn, beta: 0.5}}", "takes no `beta`"),
        ("reservoirs: {a: {kind: esn, leak: {low: 0.5, high: 2}}}", "leak"),
        ("reservoirs: {a: {kind: esn, alphas: {low: 0.5, high: 2}}}", "radius"),
    ],
)
def test_a_mistake_in_the_config_is_found_before_any_job_runs(text, message):
    with pytest.raises(InputError, match=message):
        plan_of(text)


def load(tmp_path, text, **entry):
    path = tmp_path / "series.csv"
    path.write_text(text)
    series = Series(path=str(path), **entry)
    return load_series(series.model_dump(), None, "", fingerprint(checksums([str(path)], {})))


def table(separator=",", decimal="."):
    days = np.datetime64("2024-01-01") + np.arange(200)
    rows = [(day, f"{n % 7}{decimal}5", f"{n * n % 11}{decimal}25") for n, day in enumerate(days)]
    return "\n".join(separator.join(map(str, row)) for row in [("date", "Heat", "load"), *rows])


@pytest.mark.parametrize("text", [table(), "Meter 7\n\n" + table(";", ",") + "\n\n"])
def test_a_series_pairs_each_row_with_a_later_target(tmp_path, text):
    data, facts = load(tmp_path, text, target="heat", horizon=3)
    assert (facts["target"], facts["inputs"]) == ("Heat", ["Heat", "load"])
    assert data.targets[:, 0].tolist() == [n % 7 + 0.5 for n in range(3, 200)]
    assert data.inputs[:, 0].tolist() == pytest.approx([n % 7 / 6 for n in range(197)])


def test_without_a_horizon_the_target_is_no_input(tmp_path):
    assert load(tmp_path, table(), target="load", horizon=0)[1]["inputs"] == ["Heat"]


@pytest.mark.parametrize(
    "text, entry, message",
    [
        (table(), {"target": "price"}, "There are Heat, load"),
        (table(), {"target": "load", "horizon": 0, "inputs": "load"}, "cannot be one"),
        (table(), {"target": "load", "horizon": 500}, "too short"),
        (
            table().replace("03,2.5", "03,", 1),
            {"target": "load"},
            "'Heat' has no value at time step 3",
        ),
    ],
    ids=["name", "leak", "short", "gap"],
)
def test_a_series_that_cannot_be_used_says_why(tmp_path, text, entry, message):
    with pytest.raises(InputError, match=f"series.csv: .*{message}"):
        load(tmp_path, text, **entry)
