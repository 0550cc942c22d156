from pathlib import Path

import numpy as np
import pytest
import yaml
from snakemake.utils import update_config

from rescore import InputError
from rescore.data.pool import Pool
from rescore.data.signals import Signals
from rescore.model.config import validated
from rescore.model.drawing import draw_reservoir
from rescore.model.settings import Settings
from rescore.study.classification.trial import Trial
from rescore.study.config.checks import check_settings
from rescore.study.config.keys import Config
from rescore.study.config.survey import Survey
from rescore.study.plan.datasets import plans_of
from rescore.study.plan.tasks import TaskPlan

DEFAULTS = Path(__file__).parents[2] / "config.yaml"
MINE = "dataset: mine\ndatasets: {mine: {path: mine.csv, %s}}"
ONLY = "{esn: null, tdr: null, activation: tanh, reservoirs: {x: %s}}"
SMALL = Survey([12] * 3, [8] * 3, steps=40, channels=1, length=40)


def configured(edits):
    config = yaml.safe_load(DEFAULTS.read_text())
    update_config(config, yaml.safe_load(edits) or {})
    return validated(Config, config)


def plan(edits=""):
    first, *_ = plans_of(configured(edits)).values()
    return first


def own_cells(edits):
    cells = plan(edits).cells
    return {folder: cell for folder, cell in cells.items() if cell.name != "raw input"}


def checked(edits):
    """The notices, as if the file held three classes of twelve signals."""
    found = plan(edits)
    return check_settings(SMALL, found.config) if found.entry.path else []


def test_the_default_is_the_papers_study():
    default = plan()
    assert len(default.cells) == 72 and default.config.ridge.lambdas == [1e-10, 1e-4]
    assert Survey.of_builtin("usps", default.split).training_sizes == [400] * 10
    assert not check_settings(Survey.of_builtin("usps", default.split), default.config)
    assert sum(Survey.of_builtin("usps_standard", {"seed": 0}).training_sizes) == 7291


def test_the_shipped_example_sweeps_three_reservoirs():
    cells = own_cells(DEFAULTS.with_name("config.reservoirs.yaml").read_text()).values()
    names = [cell.columns["reservoir"] for cell in cells]
    assert names == ["leaky"] * 4 + ["delay"] * 3 + ["ring"] * 2
    # The paper's bounds assume no leak, and say nothing of a user's reservoir.
    assert [cell.has_bounds for cell in cells] == [0, 0, 1, 1, 1, 1, 1, 0, 0]


def test_a_users_class_gets_its_own_settings_and_none_of_ours():
    entry = "{kind: 'mine:Ring', alphas: 2, taps: [[1, 2]], features: [last], gain: 1e-3}"
    [(folder, cell)] = own_cells(ONLY % entry).items()
    assert cell.settings["options"] == {"taps": [1, 2], "gain": 0.001}
    assert cell.settings["features"] == "last" and "activation" not in cell.settings
    assert folder.startswith("x-2.0-") and folder.replace("-", "").replace(".", "").isalnum()


def test_a_longer_sweep_keeps_its_cells():
    short, longer = (own_cells(ONLY % f"{{kind: esn, leak: {x}}}") for x in (1, [0.5, "1.0"]))
    assert short.items() <= longer.items() and len(longer) == 2


def test_the_raw_input_gets_each_readout_that_a_users_reservoir_gets():
    def raw(edits):
        cells = [cell for cell in plan(edits).cells.values() if cell.name == "raw input"]
        return {cell.settings["features"]: cell.readouts for cell in cells}

    assert raw("") == {}
    assert raw(ONLY % "{kind: esn}") == {"norms": ("subspace",), "states": ("ridge",)}
    assert raw(ONLY % "{kind: bank}") == {"pooled": ("ridge", "subspace")}


def test_a_grid_is_an_ordinary_entry():
    cells = plan("esn: {leak: '0.5'}\ntdr: null").cells
    entry = {"kind": "esn", "nodes": [10, 25, 50, 100], "alphas": 0.1, "leak": 0.5}
    own = own_cells(f"{{esn: null, tdr: null, reservoirs: {{x: {entry}}}}}")
    assert cells["esn-10-0.1-leak_0.5"].settings == own["x-10-0.1-leak_0.5"].settings
    assert not cells["esn-10-0.1-leak_0.5"].has_bounds


def test_only_a_study_of_the_papers_grids_judges_its_claims():
    assert "verdicts" in plan().figures
    assert "verdicts" not in plan(ONLY % "{kind: esn}").figures
    assert not plan(MINE % "recorded_states: true").grids


