"""The entries under ``tasks``, the files that they name, and the tuning of their contenders."""

import numpy as np
import pandas as pd
import pytest
import yaml

from rescore import InputError, Reservoir, capacity, tasks
from rescore.sequences.generators import narma10
from rescore.sequences.tasks import TaskData
from rescore.study.cell import Cell, Range, Tuning
from rescore.study.tasks.entries import Series, measured_tasks, tasks_of
from rescore.study.tasks.scoring import TABLES, score_baselines, score_reservoir
from rescore.study.tasks.series import read_task


@pytest.mark.parametrize(
    "text, message",
    [
        ("[narma]", "nearest is `narma"),
        ("[narma10, NARMA10]", "twice"),
        ("[{path: a.csv}]", "either the `target`"),
        ("[{target: y}]", "as `path`"),
        ("[{path: a.csv, target: y, horizn: 2}]", "nearest is `horizon`"),
        ("[{path: a.csv, target: y, horizon: -1}]", "tasks.horizon"),
        ("[{path: a.csv, task: lorenz}]", "one of narma2"),
        ("[{path: a.csv, task: narma2, horizon: 3}]", "no `horizon`"),
        ("[{path: a.csv, task: narma10, order: 5}]", "only the task parity"),
        ("[{path: a.csv, task: narma2, states: e1}]", "were played"),
        ("[{task: narma2, inputs: u, operating_points: {persistence: a.csv}}]", "is taken"),
    ],
)
def test_a_mistake_in_an_entry_is_found_before_any_job_runs(text, message):
    with pytest.raises(InputError, match=message):
        tasks_of(yaml.safe_load(text))


def test_each_horizon_is_a_task_and_a_recording_is_measured_once():
    entry = {"path": "a.csv", "inputs": "u", "states": "e*"}
    found = tasks_of(
        ["parity", entry | {"target": "u", "horizon": [1, 5]}, entry | {"task": "NARMA2"}]
    )
    assert list(found) == ["parity", "u_h1", "u_h5", "narma2"]
    assert (found["u_h5"].name, found["u_h5"].horizons) == ("u", [5])
    assert measured_tasks(found) == ["u_h1"]


def load(**entry):
    (series,) = tasks_of([entry]).values()
    series = Series(**series.model_dump())
    return read_task(series, [file.path for file in series.files])


@pytest.fixture
def load_text(tmp_path):
    def load_written(text, **entry):
        (path := tmp_path / "series.csv").write_text(text)
        return load(path=str(path), **entry)

    return load_written


def table(separator=",", decimal=".", lost=()):
    days = np.datetime64("2024-01-01") + np.arange(200)
    rows = [(day, f"{n % 7}{decimal}5", f"{n * n % 11}{decimal}25") for n, day in enumerate(days)]
    rows = [("date", "Heat", "load"), *(row for n, row in enumerate(rows) if n not in lost)]
    return "\n".join(separator.join(map(str, row)) for row in rows)


@pytest.mark.parametrize("text", [table(), "Meter 7\n\n" + table(";", ",") + "\n\n"])
def test_a_series_pairs_each_row_with_a_later_target(load_text, text):
    data, facts = load_text(text, target="heat", horizon=3)
    assert (facts["target"], facts["inputs"]) == ("Heat", ["Heat", "load"])
    assert data.targets[:, 0].tolist() == [n % 7 + 0.5 for n in range(3, 200)]
    assert data.inputs[:, 0].tolist() == pytest.approx([n % 7 / 6 for n in range(197)])


def test_lost_rows_keep_the_horizon_and_are_not_scored(load_text):
    data, _ = load_text(table(lost={50, 180, 181}), target="heat", horizon=3)
    expected = [np.nan if n in {50, 180, 181} else n % 7 + 0.5 for n in range(3, 200)]
    assert np.array_equal(data.targets[:, 0], expected, equal_nan=True)
    errors = score_baselines("heat", data, most_features=3, trials=[0])["errors"]
    assert np.isfinite([row["error"] for row in errors]).all()


def test_without_a_horizon_the_target_is_no_input(load_text):
    assert load_text(table(), target="load", horizon=0)[1]["inputs"] == ["Heat"]


@pytest.mark.parametrize(
    "entry, message",
    [
        ({"target": "price"}, "Heat, load"),
        ({"target": "load", "horizon": 0, "inputs": "load"}, "cannot be one"),
        ({"target": "load", "horizon": 500}, "too short"),
    ],
)
def test_a_series_that_cannot_be_used_says_why(load_text, entry, message):
    with pytest.raises(InputError, match=f"series.csv: .*{message}"):
        load_text(table(), **entry)


