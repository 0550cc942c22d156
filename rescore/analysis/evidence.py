"""Which test signals each readout got right, lined up so that readouts can be compared."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rescore.analysis.facts import IMPROVED, RAW
from rescore.analysis.tables import Tables
from rescore.statistics.experiment import Experiment
from rescore.statistics.intervals import FEWEST_DRAWS, Estimate, Interval, Noise, roughness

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
        self._draws = _Draws(self.rows[is_drawn_once])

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


class _Draw(NamedTuple):
    """What identifies a set of random weights. Cells that differ in other settings share it."""

    reservoir: str
    nodes: float
    alpha: float


class _Draws:
    """How much accuracy varies with the random weights, from the ``rows`` of a single trial.

    A trial draws new weights for each size and input gain, so the roughness of a result along that
    grid shows how much a draw matters. Real curvature counts too, so this errs on the high side.
    """

    def __init__(self, rows: pd.DataFrame) -> None:
        # A variant is everything that defines a result apart from the reservoir's random weights.
        self._places: dict[int, tuple[_Draw, str]] = {}
        self._percent: dict[_Draw, dict[str, float]] = defaultdict(dict)
        self._noise = cache(self._measure)
        for row in rows.itertuples():
            others = dict(row.settings)
            draw = _Draw(row.reservoir, others.pop("nodes", 0), others.pop("alpha", 0))
            variant = repr((row.method, row.features, row.rank, sorted(others.items())))
            self._places[row.Index] = draw, variant
            self._percent[draw][variant] = 100 * row.accuracy

    def count(self, reservoir: str) -> int:
        """Return how many separate sets of random weights the trial has for this reservoir."""
        return sum(draw.reservoir == reservoir for draw in self._percent)

    def noises(self, weights: dict[int, float]) -> tuple[Noise, ...]:
        """Return the variance that random reservoir weights add to a weighted sum of accuracies.

        ``weights`` is as for ``Evidence.contrast``. Rows that are not random add nothing.
        """
        by_draw: dict[_Draw, dict[str, float]] = defaultdict(dict)
        for index, weight in weights.items():
            if index in self._places:
                draw, variant = self._places[index]
                by_draw[draw][variant] = weight
        # Draws whose variance is judged from the same neighbours share its degrees of freedom.
        by_neighbours: dict[tuple[_Draw, ...], list[Noise]] = defaultdict(list)
        for draw, terms in by_draw.items():
            neighbours, noise = self._noise(draw.reservoir, draw.nodes, tuple(terms.items()))
            by_neighbours[neighbours].append(noise)
        return tuple(
            Noise(sum(noise.variance for noise in own), own[0].freedom)
            for own in by_neighbours.values()
        )

    def _measure(
        self, reservoir: str, nodes: float, terms: tuple[tuple[str, float], ...]
    ) -> tuple[tuple[_Draw, ...], Noise]:
        """Return the neighbours of a draw, and the variance of a weighted sum along them.

        They have its name and all the readouts in ``terms``, and also its size if enough do.
        """
        alike = sorted(
            draw
            for draw, percent in self._percent.items()
            if draw.reservoir == reservoir and all(variant in percent for variant, _ in terms)
        )
        same_size = [draw for draw in alike if draw.nodes == nodes]
        neighbours = tuple(same_size if len(same_size) >= FEWEST_DRAWS else alike)
        sums = [sum(weight * self._percent[draw][v] for v, weight in terms) for draw in neighbours]
        return neighbours, roughness(np.array(sums))
