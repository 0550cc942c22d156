"""How often the intervals of the paper's claims cover the truth, and how often they find an effect.

Each simulation makes up a study of 4 sizes and 9 input gains, with true accuracies shaped like
those on the USPS digits. Every cell of every trial gets its own luck of the draw, and every signal
is easy or hard for all cells alike. No reservoir is run.

    python benchmarks/claim_power.py --runs 100
"""

import argparse
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import trim_mean

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW
from rescore.analysis.tables import Tables, algorithms, frame
from rescore.paper.claims.accuracy import against_raw, against_ridge
from rescore.paper.claims.separation import norms_separate_better, ridge_against_separation

CELLS = pd.DataFrame(
    itertools.product([10, 25, 50, 100], np.arange(1, 10) / 10), columns=["nodes", "alpha"]
)
SIZE, ALPHA = np.repeat(np.linspace(-1, 1, 4), 9), CELLS.alpha.to_numpy()
POOL, TESTED, RAW_ACCURACY = 11_000, 7000, 94.5
READOUTS = {
    "ridge": {"classifier": "ridge", "features": "states", "ridge_lambda": 1e-4},
    "subspace": {"classifier": "subspace", "features": "norms", "norm": "plain", "rank": 15},
}
LUCK = {"ridge": 1.3, "subspace": 0.3, "norms": 1.0}  # the standard deviation of one draw


class World(NamedTuple):
    """Each cell's true accuracies, and the lead of its norms in separation, all in percent."""

    ridge: np.ndarray
    subspace: np.ndarray
    norms: np.ndarray


DIP = np.exp(-(ALPHA - 0.1) / 0.08)  # The smallest gains do badly.
LIKE_USPS = 4.5 * SIZE - 30 * (ALPHA - 0.3) ** 2, -2 * DIP
WORLDS = {
    "like USPS": World(84 + LIKE_USPS[0], 95.7 + LIKE_USPS[1], 3 - 18 * DIP),
    "a third of that": World(91 + LIKE_USPS[0] / 3, 95 + LIKE_USPS[1] / 3, 1 - 6 * DIP),
    "no effect": World(0 * SIZE + RAW_ACCURACY, 0 * SIZE + RAW_ACCURACY, 0 * SIZE),
    "equally sensitive": World(85 + 3 * SIZE, 85 + 3 * SIZE, 3 * SIZE),
}


def simulate(world: World, trials: int, rng: np.random.Generator) -> Tables:
    tables, ease = defaultdict(list), rng.normal(size=(3, POOL))
    tenths = rng.normal(0, 0.005, 10)  # the error that all separation ratios of norms share
    for trial in range(trials):
        test, train = np.split(rng.permutation(POOL), [TESTED])
        tables["units"].append({"trial": trial, "units": test, "training_units": train})
        rows = [({"reservoir": RAW} | READOUTS["subspace"] | {"features": "states"}, RAW_ACCURACY)]
        for index, cell in enumerate(CELLS.to_dict("records")):
            cell = {"reservoir": "esn", "trial": trial} | cell
            for name, readout in READOUTS.items():
                rows.append(
                    (cell | readout, getattr(world, name)[index] + rng.normal(0, LUCK[name]))
                )
            lead = world.norms[index] + rng.normal(0, LUCK["norms"])
            ratios = {"ridge": np.ones(10), "subspace": (200 + lead) / (200 - lead) + tenths}
            for name, ratio in ratios.items():
                each, row = ratio * cell["alpha"], cell | {"classifier": name}
                tables["separation"].append(row | {"separation": each.mean()})
                tables["replicates"].append(row | {"replicates": (each.sum() - each) / 9})
        for row, percent in rows:
            row = dict.fromkeys(["ridge_lambda", "norm", "rank"]) | {"trial": trial} | row
            shared = 2 * ease[0] + ease[1 + (row["classifier"] == "ridge")]
            scores = (shared[test] + rng.standard_normal(TESTED, np.float32)) / np.sqrt(6)
            hits = scores < ndtri(min(percent / 100, 1))
            tables["hits"].append(row | {"hits": hits, "validation": 1.0})
    frames = {name: frame(rows) for name, rows in tables.items()}
    hits = frames.pop("hits")
    return frames | {"accuracy": hits, "validation": hits, "hits": hits.drop(columns="validation")}


def truths(world: World, rng: np.random.Generator) -> dict[str, float]:
    places = np.tile(np.linspace(-0.5, 0.5, 9), 4)
    drawn = world.norms + rng.normal(0, LUCK["norms"], (2000, len(CELLS)))
    return {
        "beats_ridge": np.min(world.subspace - world.ridge),
        "less_sensitive": world.ridge.std() - world.subspace.std(),
        "less_sensitive, by range": np.ptp(world.ridge) - np.ptp(world.subspace),
        "norms_separate": trim_mean(drawn, 0.25, axis=1).mean(),
        "ridge_against_separation": -places @ world.ridge / (places @ places),
        "beats_raw": world.subspace.mean() - RAW_ACCURACY,
    }


def range_limits(evidence: Evidence, rows: pd.DataFrame) -> np.ndarray:
    """Return the interval of the range of the cells' accuracies, the rival of their deviation."""
    leads = [evidence.lead(own, rows) for _, own in rows.groupby("cell")]
    _, lows, highs = np.transpose([lead.interval() for lead in leads])
    _, floors, ceilings = np.transpose([lead.interval(len(leads)) for lead in leads])
    return np.array([max(0, floors.max() - ceilings.min()), highs.max() - lows.min()])


def intervals(tables: Tables) -> Iterator[tuple[str, float, float]]:
    evidence = Evidence(tables)
    for row in [
        *against_ridge(evidence, 15),
        *norms_separate_better(tables["separation"], tables["replicates"]),
        *ridge_against_separation(evidence, tables["separation"]),
        next(against_raw(evidence, 15)),
    ]:
        yield row["kind"], row["low"], row["high"]
    ridge, by_norm = algorithms(evidence.cells)
    excess = range_limits(evidence, ridge) - range_limits(evidence, by_norm["plain"])[::-1]
    yield "less_sensitive, by range", *excess


def rates(world: World, trials: int, runs: int) -> pd.DataFrame:
    """Return each claim's true effect, its coverage, and how often it was supported, in percent."""
    rng = np.random.default_rng(0)
    rows = [row for _ in range(runs) for row in intervals(simulate(world, trials, rng))]
    found = pd.DataFrame(rows, columns=["claim", "low", "high"])
    truth = found.claim.map(truths(world, rng))
    covered, supported = 100 * truth.between(found.low, found.high), 100 * (found.low > 0)
    table = pd.DataFrame({"truth": truth, "covered": covered, "supported": supported})
    return table.groupby(found.claim).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=100, help="simulations of each study")
    runs = parser.parse_args().runs
    for trials, (name, world) in itertools.product((1, 5), WORLDS.items()):
        print(f"\n{name}, {trials} trial(s)\n{rates(world, trials, runs).round(1)}", flush=True)


if __name__ == "__main__":
    main()
