"""Made-up result tables of a study whose true accuracies are known. No reservoir is run."""

from collections import defaultdict

import numpy as np
from scipy.special import ndtri

from rescore.analysis.facts import RAW, Facts
from rescore.analysis.tables import frame
from rescore.report.results import judge
from rescore.study.classification.outcomes import Outcomes

FACTS = Facts("made up", "A few signals.", rank=2, kinds={"esn": "esn", "tdr": "tdr"})
RIDGE = {"classifier": "ridge", "features": "states", "ridge_lambda": 1e-4}
SUBSPACE = {"classifier": "subspace", "features": "norms", "norm": "plain", "rank": 2}


def grid(names=("esn",), nodes=(10, 100), alphas=(0.2, 0.5, 0.8)):
    """Return a cell for each combination of a reservoir, an N and an alpha."""
    return [{"reservoir": r, "nodes": n, "alpha": a} for r in names for n in nodes for a in alphas]


def simulate(
    truth,
    cells=None,
    readouts=(RIDGE, SUBSPACE),
    trials=1,
    seed=0,
    names=("a", "b"),
    pool=600,
    raw_readouts=None,
):
    """Return a study's tables. ``truth`` is called with a row's columns and gives its accuracy.

    Each signal is hard or easy for all readouts and in all trials, and more so for the readouts of
    one classifier. That makes the cells and the trials depend on each other, as real ones do.
    The raw input gets the paper's Algorithm 2 only, unless ``raw_readouts`` are given.
    """
    rng, tables = np.random.default_rng(seed), defaultdict(list)
    classes, ease = np.arange(pool) % len(names), defaultdict(lambda: rng.normal(size=pool))

    def scores(share, classifier, is_raw, test):
        shared = ease["all"] + ease[classifier] + ease[is_raw]
        hits = (shared[test] + rng.normal(size=len(test))) / 2 < ndtri(share)
        wrong = (classes[test] + rng.integers(1, len(names), len(test))) % len(names)
        return np.eye(len(names))[np.where(hits, classes[test], wrong)]

    def rows_of(cell, own_readouts, test):
        train, is_raw = np.delete(np.arange(pool), test), cell["reservoir"] == RAW
        outcomes = Outcomes(cell, classes[test], list(names), test, train)
        for readout in own_readouts:
            share = truth(**({"alpha": 0.5, "nodes": 10} | cell | readout))
            own = scores(share, readout["classifier"], is_raw, test)
            validation = rng.binomial(pool // 2, share) / (pool // 2)
            outcomes.add(own, rng.uniform(0.1, 0.12), validation, **readout)
        return outcomes.evidence if is_raw else outcomes.tables

    plan = [(cell, readouts) for cell in cells or grid()]
    plan.append(({"reservoir": RAW}, raw_readouts or _algorithm_2(readouts)))
    for trial in range(trials):
        test = np.sort(rng.permutation(pool)[: pool // 2])
        for cell, own_readouts in plan:
            for name, rows in rows_of(cell | {"trial": trial}, own_readouts, test).items():
                tables[name] += rows
    return _frames(tables)


def judged(tables, facts=FACTS):
    """Return a study's tables together with those that are computed from them."""
    return tables | _frames(judge(tables, facts))


def _algorithm_2(readouts):
    return [own | {"features": "states"} for own in readouts if own.get("norm") and "rank" in own]


def _frames(tables):
    return {name: frame(rows) for name, rows in tables.items() if rows}


def with_separation(tables, truth, seed=0):
    """Add separation ratios. All cells share one error, which shows in the jackknife replicates."""
    rng, rows, replicates = np.random.default_rng(seed), [], []
    blocks = defaultdict(lambda: rng.normal(0, 0.05, 10))
    for row in tables["accuracy"].drop_duplicates(["cell", "trial"]).itertuples():
        for classifier in ("ridge", "subspace"):
            cell = {"reservoir": row.reservoir, **row.settings, "trial": row.trial}
            cell["classifier"] = classifier
            each = truth(**cell) + blocks[classifier] + rng.normal(0, 0.01)
            rows.append(cell | {"separation": each.mean()})
            replicates.append(cell | {"replicates": (each.sum() - each) / 9})
    return tables | {"separation": frame(rows), "separation_replicates": frame(replicates)}
