"""Estimates and their 95% confidence intervals. docs/intervals.md explains the method.

A result depends on luck: which signals were tested, which were trained on, and which random
weights were drawn (a *draw*). Each source of luck gets its own margin of error, and the margins are
added in squares. This is the square-and-add method (Banerjee 1960; Newcombe 2013).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

LEVEL = 0.05  # the share of intervals that may miss the truth
FEWEST_DRAWS = 3  # fewer random draws do not show how much a draw matters
_ENOUGH_TO_REMOVE_A_SLOPE = 8


class Interval(NamedTuple):
    """A measured value (``effect``) and its 95% interval, which is infinite if it is unknown."""

    effect: float
    low: float
    high: float


class Noise(NamedTuple):
    """The variance that one source of chance adds to an estimate, and its degrees of freedom."""

    variance: float
    freedom: float


UNKNOWN = Noise(math.inf, 1)  # a source of variance that was not measured


@dataclass(frozen=True)
class Estimate:
    """A measured value, such as a difference in accuracy, with each source of its uncertainty.

    >>> estimate = Estimate(5.0, (Noise(1.0, 30),), draws=(UNKNOWN,))
    >>> estimate.interval()
    Interval(effect=5.0, low=-inf, high=inf)
    >>> round(estimate.given_the_draws().interval().low, 2)
    2.96
    """

    effect: float
    noises: tuple[Noise, ...]  # from which signals were sampled; more signals would reduce them
    slack: float = 0.0  # a margin for a systematic error, which a repetition would not reveal
    most: float = math.inf  # the largest size that the effect can have, in either direction
    draws: tuple[Noise, ...] = ()  # from random weights and splits; more trials would reduce them

    def plus(self, *noises: Noise) -> Self:
        """Return this estimate with further sources of variance, which widen its interval."""
        return replace(self, noises=self.noises + noises)

    @property
    def variance(self) -> float:
        """The total variance of the estimate, which is infinite if any part was not measured."""
        return sum(noise.variance for noise in self.noises + self.draws)

    @property
    def is_draw_measured(self) -> bool:
        """Whether it is known how much this value varies with the random weights."""
        return UNKNOWN not in self.draws

    def given_the_draws(self) -> Self:
        """Return the estimate without any unmeasured variance from random weights.

        Its interval describes the very model that was drawn, and not that kind of model.
        """
        return replace(self, draws=tuple(noise for noise in self.draws if noise != UNKNOWN))

    def interval(self, among: int = 1) -> Interval:
        """Return the 95% interval, with Bonferroni's correction if it is one ``among`` many."""
        reach = margin(self.noises + self.draws, among) + self.slack
        low, high = self.effect - reach, self.effect + reach
        if math.isfinite(reach):
            low, high = max(low, -self.most), min(high, self.most)
        return Interval(self.effect, low, high)


# Given a number n, this returns an interval that is wide enough to hold together with n - 1 others.
IntervalAmong = Callable[[int], Interval]


def smallest(parts: Sequence[IntervalAmong]) -> Interval:
    """Return the smallest of several quantities, with its interval.

    Any one of them can pull the high end down, so that end has Bonferroni's correction. The low end
    must hold for every one of them, and so needs no correction.
    """
    effects, lows, _ = np.transpose([part(1) for part in parts])
    return Interval(effects.min(), lows.min(), min(part(len(parts)).high for part in parts))


def quantile(freedom: float = math.inf, among: int = 1) -> float:
    """Return how many standard errors a 95% interval reaches, by Student's t distribution."""
    share = 1 - LEVEL / 2 / among
    if math.isinf(freedom):
        return NormalDist().inv_cdf(share)
    from scipy.special import stdtrit  # imported late, because every command loads this module

    return float(stdtrit(freedom, share))


def margin(noises: tuple[Noise, ...], among: int = 1) -> float:
    """Return the 95% margin of error from several sources of variance, added in squares."""
    squares = [quantile(freedom, among) ** 2 * variance for variance, freedom in noises]
    return math.sqrt(sum(squares))


def scatter(values: ArrayLike) -> tuple[Noise, ...]:
    """Return the variance of the mean of independent values, or nothing if there is only one."""
    values = np.asarray(values, dtype=float)
    if len(values) < 2:
        return ()
    return (Noise(values.var(ddof=1) / len(values), len(values) - 1),)


def jackknife(replicates: np.ndarray) -> Noise:
    """Return a statistic's variance, from its values with each part of the data left out."""
    freedom = len(replicates) - 1
    return Noise(freedom * replicates.var(), freedom) if freedom > 0 else UNKNOWN


def roughness(values: np.ndarray) -> Noise:
    """Return the variance of one value in a row, from differences between neighbours.

    This is the successive-difference estimator (Ash 2014). A long row is differenced twice, so
    that a steady slope does not count as noise.
    """
    if len(values) < FEWEST_DRAWS:
        return UNKNOWN
    differences, freedom = _differences(len(values))
    return Noise(np.square(differences @ values).sum() / np.square(differences).sum(), freedom)


@cache
def _differences(count: int) -> tuple[np.ndarray, float]:
    """Return the matrix that differences a row, and the degrees of freedom that it leaves."""
    differences = np.diff(np.eye(count), 2 if count >= _ENOUGH_TO_REMOVE_A_SLOPE else 1, axis=0)
    form = differences.T @ differences
    return differences, form.trace() ** 2 / np.square(form).sum()


def dependence_factor(rows: np.ndarray) -> float:
    """Return how many times the variance of a mean grows because neighbours in a row are alike."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    correlation = np.sum(centred[:, 1:] * centred[:, :-1]) / max(np.sum(centred**2), 1e-300)
    correlation = np.clip(correlation + 1 / rows.shape[1], 0, 0.8)  # Centring lowers it by 1 / n.
    return (1 + correlation) / (1 - correlation)


def line_fit(x: np.ndarray, y: np.ndarray, means: int = 1) -> Estimate:
    """Return the least-squares slope of ``y`` on ``x``, both centred within ``means`` groups."""
    slope, freedom = x @ y / (x @ x), len(x) - means - 1
    residual = np.sum((y - slope * x) ** 2)
    return Estimate(slope, (Noise(residual / freedom / (x @ x), freedom) if freedom else UNKNOWN,))


def mean_over_data_sets(estimates: list[Estimate]) -> Estimate:
    """Return the mean of a quantity over several data sets, each of which is one observation.

    A trial draws its random weights from the same seeds on every data set. So the variance
    from those weights does not show in the scatter between data sets and does not average out, and
    it is added.
    """
    effects = [estimate.effect for estimate in estimates]
    (between,) = scatter(effects) or (UNKNOWN,)
    # Data sets that agree by luck must not make the interval narrower than their signals allow.
    within = sum(noise.variance for each in estimates for noise in each.noises) / len(effects) ** 2
    data = Noise(max(between.variance, within), between.freedom)
    draws = [noise for estimate in estimates for noise in estimate.draws]
    shared = tuple(Noise(variance / len(effects), freedom) for variance, freedom in draws)
    return Estimate(float(np.mean(effects)), (data,), draws=shared)
