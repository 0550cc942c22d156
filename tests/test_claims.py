import itertools

import pandas as pd
import pytest

from rescore.analysis.claims import result_claims
from rescore.analysis.timing_claims import timing_claims

CELLS = [
    {"reservoir": reservoir, "nodes": nodes, "alpha": alpha, "trial": 0}
    for reservoir, nodes, alpha in itertools.product(["esn", "tdr"], [10, 100], [0.2, 0.8])
]
RIDGE = {"classifier": "ridge", "ridge_lambda": 1e-4, "rank": None, "norm": None}
SUBSPACE = {"classifier": "subspace", "ridge_lambda": None, "rank": 15, "norm": "plain"}


def table(column, ridge, subspace):
    methods = [(RIDGE, ridge), (SUBSPACE, subspace)]
    return pd.DataFrame(c | method | {column: f(**c)} for c in CELLS for method, f in methods)


def verdicts(ridge, subspace, raw=0.9527, is_paper_set=True):
    tables = {
        "accuracy": table("accuracy", ridge, subspace),
        "separation": table("separation", lambda alpha, **_: alpha, lambda **_: 0.9),
        "raw_baseline": pd.DataFrame([{"trial": 0, "rank": 15, "norm": "plain", "accuracy": raw}]),
    }
    return {row["claim"]: row["verdict"] for row in result_claims(tables, 15, is_paper_set)}


def test_results_as_the_paper_describes_them_are_supported():
    found = verdicts(lambda alpha, **_: 0.9 - alpha / 10, lambda **_: 0.96)
    assert found.pop("Raw pixels score 95.27%") == "calibrated"
    assert list(found.values()) == ["supported"] * 5


def test_the_opposite_results_are_contradicted():
    found = verdicts(lambda alpha, **_: 0.9 + alpha / 99, lambda alpha, **_: alpha, raw=0.95)
    assert found.pop("Norms separate better than states") == "supported"
    assert list(found.values()) == ["contradicted"] * 5


def test_one_cell_contradicts_always_and_one_reservoir_makes_a_mixed_verdict():
    def ridge(reservoir, nodes, alpha, **_):
        return (
            0.99
            if (reservoir, nodes, alpha) == ("tdr", 100, 0.8)
            else 0.9 - alpha / 10 * (reservoir == "esn")
        )

    found = verdicts(ridge, lambda **_: 0.96, is_paper_set=False)
    assert found["Subspace always beats ridge (plain norm)"] == "contradicted"
    assert found["Ridge accuracy runs against separation"] == "mixed"
    assert not any("95.27" in claim for claim in found)


@pytest.mark.parametrize(
    "power, quadratic, linear", [(2, "supported", "contradicted"), (1, "contradicted", "supported")]
)
def test_timing_claims(power, quadratic, linear):
    times = table("seconds", lambda nodes, **_: nodes**power, lambda nodes, **_: nodes**power / 2)
    found = [row["verdict"] for row in timing_claims(times)]
    assert found == ["supported", "contradicted", quadratic, linear, "contradicted"]