@pytest.fixture
def chip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drive = np.random.default_rng(0).uniform(0, 1, 400)
    table = pd.DataFrame({"drive[V]": drive, "e1[V]": drive**2, "e2[V]": np.roll(drive, 1)})
    table.assign(heat=np.sin(drive)).to_csv("cold.csv", index=False)
    return table


def test_operating_points_are_scored_on_the_same_steps(chip):
    warm = chip * 3 + 1
    warm.loc[390, "e1[V]"] = np.nan
    warm.to_csv("warm.csv", index=False)
    points = {4.2: {"path": "cold.csv", "states": "*[V]"}, 300: "warm.csv"}
    data, facts = load(task="narma2", inputs="drive[V]", operating_points=points)
    assert facts["operating_points"] == {"4.2": 2, "300": 2}
    assert data.inputs.shape[1] == 1
    rows = score_baselines("chip", data, most_features=3, trials=[0, 1])
    assert [row["role"] for row in rows["errors"]] == ["baseline"] * 6 + ["recorded"] * 4
    assert rows["errors"][6]["error"] == pytest.approx(rows["errors"][8]["error"])
    assert [np.isnan(row["target"]).sum() for row in rows["predictions"]] == [1] * 5


def test_an_operating_point_that_was_played_something_else_is_refused(chip):
    chip.shift(1).to_csv("warm.csv", index=False, na_rep="nan")
    with pytest.raises(InputError, match=r"warm.csv: .* is not the task's input"):
        load(task="narma2", path="cold.csv", inputs="drive[V]", operating_points={"w": "warm.csv"})


def cells(*sizes, **ranges):
    bounds = {
        name: Range(low=a, high=b, log=True, integer=False) for name, (a, b) in ranges.items()
    }
    tuning = Tuning(ranges=bounds, budget=4, mask=None) if ranges else None
    settings = {"reservoir": "esn", "activation": "tanh", "random_state": 0, "alpha": 0.5}
    return [
        Cell("", {"reservoir": "esn", "nodes": n}, settings | {"nodes": n}, tuning) for n in sizes
    ]


def searches(targets):
    data = TaskData(narma10(500)[0], targets, 50, 300, 400)
    baselines = score_baselines("t", data, most_features=5, trials=[0])
    simulated = score_reservoir("t", data, cells(4, 8, alpha=(0.1, 0.9)), 0, [])
    return {table: baselines[table] + simulated[table] for table in TABLES}


def test_no_test_data_reaches_the_search():
    targets = narma10(500)[1]
    rows, other_rows = searches(targets), searches(np.r_[targets[:400], -targets[100:200]])
    assert rows["search_attempts"] == other_rows["search_attempts"]
    assert rows["search"] == other_rows["search"]
    assert rows["errors"] != other_rows["errors"]
    losses = [row["loss"] for row in rows["search_attempts"] if row["reservoir"] == "esn"]
    assert (rows["search"][-1]["validation_nmse"], len(losses)) == (min(losses), 8)

    # The same comparison does notice a change to the last validation step.
    targets[399] += 1
    assert searches(targets)["search"] != rows["search"]


def test_noise_and_sizes_each_get_a_curve_that_leaves_the_main_error_alone(chip):
    data, _ = load(task="narma2", path="cold.csv", inputs="drive[V]", states="e*")
    tables = score_reservoir("t", data, cells(2, 20), 0, noise_levels=[3, 0.1])
    (error,) = (row["error"] for row in tables["errors"])
    by_noise = {row["measurement_noise"]: row["error"] for row in tables["noise"]}
    by_size = {row["nodes"]: row["error"] for row in tables["sizes"]}
    assert error == by_noise[0] < by_noise[0.1] < by_noise[3]
    assert error == by_size[20] < by_size[2]


class Blind(Reservoir):
    """It holds its last inputs, but its one probe shows none of them."""

    nodes, state_size = 1, 4

    def step(self, state, inputs):
        return np.hstack([inputs, state[:, :2], np.sin(state[:, 3:] + 2) * 3])

    def observe(self, state):
        return state[:, 3:]


def test_tasks_and_capacities_see_only_what_a_reservoir_lets_them_observe():
    played = np.random.default_rng(0).uniform(size=600)
    table = tasks.compare("narma2", {"blind": Blind()}, baseline_features=1, inputs=played)
    assert table.error.iloc[-1] > 0.95
    assert not capacity(Blind(), degree=1, length=1000).capacity.any()
