from pathlib import Path

import pandas as pd
import pytest
import yaml
from snakemake.utils import update_config
from waves import waves

from rescore import InputError
from rescore.study.plan import Plan

DEFAULTS = Path(__file__).parents[1] / "config.yaml"
MINE = "dataset: mine\ndatasets: {mine: {path: mine.csv, %s}}"


def plan(edits=""):
    config = yaml.safe_load(DEFAULTS.read_text())
    update_config(config, yaml.safe_load(edits) or {})
    return Plan.of(config)


@pytest.fixture(autouse=True)
def recordings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    signals, labels = waves()
    pd.DataFrame(signals[:, :, 0], index=labels).to_csv("mine.csv", header=False)


def test_the_default_is_the_papers_study():
    default = plan()
    assert len(default.cells) == 72 and default.training_sizes.tolist() == [400] * 10
    assert default.config.ridge.lambdas == [1e-10, 1e-4] and not default.notices
    assert plan("dataset: usps_standard").training_sizes.sum() == 7291


def test_spelling_and_order_of_numbers_do_not_matter():
    assert plan("esn: {nodes: ['5', 3.0, 5]}").config == plan("esn: {nodes: [3, 5]}").config


@pytest.mark.parametrize(
    "edits, message",
    [
        ("subspace: {rank: [3]}", "`subspace.rank`: no such key; the nearest is `ranks`"),
        ("trails: 2", "`trails`"),
        ("esn: {alphas: []}", "`esn.alphas`"),
        ("tdr: {alphas: [1.5]}", "`tdr.alphas`"),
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
        ("datasets: {mine: {path: 'http://127.0.0.1/a.csv'}}", "`datasets.mine.path`.*sha256"),
        (MINE % "subspace: {ranks: [9]}", "`datasets.mine.subspace.ranks`"),
        (MINE % "esn: {node: [9]}", "`datasets.mine.esn.node`"),
        (MINE % "image_shape: [5, 5]", "`datasets.mine.image_shape`"),
        (MINE % "test: mine.csv", "`datasets.mine`"),
    ],
)
def test_a_bad_config_names_its_key(edits, message):
    with pytest.raises(InputError, match=message):
        plan(edits)


def test_an_entry_overrides_the_grid_and_inherited_ranks_are_clipped():
    mine = plan(MINE % "esn: {nodes: [7]}")
    assert mine.config.esn.nodes == [7] and len(mine.config.esn.alphas) == 9
    assert (mine.config.subspace.ranks, mine.config.subspace.headline_rank) == ([1, 2, 5, 8], 8)
    assert mine.notices[0].startswith("Ranks are clipped to 8")
