"""Means over the test signals of one or more trials, with their 95% intervals.

docs/intervals.md explains each step. A *unit* is what is independent in the data: a signal, or a
group of signals that tend to be right or wrong together, such as all those of one person.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rescore.statistics.intervals import (
    LEVEL,
    UNKNOWN,
    Estimate,
    Interval,
    Noise,
    jackknife,
    margin,
    quantile,
    scatter,
)

_FEWEST_UNITS = 3  # two units agree by chance too often to support any difference


class Experiment:
    """Which units each trial of an experiment tested and trained on.

    ``units`` numbers the unit of each test signal, trial by trial, and ``training_units`` does the
    same for the training signals. Leave those out to judge one given model, whose training is not
    left to chance. The methods take one value for each test signal, with the trials end to end.

    Five people with 40 signals each are all classified correctly, which proves little:

    >>> people = Experiment([np.repeat(np.arange(5), 40)])
    >>> round(people.accuracy(np.ones(200)).low)
    48
    """

    def __init__(
        self, units: Sequence[np.ndarray], training_units: Sequence[np.ndarray] = ()
    ) -> None:
        self.sizes = np.array([len(own) for own in units])  # test signals in each trial
        self.starts = np.cumsum(self.sizes) - self.sizes
        # `units` numbers the distinct units from 0, and `counts` is how often each was tested.
        _, self.units, self.counts = np.unique(
            np.concatenate(units), return_inverse=True, return_counts=True
        )
        # Units of unequal sizes count for fewer.
        self._effective_units = self.counts.sum() ** 2 / np.square(self.counts).sum()
        self.units_per_trial = float(np.mean([len(np.unique(own)) for own in units]))
        self.units_in_all = len(np.unique(np.concatenate([*units, *training_units])))
        # A unit is taken to sway the result as much by being trained on as by being tested. This
        # is adapted from Nadeau and Bengio (2003), who correct the variance between splits.
        self.tested_per_trained = 0.0
        if len(training_units):
            trained = len(np.unique(np.concatenate(training_units)))
            self.tested_per_trained = len(self.counts) / trained

    def mean_of(self, values: np.ndarray) -> Estimate:
        """Return the mean of one number per test signal, such as an error, with its variance."""
        if len(self.counts) == 1:
            return self._mean_with(values, UNKNOWN)
        sums = np.bincount(self.units, values)  # A unit counts once, however many trials test it.
        return self._mean_with(values, jackknife((sums.sum() - sums) / (len(values) - self.counts)))

    def _mean_of_hits(self, hits: np.ndarray) -> Estimate:
        """Return the mean of hits (1 for a right label), or of their differences, in percent."""
        percent = 100.0 * hits
        if self.counts.max() > 1:
            return self.mean_of(percent)
        # Signals that are each tested once get the variance of Wilson's and McNemar's methods.
        return self._mean_with(percent, Noise(percent.var() / len(percent), math.inf))

    def _mean_with(self, values: np.ndarray, tested: Noise) -> Estimate:
        """Return the mean of ``values``, given the variance that comes from the test signals."""
        means = np.add.reduceat(values, self.starts, dtype=float) / self.sizes
        data = Noise(tested.variance * (1 + self.tested_per_trained), tested.freedom)
        draws = [self._uncounted(noise, values, tested) for noise in scatter(means)]
        return Estimate(means.mean(), (data,), draws=tuple(draws))

    def mean(self, differences: np.ndarray) -> Estimate:
        """Return the difference between two classifiers' accuracies, in percentage points.

        ``differences`` has a value for each test signal: 1 if only the first classifier got it
        right, -1 if only the second did, and 0 if they tie. Averages of these are allowed too.
        """
        estimate = replace(self._mean_of_hits(differences), most=100)
        if len(self.counts) < _FEWEST_UNITS:
            return estimate.plus(UNKNOWN)
        # A few units may agree by luck and show no variance. So a share of all units is allowed
        # to be unlike those seen, and to favour the other side as much as coin tosses would.
        coin_tosses = 100 / math.sqrt(self.sizes.mean() / self.units_per_trial)
        unseen = quantile() / (self._effective_units + quantile() ** 2)
        return estimate.plus(Noise((unseen * (abs(estimate.effect) + coin_tosses)) ** 2, math.inf))

    def accuracy(self, hits: np.ndarray, draws: tuple[Noise, ...] = ()) -> Interval:
        """Return an accuracy in percent, from whether each signal was classified correctly.

        ``draws`` is any variance from random weights that the trials do not show.
        """
        estimate = self._mean_of_hits(hits)
        percent, of_data = estimate.effect, margin(estimate.noises)
        if math.isinf(of_data):
            return Interval(percent, 0.0, 100.0)
        of_draws = margin(estimate.draws + draws)
        below = math.hypot(self._wilson_reach(of_data, percent), of_draws)
        above = math.hypot(self._wilson_reach(of_data, 100 - percent), of_draws)
        return Interval(percent, max(percent - below, 0.0), min(percent + above, 100.0))

    def _uncounted(self, between_trials: Noise, values: np.ndarray, tested: Noise) -> Noise:
        """Return the variance between trials, less the part that sampling the test signals causes.

        The same values are clustered both by trial and by signal or group, so what the two share
        would otherwise count twice (Cameron, Gelbach and Miller 2011).
        """
        trials = len(self.sizes)
        pulls = [
            np.bincount(units, own / len(own), len(self.counts))
            for units, own in zip(
                np.split(self.units, self.starts[1:]),
                np.split(values - values.mean(), self.starts[1:]),
                strict=True,
            )
        ]
        shared = min(np.var(pulls, axis=0, ddof=1).sum() / trials, tested.variance)
        # It is the squared margins that are subtracted, since few trials measure their scatter
        # poorly and a plain subtraction of variances would too often leave nothing.
        shared *= (quantile() / quantile(between_trials.freedom)) ** 2
        return Noise(max(between_trials.variance - shared, 0.0), between_trials.freedom)

    def _wilson_reach(self, usual_margin: float, room: float) -> float:
        """Return how far an accuracy's interval reaches towards 0 or 100, which is ``room`` away.

        A true accuracy that lies ``reach`` nearer to that end is taken to come from signals or
        groups that are all wrong (or all right) and that the test set missed. This solves for the
        reach that equals its own margin of error. For independent signals the result is Wilson's
        (1927) interval.
        """
        if room <= 0:
            return 0.0
        pull = quantile() ** 2 / self._effective_units
        if self.sizes.mean() > self.units_per_trial:
            # Groups can be so few that Wilson's approximation fails. If all of them agree, this
            # gives the exact limit of Clopper and Pearson.
            groups = self._effective_units
            is_all_tested = len(self.sizes) == 1 and len(self.counts) == self.units_in_all
            if is_all_tested and self.tested_per_trained:
                # In cross-validation, one odd group spoils all the folds that train on it.
                groups = max(groups - 1, 1)
            pull = (2 / LEVEL) ** (1 / groups) - 1
        # reach² = usual_margin² (1 - reach / room) + pull reach (room - reach)
        slope = pull * room - usual_margin**2 / room
        return (slope + math.sqrt(slope**2 + 4 * (1 + pull) * usual_margin**2)) / (2 + 2 * pull)
