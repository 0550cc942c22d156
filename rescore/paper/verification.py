"""Check the upper bounds on how far apart two signals drive a reservoir's states, on real data."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from rescore.io.tables import Row
from rescore.paper.bounds import NODE_CAP, bounds_of, esn_bounds
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.esn import EchoStateNetwork

# Below a bound this small, the distance is mostly rounding error and their ratio means nothing.
_NEGLIGIBLE = 1e-9
_BOUNDS = ("paper", "corrected", "tight")


@dataclass
class Verification:
    """How well one upper bound on the distance between two signals' states held, over many pairs.

    A *ratio* is the real distance divided by its bound, so a ratio above 1 breaks the bound.
    """

    violations: int  # the number of pairs that break the bound at any time step
    max_ratio: float  # the highest ratio at any time step
    ratios: np.ndarray  # one step of each sample, as (samples, pairs); NaN where the bound is zero
    capped_share: float  # the share of those steps where it is no tighter than the nodes' range

    def summary(self) -> Row:
        """Return how often the bound was broken and how tight it was, as columns of bounds.csv."""
        ratios = self.ratios[~np.isnan(self.ratios)]
        return {
            "pairs": self.ratios.shape[1],
            "violations": self.violations,
            "median_ratio": np.median(ratios) if ratios.size else 0.0,
            "max_ratio": self.max_ratio,
            "capped_share": self.capped_share,
        }

    def curves(self, pair: int) -> Row:
        """Return distance over bound at each sample, for one pair of signals and the worst pair."""
        return {"example": self.ratios[:, pair], "highest": np.fmax.reduce(self.ratios, axis=1)}


def same_class_pairs(classes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw up to ``count`` distinct pairs of signals of one class, as (2, count) indices."""
    order = np.argsort(classes, kind="stable")
    # Number all pairs, so that each is equally likely: a signal pairs with those that follow it.
    partners = np.searchsorted(classes[order], classes[order], "right") - np.arange(len(order)) - 1
    ends = np.cumsum(partners)
    drawn = rng.choice(ends[-1], min(count, ends[-1]), replace=False)
    first = np.searchsorted(ends, drawn, "right")
    return order[np.array([first, first + ends[first] - drawn])]


def verify(reservoir: Reservoir, first: np.ndarray, second: np.ndarray) -> dict[str, Verification]:
    """Check each upper bound on the distance between the states that two signals produce.

    ``first`` and ``second`` hold the two signals of each pair, as (pairs, time, channels). The
    result is keyed by the name of the bound: "paper", "corrected" or "tight".
    """
    cap = NODE_CAP * np.sqrt(reservoir.nodes) * (1 - 1e-9)
    seen = defaultdict(list)
    for distances, bounds in bounds_of(reservoir, first, second):
        unrounded = (distances - 1e-12) / (1 + 1e-9)
        for name, bound in bounds.items():
            bound = np.broadcast_to(bound, distances.shape)
            is_broken = (unrounded > bound).any(axis=0)
            ratios = distances / np.where(bound > _NEGLIGIBLE, bound, np.nan)
            largest = np.fmax.reduce(ratios, axis=None, initial=0.0)
            seen[name].append((is_broken, largest, ratios[-1].copy(), bound[-1] >= cap))

    samples, verifications = first.shape[1], {}
    for name, rows in seen.items():
        broken, largest, ratios, capped = map(np.array, zip(*rows, strict=True))
        verifications[name] = Verification(
            int(broken.any(axis=0).sum()), largest.max(), ratios[:samples], capped[:samples].mean()
        )
    # Theorem 2 needs no correction, so its corrected bound is the printed one.
    return {name: verifications.get(name, verifications["paper"]) for name in _BOUNDS}


def require_valid(verifications: dict[str, Verification]) -> None:
    """Raise an error if two signals' states lie further apart than a proved bound allows: a bug."""
    for name in ("corrected", "tight"):
        pairs = verifications[name].violations
        if pairs:
            raise AssertionError(f"{pairs} pairs break the {name} bound, which is proved valid.")


def counterexample() -> tuple[float, float]:
    """Refute Theorem 1: return a distance between two states, and its smaller "bound"."""
    esn = EchoStateNetwork([0.1, 0.1], [[0, 1], [0, 0]])
    *_, (distances, bounds) = esn_bounds(esn, np.ones((1, 2, 1)), np.zeros((1, 2, 1)))
    return distances.item(), bounds["paper"].item()
