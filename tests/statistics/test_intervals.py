import numpy as np
import pytest
from scipy import stats

from rescore.statistics.experiment import Experiment
from rescore.statistics.intervals import (
    UNKNOWN,
    Estimate,
    Noise,
    line_fit,
    mean_over_data_sets,
    scatter,
)
from rescore.statistics.sample_size import needed


def splits(rng, units, trials, share=0.3):
    """The test rows of each trial, with units kept whole."""
    distinct = np.unique(units)
    count = round(share * len(distinct))
    return [
        np.flatnonzero(np.isin(units, rng.permutation(distinct)[:count])) for _ in range(trials)
    ]


def share_of_claims(study, runs=500):
    """``study`` gives the units and the differences of hits of each trial."""
    rng, claims = np.random.default_rng(0), 0
    for _ in range(runs):
        units, leads = zip(*study(rng), strict=True)
        rest = [np.setdiff1d(np.arange(np.concatenate(units).max() + 2), own) for own in units]
        _, low, high = Experiment(units, rest).mean(np.concatenate(leads)).interval()
        claims += low > 0 or high < 0
    return claims / runs


def two_readouts(trials, signals=600, group=1, lead=0.0, luck=0.0):
    """A group suits one readout or the other in every trial; ``luck`` moves a whole trial."""

    def study(rng):
        units = np.arange(signals) // group
        suits = rng.normal(size=signals)[units]
        for rows in splits(rng, units, trials):
            first, second = rng.normal(0.5, 0.7, (2, len(rows)))
            first += suits[rows] + lead + rng.normal(0, luck)
            second += rng.normal(0, luck) - suits[rows]
            yield units[rows], 1.0 * (first > 0) - (second > 0)

    return study


