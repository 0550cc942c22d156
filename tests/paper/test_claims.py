from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from simulated import FACTS, RIDGE, SUBSPACE, grid, simulate, with_separation

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW
from rescore.analysis.tables import frame
from rescore.paper.claims.accuracy import against_raw, against_ridge, published_raw_accuracy
from rescore.paper.claims.separation import norms_separate_better, ridge_against_separation
from rescore.paper.claims.timing import timing_claims
from rescore.report.results import judge

ALWAYS = "beats_ridge.plain"
AGAINST = "ridge_against_separation"


def verdicts(tables):
    return {row["key"]: row["verdict"] for row in judge(tables, FACTS)["claims"]}


def as_the_paper_says(reservoir, classifier, alpha, **_):
    if reservoir == RAW:
        return 0.85
    return 0.95 if classifier == "subspace" else 0.9 - alpha / 2


def the_opposite(reservoir, classifier, alpha, **_):
    if reservoir == RAW:
        return 0.85
    return 0.9 - alpha / 2 if classifier == "subspace" else 0.8 + alpha / 9


def separation(lead):
    return lambda classifier, alpha, **_: 1 + alpha + lead * (classifier == "subspace")


@pytest.mark.parametrize("trials", [1, 4])
@pytest.mark.parametrize(
    "truth, lead, verdict",
    [(as_the_paper_says, 0.3, "supported"), (the_opposite, -0.3, "contradicted")],
)
def test_real_effects_are_found(truth, lead, verdict, trials):
    # One trial learns the luck of a draw from neighbouring cells, so it needs a finer grid.
    cells = grid(alphas=np.linspace(0.2, 0.8, 9)) if trials == 1 else grid()
    tables = with_separation(simulate(truth, cells, trials=trials, pool=4000), separation(lead))
    claims = judge(tables, FACTS)["claims"]
    assert [row["verdict"] for row in claims] == [verdict] * 8
    for row in claims:
        assert row["low"] <= row["effect"] <= row["high"]
        assert row["low"] > 0 if verdict == "supported" else row["high"] < 0


@pytest.mark.slow
@pytest.mark.parametrize("trials, runs", [(1, 50), (3, 25)])
def test_without_an_effect_few_verdicts_claim_one(trials, runs):
    rows = []
    for seed in range(runs):
        tables = simulate(
            lambda **_: 0.8, grid(nodes=[10], alphas=[0.2, 0.4, 0.6, 0.8]), trials=trials, seed=seed
        )
        tables, evidence = with_separation(tables, separation(0), seed), Evidence(tables)
        rows += [*against_ridge(evidence, 2), next(against_raw(evidence, 2))]
        rows += ridge_against_separation(evidence, tables["separation"])
        rows += norms_separate_better(tables["separation"], tables["separation_replicates"])
    claims = (
        pd.DataFrame(rows).groupby("key").verdict.agg(lambda own: (own != "inconclusive").sum())
    )
    # One claim's count may reach what a true 5% gives in one test of a hundred.
    assert len(claims) == 5 and claims.sum() <= 0.05 * len(rows) and claims.max() <= 2 + runs / 10


def test_one_cell_contradicts_always_and_one_reservoir_makes_a_mixed_verdict():
    def truth(reservoir, classifier, nodes, alpha, **_):
        if classifier == "subspace":
            return 0.7 if (reservoir, nodes, alpha) == ("tdr", 100, 0.8) else 0.95
        return 0.9 - alpha / 4 if reservoir == "esn" else 0.6 + alpha / 4

    found = verdicts(
        with_separation(simulate(truth, grid(["esn", "tdr"]), trials=4, pool=4000), separation(0))
    )
    assert (found[ALWAYS], found[AGAINST]) == ("contradicted", "mixed")


def test_size_does_not_confound_ridge_against_separation():
    tables = simulate(lambda nodes, alpha, **_: 0.6 + nodes / 300 - alpha / 6, pool=4000)
    tables = with_separation(tables, lambda nodes, alpha, **_: nodes + alpha)
    assert verdicts(tables)[AGAINST] == "supported"


def test_a_lead_at_the_headline_rank_can_be_lost_when_each_chooses_its_own():
    def truth(reservoir, rank, **_):
        return {2: 0.7, 9: 0.95}[rank] if reservoir == RAW else {2: 0.85, 9: 0.8}[rank]

    found = verdicts(simulate(truth, readouts=[SUBSPACE, SUBSPACE | {"rank": 9}], pool=2000))
    assert found == {
        "beats_raw.plain.fixed_rank": "supported",
        "beats_raw.plain.fixed_rank.esn": "supported",
        "beats_raw.plain.chosen_rank": "contradicted",
        "beats_raw.plain.chosen_rank.esn": "contradicted",
    }


