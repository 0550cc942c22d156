"""With one trial, the luck of a reservoir's draw is measured across cells or not at all."""

import numpy as np
import pytest
from simulated import SUBSPACE, grid, simulate

from rescore.analysis.evidence import Evidence
from rescore.statistics.intervals import roughness


def evidence_of(cells, trials=1, kinds=None):
    tables = simulate(lambda nodes, **_: 0.95 if nodes == 7 else 0.6, cells, [SUBSPACE], trials)
    return Evidence(tables, kinds)


def lead_over_raw(evidence):
    return evidence.lead(evidence.cells[evidence.cells.alpha == 0.5], evidence.raw)


@pytest.mark.parametrize(
    "alphas, trials, kind, source",
    [
        ([0.5], 1, "esn", "not measured"),
        ([0.2, 0.5], 1, "esn", "not measured"),
        ([0.2, 0.3, 0.5, 0.8], 1, "esn", "cells"),
        ([0.5], 5, "esn", "trials"),
        ([0.5], 1, "recorded", "not random"),
    ],
)
def test_a_large_lead_is_firm_only_if_the_draw_is_measured(alphas, trials, kind, source):
    evidence = evidence_of(grid(["mine"], [7], alphas), trials, {"mine": kind})
    lead = lead_over_raw(evidence)
    assert evidence.draw_source("mine") == source
    assert (lead.interval().low > 0) == lead.is_draw_measured == (source != "not measured")
    assert lead.given_the_draws().interval().low > 20


def test_cells_that_share_their_weights_are_one_draw():
    cells = [{"reservoir": "mine", "nodes": 7, "alpha": 0.5, "leak": x / 5} for x in range(1, 6)]
    assert not lead_over_raw(evidence_of(cells)).is_draw_measured


def test_a_lucky_draw_is_not_an_effect():
    rng, firm, firm_given_the_draws = np.random.default_rng(0), 0, 0
    cells = grid(["x", "y"], [10], [0.2, 0.3, 0.5, 0.7, 0.8])
    for seed in range(25):
        tables = simulate(
            lambda **_: rng.normal(0.7, 0.07), cells, [SUBSPACE], seed=seed, pool=3000
        )
        evidence = Evidence(tables)
        rows = evidence.cells[evidence.cells.alpha == 0.5]
        lead = evidence.lead(rows[:1], rows[1:])
        firm += lead.interval().low > 0 or lead.interval().high < 0
        firm_given_the_draws += abs(lead.effect) > 2 * lead.noises[0].variance ** 0.5
    assert firm <= 1 and firm_given_the_draws > 10


@pytest.mark.parametrize("count, slope", [(3, 0), (7, 0), (9, 5)])
def test_roughness_has_the_mean_and_the_freedom_that_it_states(count, slope):
    series = np.random.default_rng(0).normal(0, 2, (4000, count)) + slope * np.arange(count)
    variances, freedoms = np.transpose([roughness(values) for values in series])
    assert variances.mean() == pytest.approx(4, rel=0.06)
    assert 2 * variances.mean() ** 2 / variances.var() == pytest.approx(freedoms[0], rel=0.15)