@pytest.mark.slow
@pytest.mark.parametrize("trials", [1, 2, 5, 20])
@pytest.mark.parametrize("signals, group", [(600, 1), (30, 1), (600, 30)])
def test_no_effect_is_rarely_claimed(trials, signals, group):
    assert share_of_claims(two_readouts(trials, signals, group), runs=2000 // trials) <= 0.06


@pytest.mark.parametrize("trials", [3, 5])
def test_the_luck_of_a_trial_is_not_an_effect(trials):
    assert share_of_claims(two_readouts(trials, luck=0.3)) <= 0.07


@pytest.mark.parametrize("trials", [1, 5, 20])
def test_learners_that_share_a_pool_do_not_beat_chance_on_noise(trials):
    """Nearest neighbours are the worst case: two signals decide each other's hits."""

    def study(rng):
        places, labels = rng.random(120), rng.integers(2, size=120)
        for test in splits(rng, np.arange(120), trials):
            train = np.delete(np.arange(120), test)
            nearest = train[np.abs(places[test, None] - places[train]).argmin(axis=1)]
            yield test, (labels[nearest] == labels[test]) - 0.5

    assert share_of_claims(study, runs=300) <= 0.07


def test_a_real_effect_is_found_and_more_trials_find_it_more_often():
    one, five = (share_of_claims(two_readouts(n, lead=0.7), runs=200) for n in (1, 5))
    assert 0.6 < one < five and five > 0.9


def test_one_trial_gives_about_the_paired_t_interval():
    leads = np.random.default_rng(0).choice([-1, 0, 1], 2000, p=[0.1, 0.75, 0.15])
    _, *ends = Experiment([np.arange(2000)]).mean(leads).interval()
    assert ends == pytest.approx(stats.ttest_1samp(100 * leads, 0).confidence_interval(), abs=0.01)


def test_repeating_a_test_set_or_its_windows_adds_no_evidence():
    leads, units = np.random.default_rng(0).choice([-1, 0, 1], 300), np.arange(300)
    once = Experiment([units]).mean(leads).interval()
    assert Experiment([units] * 5).mean(np.tile(leads, 5)).interval() == pytest.approx(
        tuple(once), rel=0.01, abs=0.1
    )
    windows = Experiment([np.repeat(units, 9)]).mean(np.repeat(leads, 9)).interval()
    assert windows == pytest.approx(tuple(once), rel=0.01, abs=0.1)


def test_three_signals_or_one_group_prove_nothing():
    assert Experiment([np.arange(3)]).mean(np.ones(3)).interval().low < 0
    assert Experiment([np.zeros(99)]).mean(np.ones(99)).interval() == (100, -np.inf, np.inf)


def test_two_groups_give_no_interval_and_three_give_one_within_what_is_possible():
    assert Experiment([np.arange(20) // 10]).mean(np.ones(20)).interval() == (100, -np.inf, np.inf)
    leads = np.repeat([1, 1, -1], 10)
    assert Experiment([np.arange(30) // 10]).mean(leads).interval()[1:] == (-100, 100)


def test_a_mean_and_a_slope_have_their_textbook_intervals():
    x, y = np.random.default_rng(0).normal(size=(2, 8))
    _, *ends = Estimate(y.mean(), scatter(y)).interval()
    assert ends == pytest.approx(stats.ttest_1samp(y, 0).confidence_interval())
    ours, theirs = line_fit(x - x.mean(), y - y.mean()), stats.linregress(x, y)
    assert (ours.effect, ours.variance) == pytest.approx((theirs.slope, theirs.stderr**2))


def test_the_luck_of_the_training_signals_is_nadeau_and_bengio_s():
    leads, tested = np.random.default_rng(0).choice([-1, 0, 1], 900), [np.arange(900)]
    given, trained = (Experiment(tested, own).mean(leads) for own in ([], [np.arange(900, 1200)]))
    assert trained.noises[0].variance == pytest.approx(given.noises[0].variance * (1 + 900 / 300))


@pytest.mark.parametrize("people", [3, 5, 20])
@pytest.mark.parametrize("truth", [0.5, 0.6, 0.75, 0.9, 0.97])
def test_people_who_are_wholly_right_or_wrong_are_covered(people, truth):
    """Every outcome is tried, and weighted by its probability."""
    trials, covered = Experiment([np.repeat(np.arange(people), 30)]), 0
    for right in range(people + 1):
        _, low, high = trials.accuracy(np.arange(30 * people) < 30 * right)
        covered += stats.binom.pmf(right, people, truth) * (low <= 100 * truth <= high)
    assert covered >= 0.93


def test_groups_that_all_agree_get_the_exact_binomial_limit():
    low = Experiment([np.repeat(np.arange(5), 100)]).accuracy(np.ones(500)).low
    assert low == pytest.approx(100 * stats.binomtest(5, 5).proportion_ci().low)


def test_many_groups_give_a_narrow_interval():
    rng, people = np.random.default_rng(0), np.repeat(np.arange(200), 50)
    hits = rng.random(len(people)) < rng.beta(7, 3, 200)[people]
    _, low, high = Experiment([people]).accuracy(hits)
    assert 66 < low < 70 < high < 74


def test_the_draws_that_data_sets_share_do_not_average_out():
    each = Estimate(5.0, (Noise(0.01, 100),), draws=(Noise(4.0, 4),))
    assert mean_over_data_sets([each] * 50).variance == pytest.approx(4, abs=0.01)
    unmeasured = Estimate(5.0, (Noise(0.01, 100),), draws=(UNKNOWN,))
    assert mean_over_data_sets([each] * 9 + [unmeasured]).interval().low == -np.inf


def test_the_advised_number_of_signals_settles_the_comparison():
    def study(times):
        leads = np.repeat([1, -1, 0], np.multiply([14, 8, 178], times))
        trials = Experiment([np.arange(len(leads))], [np.arange(len(leads), 3 * len(leads))])
        return trials.mean(leads), trials

    advice = needed(*study(1))
    assert study(1)[0].interval().low < 0 < study(advice.times_the_data)[0].interval().low
    assert study(advice.times_the_data // 3)[0].interval().low < 0


def test_more_trials_are_advised_where_the_draws_are_the_doubt_and_nothing_for_no_effect():
    trials, data = Experiment([np.arange(900)] * 2, [np.arange(900, 1800)]), (Noise(0.1, 899),)
    assert needed(Estimate(3.0, data, draws=(Noise(3.0, 1),)), trials) == (10, 1)
    assert needed(Estimate(3.0, data, draws=(UNKNOWN,)), trials) == (5, 1)
    assert needed(Estimate(0.0, data), trials) is None