def test_a_data_set_and_a_task_draw_the_same_reservoir():
    config = configured(
        "{seed: 3, tasks: [narma10], reservoirs: {x: {kind: tdr, nodes: 9, features: pooled}}}"
    )
    [on_task] = TaskPlan.of(config).reservoirs["x"]
    on_digits = plans_of(config)["usps"].cells["x-9-features_pooled"]
    trial = Trial.draw(Pool.of(Signals(np.ones((8, 4, 1)), np.arange(8) % 2)), 2, {"seed": 3})
    drawn = trial.encoder(trial.settings(on_digits.settings)).reservoir
    assert (draw_reservoir(Settings(**on_task.settings, trial=2), 1).mask == drawn.mask).all()


def test_the_shipped_tasks_and_their_reservoirs():
    tasks = TaskPlan.of(configured(DEFAULTS.with_name("config.tasks.yaml").read_text()))
    assert tasks.design["controls"] == {
        "designed": ["designed (best random mask)", "designed (one random mask)"]
    }
    assert [tasks.data_trial(task, 3) for task in ("narma10", "laser")] == [3, 0]


@pytest.mark.parametrize(
    "entry, message",
    [
        ("x: {kind: esn, alphas: {low: 0.1, high: 2}}", "`reservoirs.x`.*radius"),
        ("x: {kind: tdr, leak: 0.5}", "the kind tdr takes no `leak`"),
        ("cold: {kind: esn}", "`reservoirs.cold`: the name"),
    ],
)
def test_the_tasks_check_an_entry_as_a_data_set_does(entry, message):
    task = "{path: a.csv, task: narma2, inputs: u, operating_points: {cold: b.csv}}"
    with pytest.raises(InputError, match=message):
        TaskPlan.of(configured(f"{{dataset: null, tasks: [{task}], reservoirs: {{{entry}}}}}"))


@pytest.mark.parametrize("kind", ["recorded", "bank"])
def test_the_tasks_never_run_a_kind_that_simulates_no_states(kind):
    edits = f"tasks: [narma10]\nreservoirs: {{x: {{kind: {kind}}}}}"
    beside_a_data_set = TaskPlan.of(configured(edits))
    assert not beside_a_data_set.reservoirs and "leave out" in beside_a_data_set.notices[0]
    with pytest.raises(InputError, match=r"`reservoirs.x`"):
        TaskPlan.of(configured(f"{edits}\ndataset: null"))


def test_a_shared_setting_reaches_only_the_cells_that_use_it():
    entry = ONLY % "{kind: 'mine:Ring'}"
    assert own_cells(entry) == own_cells(entry.replace("tanh", "sin"))


def test_a_searched_setting_has_no_column_and_bounds_hold_only_over_its_whole_range():
    [cell] = own_cells(ONLY % "{kind: esn, leak: {low: 0.5, high: 1}}").values()
    assert "leak" not in cell.columns and not cell.has_bounds
    [cell] = own_cells(ONLY % "{kind: esn, alphas: {low: 0.5, high: 1}}").values()
    assert cell.columns["alpha"] is None and cell.has_bounds


def test_the_example_of_the_page_on_search_is_a_valid_study():
    page = (DEFAULTS.parent / "docs/search.md").read_text("utf-8")
    example = plan(page.split("```yaml")[1].split("```")[0])
    assert len(example.tuned) == 3 and len(example.designed) == 1


def test_folded_traces_are_recorded_states():
    assert {cell.kind for cell in plan(MINE % "virtual_nodes: 5").cells.values()} == {"recorded"}


def test_null_may_come_as_text():
    assert plan("tdr: {beta: 'null'}").config == plan().config
    assert len(plan("{esn: 'null', tdr: {alphas: [2], beta: 0.5}}").cells) == 4


def test_splits_and_validation_folds_keep_groups_whole():
    groups = np.repeat(list("abcdefgh"), 6)
    pool = Pool.of(Signals(np.zeros((48, 4, 1)), np.array(["x", "y"] * 24), groups))
    trial = Trial.draw(pool, 0, {"seed": 0})
    trained, folds = groups[trial.train_rows], trial.folds(seed=0, folds=5, enough=500)
    assert not set(trained) & set(groups[trial.test_rows]) and len(folds) == 5
    assert not any(set(trained[fitted]) & set(trained[held]) for fitted, held in folds)
    assert len(trial.folds(seed=0, folds=5, enough=6)) == 1
    assert trial.design(trial.survey({}, {}), 0, 5, 500)["split"].startswith("by group")


def test_spelling_and_order_of_numbers_do_not_matter():
    assert plan("esn: {nodes: ['5', 3.0, 5]}").config == plan("esn: {nodes: [3, 5]}").config