def test_one_draw_of_a_reservoir_gets_no_firm_verdict():
    tables = simulate(as_the_paper_says, grid(nodes=[4], alphas=[0.8]), pool=4000)
    found = verdicts(with_separation(tables, separation(0.3)))
    assert set(found.values()) == {"inconclusive"}
    assert not [claim for claim in found if "sensitive" in claim or claim == AGAINST]


def test_the_claims_are_judged_on_the_papers_reservoirs_and_readouts_alone():
    def truth(reservoir, **cell):
        return (the_opposite if reservoir == "chip" else as_the_paper_says)(reservoir, **cell)

    facts = replace(FACTS, kinds=FACTS.kinds | {"chip": "recorded"}, own_reservoirs=["chip"])
    both, alone = (
        with_separation(simulate(truth, grid(names), trials=4, pool=2000), separation(0.3))
        for names in (["esn", "chip"], ["chip"])
    )
    assert {row["verdict"] for row in judge(both, facts)["claims"]} == {"supported"}
    without_subspace = simulate(truth, readouts=[RIDGE], cells=grid(nodes=[4]))
    for judged in (judge(alone, facts), judge(without_subspace, replace(FACTS, is_paper_set=True))):
        assert judged["claims"] == judged["timing_claims"] == []


def test_standings_take_the_choice_of_validation_and_not_of_the_test_set():
    tables = simulate(lambda alpha, **_: alpha, readouts=[SUBSPACE], trials=4)
    tables["validation"]["validation"] = 1 - tables["validation"].alpha.fillna(0)
    raw, esn = judge(tables, FACTS)["standings"]
    assert esn["chosen"] == "N = 10, α = 0.2; subspace, plain norm, R = 2"
    assert esn["low"] < 20 < esn["high"] and esn["lead_high"] < 0
    assert esn["lead"] == pytest.approx(esn["accuracy"] - raw["accuracy"], abs=1e-5)


@pytest.mark.parametrize(
    "mean, verdict", [(0.9526, "calibrated"), (0.951, "inconclusive"), (0.94, "contradicted")]
)
def test_the_published_raw_accuracy(mean, verdict):
    raw = pd.DataFrame({"rank": 15, "norm": "plain", "accuracy": mean + np.array([-1, 0, 1]) / 1e3})
    assert published_raw_accuracy(raw, 15)["verdict"] == verdict


@pytest.mark.parametrize("is_paper_set", [False, True])
def test_the_published_raw_accuracy_is_judged_on_the_papers_images_only(is_paper_set):
    tables = simulate(lambda **_: 0.8, readouts=[SUBSPACE])
    tables["raw_baseline"] = pd.DataFrame([{"rank": 2, "norm": "plain", "accuracy": 0.95}])
    claims = judge(tables, replace(FACTS, is_paper_set=is_paper_set))["claims"]
    assert ("raw_accuracy" in [row["key"] for row in claims]) == is_paper_set


def times(seconds):
    cells = grid(["esn", "tdr"], nodes=[10, 30, 100])
    rows = [
        {"trial": 0, "ridge_lambda": None, "norm": None} | c | r
        for c in cells
        for r in (RIDGE, SUBSPACE)
    ]
    return frame(row | {"seconds": seconds(**row)} for row in rows)


@pytest.mark.parametrize(
    "power, quadratic, linear", [(2, "supported", "contradicted"), (1, "contradicted", "supported")]
)
def test_timing_claims(power, quadratic, linear):
    def seconds(reservoir, classifier, nodes, **_):
        return nodes**power / (1 + (classifier == "subspace")) * (1 + (reservoir == "tdr"))

    found = [row["verdict"] for row in timing_claims(times(seconds))]
    assert found == ["supported", "contradicted", quadratic, linear, "supported"]


def test_a_machine_that_drifts_does_not_change_a_timing_verdict():
    rng, found = np.random.default_rng(0), set()
    for drift in np.linspace(0.85, 1.15, 12):

        def seconds(classifier, nodes, drift=drift, **_):
            return nodes / 100 * rng.lognormal(0, 0.1) * drift ** (classifier == "ridge")

        found.add(tuple(row["verdict"] for row in timing_claims(times(seconds))))
    assert found == {("inconclusive", "inconclusive", "contradicted", "supported", "inconclusive")}
