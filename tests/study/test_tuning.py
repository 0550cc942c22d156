import threading

import numpy as np
import pandas as pd
import pytest
import yaml

from rescore import InputError
from rescore.study.plan.cells import cells_of
from rescore.study.plan.entries import budgets_of
from rescore.study.search.masks import designed_masks, random_masks, write_mask
from rescore.study.search.tuning import tune
from rescore.support import threads

RANGES = "alphas: {low: 1e-2, high: 2, log: true}, nodes: {low: 2, high: 9}"


def cells(entry, seed=0):
    entry = yaml.safe_load(entry)
    shared = {"random_state": seed}
    return list(cells_of("x", entry, "reservoirs.x", shared, budgets_of({"x": entry})))


def tuned(entry, loss, seed=0):
    first, *_ = cells(f"{{kind: tdr, beta: 0.5, {entry}}}", seed)
    return tune(first, lambda settings: loss(vars(settings)), trial=0, channels=2)


def one_by_one(loss):
    return lambda batch: [loss(candidate["mask"]) for candidate in batch]


def lowest(attempts):
    return min(attempt.loss for attempt in attempts)


@pytest.mark.parametrize("entry", [f"{RANGES}, search: 14", "nodes: 6, mask: designed, search: 20"])
def test_candidates_run_side_by_side_and_the_threads_change_nothing(entry, monkeypatch):
    def found(count):
        def loss(values):
            used.add(threading.get_ident())
            return values["alpha"] + (
                0 if isinstance(values["mask"], str) else values["mask"].sum()
            )

        used = set()
        monkeypatch.setattr(threads, "thread_count", lambda: count)
        return tuned(entry, loss).attempts, used - {threading.get_ident()}

    (alone, no_workers), (together, workers) = found(1), found(3)
    assert alone == together and workers and not no_workers


def test_a_search_is_seeded_keeps_to_its_ranges_and_returns_the_best():
    def loss(values):
        assert values["beta"] == 0.5 and type(values["nodes"]) is int
        return abs(np.log(values["alpha"] / 0.1))

    first, again, other = (tuned(f"{RANGES}, search: 15", loss, x) for x in (0, 0, 1))
    assert first == again != other
    tried = pd.DataFrame(first.attempts)
    assert len(tried) == 15 and tried.alpha.between(0.01, 2).all()
    assert tried.nodes.between(2, 9).all()
    assert first.loss == tried.loss.min() == loss(first.settings) < 0.5


def test_a_failed_candidate_cannot_win_and_the_cause_is_told_if_all_fail():
    def loss(values):
        if values["alpha"] > 0.3:
            raise InputError("It diverges.")
        return np.nan if values["alpha"] > 0.1 else -values["alpha"]

    assert tuned(f"{RANGES}, search: 14", loss).chosen["alpha"] <= 0.1
    with pytest.raises(InputError, match=r"All 2 candidates .* It diverges"):
        tuned("alphas: {low: 1, high: 2}, search: 2", loss)


@pytest.mark.parametrize("is_binary", [False, True])
def test_design_beats_as_many_random_masks_where_there_is_a_best_mask(is_binary):
    wanted = np.random.default_rng(0).choice([-1, 1], (12, 2))
    arguments = wanted.shape, is_binary, one_by_one(lambda x: np.abs(x - wanted).sum()), 301, [0]
    designed, drawn = designed_masks(*arguments), random_masks(*arguments)
    assert len(designed) == len(drawn) == 301
    assert lowest(designed) < lowest(drawn) / 2
    entries = np.abs([attempt.values["mask"] for attempt in designed + drawn])
    assert entries.max() <= 1 and (entries == 1).all() == is_binary


def test_a_mask_is_designed_at_the_chosen_size_and_written_exactly(tmp_path):
    entry = f"{RANGES}, mask: designed, search: 3, mask_search: 4"
    found = tuned(entry, lambda values: values["alpha"])
    assert [row["step"] for row in found.attempts] == ["settings"] * 3 + ["mask"] * 4
    assert found.settings["mask"].shape == (found.chosen["nodes"] - 1, 2)
    write_mask(path := tmp_path / "mask.csv", found.settings["mask"])
    assert path.read_text().startswith("channel_1,channel_2\n")
    assert (np.loadtxt(path, delimiter=",", skiprows=1) == found.settings["mask"]).all()


def test_a_mask_of_one_entry_can_be_designed():
    attempts = designed_masks((1, 1), True, one_by_one(np.sum), 9, [0])
    assert lowest(attempts) == -1


def test_a_designed_mask_brings_two_random_controls():
    designed, best, one = cells("{kind: tdr, mask: designed_binary, search: 7}")
    assert (best.name, one.name) == ("x (best random mask)", "x (one random mask)")
    assert designed.tuning["mask"]["budget"] == best.tuning["mask"]["budget"] == 7
    assert one.tuning is None and one.settings["mask"] == "binary"
    assert len({designed.folder, best.folder, one.folder}) == 3


def test_every_contender_gets_the_largest_budget():
    entries = {
        name: {"kind": "esn", "leak": {"low": 0.1, "high": 1}, "search": budget}
        for name, budget in {"few": 5, "many": "9", "silent": None}.items()
    }
    budgets = budgets_of(entries)
    [notice] = budgets.notices
    assert budgets.settings == 9
    assert notice.startswith("`reservoirs.few` tries 9 settings instead of 5")


def test_a_users_setting_is_a_whole_number_only_if_the_range_says_so():
    ranges = "phase: {low: 0, high: 1}, taps: {low: 1, high: 4, integer: true}"
    [own] = cells(f"{{kind: 'a:B', {ranges}, table: {{a: 1}}}}")
    assert [bounds["integer"] for bounds in own.tuning["ranges"].values()] == [False, True]
    assert own.columns["table"] == '{"a": 1}'


@pytest.mark.parametrize(
    "entry, message",
    [
        ("leak: {low: 1, high: 0.5}", "`reservoirs.x.leak`: `low` must be less"),
        ("alphas: {low: 0, high: 1, log: true}", "`reservoirs.x.alphas`.*log scale"),
        ("leak: {low: 0.1}", "`reservoirs.x.leak.high`"),
        ("leak: {low: 0.1, hihg: 1}", "the nearest is `high`"),
        ("leak: [{low: 0.1, high: 1}]", "remove the brackets"),
        ("nodes: {low: 1.5, high: 9}", "whole number"),
        ("leak: {low: 0.1, high: 1}, search: 0", "`reservoirs.x.search`"),
        ("leak: [0.1, 1], search: 5", "no range to search"),
        ("mask_search: 5", "without `mask: designed`"),
    ],
)
def test_a_bad_range_or_budget_names_its_key(entry, message):
    with pytest.raises(InputError, match=message):
        cells(f"{{kind: esn, {entry}}}")
