"""Find the seasons of a series, such as the day and the week of hourly load."""

import numpy as np

_LONGEST_SEASON = 2100  # a week of five-minute steps is 2,016


def find_seasons(values: np.ndarray) -> list[int]:
    """Return the lengths of up to two seasons of a (time,) series, in which NaN marks a gap.

    The first is the earliest lag at whose multiples the autocorrelation has high peaks. The second
    is the multiple of the first that stands out from those on either side, if any does.

    >>> days = np.tile([0, 3, 5, 2], 70) * np.tile(np.repeat([1, 1, 1, 1, 1, 0.3, 0.3], 4), 10)
    >>> find_seasons(days)
    [4, 28]
    """
    count = np.count_nonzero(~np.isnan(values))
    lags = np.arange(2, min(int(count / 2.5), _LONGEST_SEASON) + 1)
    if not len(lags) or np.nanmin(values) == np.nanmax(values):
        return []
    # Taking out what each value owes to the last one removes a trend or a wandering level.
    news = values[1:] - np.clip(_autocorrelation(values)[1], 0, 1) * values[:-1]
    correlation = _autocorrelation(news)[: count // 2 + 1]
    chance = 4 / np.sqrt(count - np.arange(len(correlation)))  # four standard errors
    cycles = np.minimum((len(correlation) - 1) // lags, 8)
    heights = np.array([correlation[lag::lag][:8].mean() for lag in lags])
    heights -= chance[lags * cycles] / np.sqrt(cycles)
    # A peak counts for no more than its rise from the trough before it, which a slow decay lacks.
    rises = correlation - np.minimum.accumulate(correlation)
    heights = np.minimum(heights, rises[lags] - chance[lags] / 2)
    if heights.max() <= 0:
        return []
    first = int(np.argmax(heights >= 0.5 * heights.max()))
    season = int(lags[first + heights[first : first + 1 + lags[first] // 2].argmax()])

    longer = np.arange(2 * season, min(lags[-1] + 1, len(correlation) - season), season)
    excess = correlation[longer] - (correlation[longer - season] + correlation[longer + season]) / 2
    # Seven days are so usual that they need less evidence.
    needed = np.where(longer == 7 * season, 0.25, 1.2) * chance[longer] * (1 - correlation[season])
    stands_out = excess > np.maximum(needed, max(0.5 * excess.max(initial=0), 1e-3))
    return [season, *longer[stands_out][:1].tolist()]


def _autocorrelation(values: np.ndarray) -> np.ndarray:
    def lagged_sums(series: np.ndarray) -> np.ndarray:
        return np.fft.irfft(np.abs(np.fft.rfft(series, 2 * len(series))) ** 2)[: len(series)]

    is_known = ~np.isnan(values)
    centred = np.where(is_known, values - values[is_known].sum() / max(is_known.sum(), 1), 0)
    covariance = lagged_sums(centred) / np.maximum(lagged_sums(is_known), 1)
    return covariance / (covariance[0] or 1)
