"""Effects with 95% intervals. docs/method.md states the rules."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

LEVEL = 0.05


class Interval(NamedTuple):
    """Its ends are infinite where the data says nothing."""

    effect: float
    low: float
    high: float


class Noise(NamedTuple):
    """One source of an effect's variance, with the degrees of freedom of that estimate."""

    variance: float
    freedom: float


UNKNOWN = Noise(math.inf, 1)


@dataclass(frozen=True)
class Estimate:
    effect: float
    noises: tuple[Noise, ...]
    slack: float = 0.0  # for an error that repeating the measurement does not show
    most: float = math.inf  # that the effect can be, in either direction

    def plus(self, *noises: Noise) -> Self:
        return replace(self, noises=self.noises + noises)

    @property
    def variance(self) -> float:
        return sum(noise.variance for noise in self.noises)

    def interval(self, among: int = 1) -> Interval:
        """Student's, with Satterthwaite's freedom. Bonferroni's if it is one ``among`` several."""
        reach = variance = self.variance
        if 0 < variance < math.inf:
            freedom = 1 / sum((part / variance) ** 2 / own for part, own in self.noises)
            reach = math.sqrt(variance) * float(stdtrit(freedom, 1 - LEVEL / 2 / among))
        reach += self.slack
        low, high = self.effect - reach, self.effect + reach
        if reach < math.inf:
            low, high = max(low, -self.most), min(high, self.most)
        return Interval(self.effect, low, high)


def scatter(values: ArrayLike) -> tuple[Noise, ...]:
    """What the differences between values add to their mean. One value shows none."""
    values = np.asarray(values, dtype=float)
    return (Noise(values.var(ddof=1) / len(values), len(values) - 1),) if len(values) > 1 else ()


def jackknife(replicates: np.ndarray) -> Noise:
    """From an effect's values with each independent unit left out in turn."""
    freedom = len(replicates) - 1
    return Noise(freedom * replicates.var(), freedom) if freedom > 0 else UNKNOWN


def line_fit(x: np.ndarray, y: np.ndarray, means: int = 1) -> Estimate:
    """The slope of y on x, which have been centred on so many ``means``."""
    slope, freedom = x @ y / (x @ x), len(x) - means - 1
    residual = np.sum((y - slope * x) ** 2)
    return Estimate(slope, (Noise(residual / freedom / (x @ x), freedom) if freedom else UNKNOWN,))


class Trials:
    """The test signals of all trials, end to end. A unit is a signal, or its group if any."""

    def __init__(self, units: list[np.ndarray]) -> None:
        self.sizes = np.array([len(own) for own in units])
        self.starts = np.cumsum(self.sizes) - self.sizes
        _, self.units, self.counts = np.unique(
            np.concatenate(units), return_inverse=True, return_counts=True
        )
        self.units_per_trial = np.mean([len(np.unique(own)) for own in units])
        # Where one trial trains on what another tests, two signals sway each other's hits. That
        # can double the variance, but never takes it past that of a single trial's test set.
        self.overlap = min(2, len(self.counts) / self.units_per_trial)

    def mean(self, values: np.ndarray) -> Estimate:
        """Of hits or differences of hits, one for each test signal, in points."""
        means = 100 * np.add.reduceat(values, self.starts, dtype=float) / self.sizes
        if len(self.counts) < 2:
            return Estimate(means.mean(), (UNKNOWN,))
        sums = 100 * np.bincount(self.units, values)
        variance, freedom = jackknife((sums.sum() - sums) / (len(values) - self.counts))
        # As if a coin decided the signals of two more units, so a few that agree prove nothing.
        variance = self.overlap * variance + 2 * 100**2 / self.sizes.mean() / self.units_per_trial
        return Estimate(means.mean(), (Noise(variance, freedom), *scatter(means)), most=100)
