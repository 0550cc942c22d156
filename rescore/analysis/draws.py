"""Estimate from a single trial how much accuracy varies with a reservoir's random weights.

A *draw* is one set of random weights. A trial makes one draw for each reservoir size N and input
gain alpha, so the roughness of a result along that grid shows how much a draw can matter. Any real
curvature along the grid counts as chance too, so the estimate errs on the high side.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rescore.statistics.intervals import FEWEST_DRAWS, Noise, roughness


class Draw(NamedTuple):
    """What identifies a set of random weights. Cells that differ in other settings share it."""

    reservoir: str
    nodes: float
    alpha: float


class Draws:
    """The accuracy of every readout on every random reservoir of one trial.

    ``rows`` holds the test results of the random reservoirs only, each with its ``accuracy``.
    """

    def __init__(self, rows: pd.DataFrame) -> None:
        # A variant is everything that defines a result apart from the reservoir's random weights.
        self._places: dict[int, tuple[Draw, str]] = {}
        self._percent: dict[Draw, dict[str, float]] = defaultdict(dict)
        self._noise = cache(self._measure)
        for row in rows.itertuples():
            others = dict(row.settings)
            draw = Draw(row.reservoir, others.pop("nodes", 0), others.pop("alpha", 0))
            variant = repr((row.method, row.features, row.rank, sorted(others.items())))
            self._places[row.Index] = draw, variant
            self._percent[draw][variant] = 100 * row.accuracy

    def count(self, reservoir: str) -> int:
        """Return how many separate sets of random weights the trial has for this reservoir."""
        return sum(draw.reservoir == reservoir for draw in self._percent)

    def noises(self, weights: dict[int, float]) -> tuple[Noise, ...]:
        """Return the variance that random reservoir weights add to a weighted sum of accuracies.

        The accuracies are in percent, and ``weights`` maps the index of each row of results to its
        coefficient in the sum. Rows of reservoirs that are not random add nothing.
        """
        by_draw: dict[Draw, dict[str, float]] = defaultdict(dict)
        for index, weight in weights.items():
            if index in self._places:
                draw, variant = self._places[index]
                by_draw[draw][variant] = weight
        # Draws whose variance is judged from the same neighbours share its degrees of freedom.
        by_neighbours: dict[tuple[Draw, ...], list[Noise]] = defaultdict(list)
        for draw, terms in by_draw.items():
            neighbours, noise = self._noise(draw.reservoir, draw.nodes, tuple(terms.items()))
            by_neighbours[neighbours].append(noise)
        return tuple(
            Noise(sum(noise.variance for noise in own), own[0].freedom)
            for own in by_neighbours.values()
        )

    def _measure(
        self, reservoir: str, nodes: float, terms: tuple[tuple[str, float], ...]
    ) -> tuple[tuple[Draw, ...], Noise]:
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
