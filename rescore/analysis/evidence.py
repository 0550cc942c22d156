"""Which test signals each readout got right, lined up so that readouts can be compared."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rescore.analysis.draws import Draws
from rescore.analysis.facts import IMPROVED, RAW
from rescore.analysis.tables import Tables
from rescore.statistics.experiment import Experiment
from rescore.statistics.intervals import FEWEST_DRAWS, Estimate, Interval

_KEY = ["cell", "trial", "method", "features", "rank"]
_KINDS_THAT_ARE_NOT_RANDOM = ("none", "recorded")


class Evidence:
    """A study's results on one data set, from which accuracies and their differences are estimated.

    ``kinds`` gives the kind of each reservoir by name. One that is not listed counts as random.

    ``rows`` has each readout of each cell in each trial, with its ``hits`` (whether each test
    signal was classified correctly), ``accuracy`` and ``validation``. ``cells`` holds the rows of
    the reservoirs, and ``raw`` those of Algorithm 2 on the signal itself. The methods take
    selections of these rows, which must keep their index.
    """

    def __init__(self, tables: Tables, kinds: Mapping[str, str] | None = None) -> None:
        numbers = sorted(tables["accuracy"].trial.unique())
        splits = tables["units"].drop_duplicates("trial").set_index("trial").loc[numbers]
        self.experiment = Experiment(list(splits.units), list(splits.training_units))
        rows = tables["hits"][tables["hits"].trial.isin(numbers)].astype({"rank": float})
        validation = tables["validation"][[*_KEY, "validation"]].astype({"rank": float})
        self.rows = rows.merge(validation, "left", _KEY).assign(
            accuracy=[own.mean() for own in rows.hits]
        )
        self._outcomes = list(zip(self.rows.trial, self.rows.hits, strict=True))
        # With recorded states the raw input also gets the other features, which the paper lacks.
        self.raw = self.rows[(self.rows.reservoir == RAW) & (self.rows.features == "states")]
        self.cells = self.rows[~self.rows.reservoir.isin([RAW, IMPROVED])]

        kinds = {RAW: "none", **(kinds or {})}
        self._fixed = [name for name, kind in kinds.items() if kind in _KINDS_THAT_ARE_NOT_RANDOM]
        # Several trials redraw every reservoir, so their scatter includes that of the weights.
        is_drawn_once = ~self.rows.reservoir.isin(self._fixed) & (len(numbers) == 1)
        self._draws = Draws(self.rows[is_drawn_once])

    def accuracy(self, rows: pd.DataFrame) -> Interval:
        """Return the mean test accuracy of a selection of ``rows``, in percent, with its interval.

        If ``draw_source`` says "not measured", the 95% interval holds only for the very weights
        that were drawn, and not for that kind of reservoir.
        """
        weights = _equal_weights(rows)
        draws = Estimate(0.0, (), draws=self._draws.noises(weights)).given_the_draws().draws
        return self.experiment.accuracy(self._hits(weights), draws)

    def lead(self, first: pd.DataFrame, second: pd.DataFrame) -> Estimate:
        """Return the mean test accuracy of one selection of ``rows`` minus another's, in points."""
        weights = _equal_weights(first)
        for index, weight in _equal_weights(second).items():
            weights[index] = weights.get(index, 0) - weight
        return self.contrast(weights)

    def contrast(self, weights: dict[int, float]) -> Estimate:
        """Return a weighted sum of accuracies in each trial, averaged over the trials, in points.

        ``weights`` maps an index of ``rows`` to its weight. The interval is unbounded if a random
        reservoir was drawn too few times to show how much its weights matter.
        """
        estimate = self.experiment.mean(self._hits(weights))
        return replace(estimate, draws=estimate.draws + self._draws.noises(weights))

    def draw_source(self, reservoir: str) -> str:
        """Return where the study sees how much a reservoir's random weights sway its accuracy.

        That is between "trials", or between the "cells" (sizes and input gains) of a single trial.
        Otherwise the answer is "not measured", or "not random" if there are no such weights.
        """
        if reservoir in self._fixed:
            return "not random"
        if len(self.experiment.sizes) > 1:
            return "trials"
        return "cells" if self._draws.count(reservoir) >= FEWEST_DRAWS else "not measured"

    def _hits(self, weights: dict[int, float]) -> np.ndarray:
        """Return the weighted sum of some rows' hits on each test signal, trial after trial."""
        sums: dict[int, np.ndarray] = {}
        for index, weight in weights.items():
            trial, hits = self._outcomes[index]
            sums[trial] = sums.get(trial, 0) + weight * hits
        # Without the rounding, weights that cancel would leave a tie slightly off zero.
        return np.concatenate([sums[trial] for trial in sorted(sums)]).round(12)


def _equal_weights(rows: pd.DataFrame) -> dict[int, float]:
    """Return the weights that average some rows within each trial."""
    trials = rows.trial.tolist()
    counts = Counter(trials)
    return {index: 1 / counts[trial] for index, trial in zip(rows.index, trials, strict=True)}
