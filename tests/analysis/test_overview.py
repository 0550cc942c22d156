import itertools
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from rescore.analysis.overview import overview, paired, signed_rank_test
from rescore.analysis.tables import frame
from rescore.report.summary import write_up
from rescore.statistics.intervals import UNKNOWN


def lead(effect, draws=()):
    """A stored lead with a standard error of a half."""
    interval = {"effect": effect, "low": effect - 1, "high": effect + 1}
    return interval | {"noises": [(0.25, 100)], "draws": draws}


def judged(draws=(), **scores):
    standings = [
        {"reservoir": name, "accuracy": own, "low": own - 1, "high": own + 1, "chosen": "N = 5"}
        for name, own in scores.items()
    ]
    leads = [
        {"first": a, "second": b} | lead(scores[a] - scores[b], draws)
        for a, b in itertools.permutations(scores, 2)
    ]
    sources = dict.fromkeys(scores, "not measured" if draws else "trials")
    tables = {"standings": standings, "leads": leads, "scope": [{"draw_sources": sources}]}
    return tables


def of(*sets):
    stacked = defaultdict(list)
    for index, scores in enumerate(sets):
        for name, rows in judged(**scores).items():
            stacked[name] += [{"dataset": f"set {index}"} | row for row in rows]
    return overview({name: frame(rows) for name, rows in stacked.items() if rows})


def page(found):
    return write_up({name: frame(rows) for name, rows in found.items() if rows}, None).summary


def test_ranks_share_ties_and_leave_out_what_missed_a_set():
    found = of({"a": 90, "b": 80, "c": 99}, {"a": 70, "b": 70})
    assert [(row["reservoir"], row["mean_rank"]) for row in found["mean_ranks"]] == [
        ("a", 1.25),
        ("b", 1.75),
        ("c", None),
    ]
    pair, lone, _ = found["pairs"]
    assert [pair[key] for key in ("effect", "wins", "ties", "clear_wins")] == [5, 1, 1, 1]
    assert (lone["datasets"], lone["low"], lone["verdict"]) == (1, None, "undecided")


@pytest.mark.parametrize("names, fewest", [("ab", 6), ("abc", 7)])
def test_more_pairs_take_more_sets_to_settle(names, fewest):
    for count, verdict in [(fewest - 1, "undecided"), (fewest, "better")]:
        sets = [{x: 90 - (20 + n) * i for i, x in enumerate(names)} for n in range(count)]
        found = of(*sets)
        assert {row["verdict"] for row in found["pairs"]} == {verdict}
        assert found["pairs"][0]["p_holm"] == pytest.approx(len(found["pairs"]) * 2 / 2**count)
        assert (f"that takes at least {fewest}" in page(found)) == (count < fewest)


@pytest.mark.parametrize("seed", range(10))
def test_the_signed_rank_test_counts_every_assignment_of_signs(seed):
    differences = np.random.default_rng(seed).integers(-2, 5, 9)
    kept = differences[differences != 0]
    ranks = rankdata(np.abs(kept))
    sums = np.array(list(itertools.product([-1, 1], repeat=len(kept)))) @ ranks
    expected = np.mean(np.abs(sums) >= abs(np.sign(kept) @ ranks))
    assert signed_rank_test(differences) == pytest.approx(expected)
    assert signed_rank_test(np.zeros(3)) == 1


def test_equal_reservoirs_are_rarely_told_apart():
    leads = np.random.default_rng(0).normal(0, 3, (800, 8))
    tables = [pd.DataFrame(map(lead, effects)) for effects in leads]
    assert np.mean([paired("a", "b", own)["verdict"] != "undecided" for own in tables]) <= 0.05


def test_sets_with_no_reservoir_in_common():
    assert "none are compared" in page(of({"a": 90}, {"b": 80}))


def test_many_sets_give_no_verdict_on_reservoirs_that_were_drawn_once():
    found = of(*({"draws": [UNKNOWN], "a": 90 + index, "b": 70} for index in range(8)))
    (pair,) = found["pairs"]
    assert (pair["wins"], pair["low"], pair["verdict"]) == (8, None, "undecided")
    assert '"trials: 5"' in page(found)


def test_the_overview_compares_the_best_reservoir_with_the_raw_input():
    found = of({"a": 90, "raw input": 95}, {"a": 70, "raw input": 60}, {"a": 50, "raw input": 51})
    assert "on 1 of these data sets and less accurate on 2" in page(found)
    assert "The mean difference is +1.33" in page(found)
