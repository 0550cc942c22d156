"""Choose the settings of the paper's algorithms on a validation part of the training set."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rescore.data.splits import split_rows
from rescore.readouts.decision import accuracy
from rescore.readouts.ridge import output_weights
from rescore.readouts.subspace import NORMS, SubspaceReadout, norm_profile
from rescore.reservoirs.kinds import StateSource, draw_for_cell
from rescore.reservoirs.recorded import RecordedStates

Settings = dict[str, Any]
Candidates = list[tuple[StateSource, Settings]]
# The scores of the winner, refitted on the whole training set, and its settings.
Winner = tuple[Callable[[np.ndarray], np.ndarray], Settings]


class Selection:
    def __init__(
        self, signals: np.ndarray, classes: np.ndarray, held_out: float, seed: int
    ) -> None:
        self.signals, self.classes, self.seed = signals, classes, seed
        self.fitted, self.held = split_rows(classes, None, seed, 0, train_fraction=1 - held_out)

    def reservoirs(self, kind: str, nodes: list[int], alphas: list[float]) -> Candidates:
        cells: list[Settings] = [{"nodes": n, "alpha": alpha} for n in nodes for alpha in alphas]
        channels = self.signals.shape[2]
        return [(draw_for_cell(self.seed, channels, kind, trial=0, **c), c) for c in cells]

    def no_reservoir(self) -> Candidates:
        """A pixel is its own norm, since none is negative."""
        return [(RecordedStates(1), {})]

    def best_ridge(self, candidates: Candidates, lambdas: list[float]) -> Winner:
        tried = []
        for reservoir, cell in candidates:
            states = reservoir.stream(self.signals[self.fitted])
            each = output_weights(states, self.classes[self.fitted], lambdas)
            for ridge_lambda, weights in zip(lambdas, each, strict=True):
                scores = reservoir.weighted_sum(weights, self.signals[self.held])
                tried.append((self._accuracy(scores), reservoir, cell, ridge_lambda))
        _, reservoir, cell, ridge_lambda = max(tried, key=lambda entry: entry[0])
        [final] = output_weights(reservoir.stream(self.signals), self.classes, [ridge_lambda])
        return lambda x: reservoir.weighted_sum(final, x), cell | {"lambda": ridge_lambda}

    def best_subspace(self, candidates: Candidates, ranks: list[int]) -> Winner:
        tried = []
        for reservoir, cell in candidates:
            norms = reservoir.norms(self.signals)
            for norm in NORMS:
                fitted, held = (
                    norm_profile(norms[rows], norm) for rows in (self.fitted, self.held)
                )
                readout = SubspaceReadout.fit(fitted, self.classes[self.fitted], max(ranks))
                for rank, scores in readout.scores_by_rank(held, ranks):
                    tried.append((self._accuracy(scores), reservoir, cell, norm, rank))
        _, reservoir, cell, norm, rank = max(tried, key=lambda entry: entry[0])

        def vectors(signals: np.ndarray) -> np.ndarray:
            return norm_profile(reservoir.norms(signals), norm)

        final = SubspaceReadout.fit(vectors(self.signals), self.classes, rank)
        return lambda x: final.scores(vectors(x)), cell | {"norm": norm, "rank": rank}

    def _accuracy(self, scores: np.ndarray) -> float:
        return accuracy(scores, self.classes[self.held])