@pytest.mark.parametrize(
    "edits, message",
    [
        ("subspace: {rank: [3]}", "`subspace.rank`: no such key; the nearest is `ranks`"),
        ("trails: 2", "`trails`"),
        ("esn: {alphas: []}", "`esn.alphas`"),
        ("tdr: {alphas: [1.5]}", "`tdr`.*beta"),
        ("ridge: {lambdas: [-1e-4]}", "`ridge.lambdas`"),
        ("ridge: {lambdas: [.nan]}", "`ridge.lambdas`"),
        ("ridge: {time_weights: [1, 2]}", "`ridge.time_weights`: has 2 weights, but Omega has 256"),
        ("subspace: {ranks: [256]}", "`subspace.ranks`: 256 is more than the 255"),
        ("omega_step: 32\nsubspace: {ranks: [2]}", "`subspace.headline_rank`"),
        (
            "datasets: {usps: {split: {train_per_class: 1100}}}",
            "`datasets.usps.split.train_per_class`",
        ),
        ("dataset: mnist", "`dataset`"),
        ("dataset: []", "`dataset`"),
        (
            "{dataset: [digits, overview], datasets: {overview: {path: a}}}",
            "'overview' is reserved",
        ),
        ("{dataset: comparison, datasets: {comparison: {path: a}}}", "'comparison' is reserved"),
        ("{esn: null, tdr: null}", "`reservoirs`"),
        ("reservoirs: {esn: {kind: esn}}", "`reservoirs.esn`: the name"),
        (ONLY % "{kind: lsm}", "`reservoirs.x.kind`"),
        (ONLY % "{kind: esn, leek: 0.5}", "`reservoirs.x.leek`"),
        (ONLY % "{kind: esn, leak: [0.5, 2]}", "`reservoirs.x`.*leak"),
        (ONLY % "{kind: esn, alphas: [2]}", "`reservoirs.x`.*radius"),
        (ONLY % "{kind: tdr, leak: 0.5}", "`reservoirs.x`: the kind tdr takes no `leak`"),
        (ONLY % "{kind: esn, leak: {low: 0, high: 1}}", "`reservoirs.x`.*leak"),
        (ONLY % "{kind: esn, alphas: {low: 0.1, high: 2}}", "`reservoirs.x`.*radius"),
        (ONLY % "{kind: esn, topology: {low: 0, high: 1}}", "only a number can have a range"),
        (ONLY % "{kind: esn, mask: designed_binary}", "`reservoirs.x`.* takes no `mask`"),
        (ONLY % "{kind: esn, mask: designed}", "`reservoirs.x`: the kind esn takes no `mask`"),
        (ONLY % "{kind: esn, readout: nearest}", "`reservoirs.x.readout`"),
        ("activation: relu", "`activation`: it must be one of"),
        ("esn: {nodes: [5000]}", "`esn.nodes`"),
        ("esn: {mask: mls}", "`esn.mask`: no such key"),
        ("dataset: null", "nothing to run"),
        ("measurement_noise: 0.1", "`measurement_noise`: it applies to `tasks` only"),
        ("measurement_noise: [-1]", "`measurement_noise`"),
        (ONLY % "{kind: 'a:B', accuracy: 1}", "`reservoirs.x.accuracy`"),
        ("datasets: {mine: {path: 'http://me:secret@127.0.0.1/a'}}", "^(?!.*secret).*sha256"),
        ("datasets: {mine: {path: 'http://127.0.0.1/a.csv'}}", "`datasets.mine.path`.*sha256"),
        (MINE % "subspace: {ranks: [9]}", "`datasets.mine.subspace.ranks`"),
        (MINE % "esn: {node: [9]}", "`datasets.mine.esn.node`"),
        (MINE % "image_shape: [5, 5]", "`datasets.mine.image_shape`"),
        (MINE % "test: mine.csv", "`datasets.mine`"),
    ],
)
def test_a_bad_config_names_its_key(edits, message):
    with pytest.raises(InputError, match=message):
        checked(edits)


def test_an_entry_overrides_the_grid_and_inherited_ranks_are_clipped():
    mine = plan(MINE % "esn: {nodes: [7]}")
    assert mine.config.esn.nodes == [7] and len(mine.config.esn.alphas) == 9
    assert SMALL.ranks(1, mine.config.subspace.ranks, 15) == ([1, 2, 5, 8], 8)
    assert checked(MINE % "tdr: null")[0].startswith("Ranks are clipped to 8")


@pytest.mark.parametrize(("largest", "is_noticed"), [(80, False), (81, True)])
def test_uneven_classes_get_advice_that_a_study_can_follow(largest, is_noticed):
    survey = Survey([12, 120], [8, largest], steps=40, channels=1, length=40)
    notices = " ".join(check_settings(survey, plan(MINE % "tdr: null").config))
    assert (f"8 to {largest} training signals: read `balanced_accuracy`" in notices) == is_noticed
