"""Roughly how many more trials or signals would settle a comparison."""

import math
from typing import NamedTuple

from rescore.statistics.experiment import Experiment
from rescore.statistics.intervals import Estimate, Noise, margin

USUAL_TRIALS = 5  # advised when a study has not measured how much random weights matter

_TRIALS = (5, 10, 20, 50)
_FACTORS = (1.5, 2, 3, 5, 10, 20, 50, 100)
# A margin of 0.7 times the true effect gives a firm verdict in four studies out of five.
_MARGIN_PER_EFFECT = 0.7


class Needed(NamedTuple):
    """The size of a study that would probably give a firm verdict."""

    trials: int
    times_the_data: float  # 1 if more trials are enough; it counts groups if the data has any


def needed(
    estimate: Estimate, experiment: Experiment, is_split_fixed: bool = True, among: int = 1
) -> Needed | None:
    """Return how many trials and how much data would probably make a difference significant.

    The true difference is taken to be as large as ``estimate`` measured it. More trials are tried
    first, since they cost no new data. Variance that was not measured is taken to be small, so the
    answer is then a lower limit. The result is None if 100 times the data would not do, which means
    that the difference is as good as zero.
    """
    now = len(experiment.sizes)
    more = [count for count in _TRIALS if count > now]
    counts = [now, *more] if estimate.is_draw_measured else more
    studies = [Needed(count, 1) for count in counts if count > now]
    studies += [Needed(count, factor) for factor in _FACTORS for count in counts[:3]]
    for study in studies:
        noises = _data_noises(estimate, experiment, study, is_split_fixed)
        noises += _draw_noises(estimate, now, study)
        if margin(noises, among) <= _MARGIN_PER_EFFECT * abs(estimate.effect):
            return study
    return None


def _data_noises(
    estimate: Estimate, experiment: Experiment, study: Needed, is_split_fixed: bool
) -> tuple[Noise, ...]:
    """Return the variance from sampling the signals that would remain in the larger ``study``."""
    gain = study.times_the_data
    if not is_split_fixed:
        now = len(experiment.sizes)
        gain *= _split_variance(experiment, now) / _split_variance(experiment, study.trials)
    noises = estimate.noises
    if any(math.isinf(noise.variance) for noise in noises):  # too few units to show a variance
        noises = (Noise(estimate.effect**2 / len(experiment.counts), len(experiment.counts)),)
    return tuple(Noise(variance / gain, freedom * gain) for variance, freedom in noises)


def _split_variance(experiment: Experiment, count: int) -> float:
    """Return the sampling variance, up to a factor, after ``count`` random train/test splits.

    It falls because more splits test, and train on, more of the distinct signals or groups.
    """
    share = min(experiment.units_per_trial / experiment.units_in_all, 0.9)
    tested, trained = 1 - (1 - share) ** count, 1 - share**count
    return 1 / tested + 1 / trained


def _draw_noises(estimate: Estimate, now: int, study: Needed) -> tuple[Noise, ...]:
    """Return the variance from random weights and splits if ``now`` trials grew to ``study``'s."""
    measured = estimate.given_the_draws().draws
    if study.trials == now:
        return measured
    return tuple(Noise(variance * now / study.trials, study.trials - 1) for variance, _ in measured)
