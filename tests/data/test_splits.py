import numpy as np
import pytest

from rescore.data.pool import Pool
from rescore.data.signals import Signals
from rescore.data.splits import fold_rows, how_split, split_rows
from rescore.study.classification.trial import Trial
from rescore.support.errors import InputError


def windows(rng, recordings):
    """Overlapping windows, with each class in one long run."""
    starts = np.arange(120) * rng.integers(2, 11)
    spans = np.array([(number, at, at + 10) for number in range(recordings) for at in starts])
    return np.tile(np.repeat([0, 1, 2], 40), recordings), spans


def samples(spans):
    return {(number, at) for number, start, end in spans for at in range(start, end)}


@pytest.mark.parametrize("seed", range(10))
def test_groups_stay_whole_and_every_class_trains(seed):
    rng = np.random.default_rng(seed)
    classes, groups = rng.integers(4, size=200), rng.integers(rng.integers(3, 30), size=200)
    classes[groups == 0] = 4  # a class of one person only
    folds = fold_rows(classes, 5, seed, groups.astype(str))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(200))
    assert len(folds) == min(5, len(set(groups)))
    splits = [split_rows(classes, None, seed, 0, size, None, groups) for size in (None, 3)]
    for train, test in folds + splits:
        assert len(test) and not set(groups[train]) & set(groups[test])
    assert set(classes[splits[0][0]]) == set(classes)
    assert set(np.bincount(classes[splits[1][0]])) == {3}


def test_a_split_by_group_is_near_the_size_asked_for_and_tests_every_class():
    groups = np.repeat(range(40), 5)
    for trial in range(5):
        _, test = split_rows(groups % 4, None, 0, trial, groups=groups)
        assert np.bincount(groups[test] % 4).tolist() == [15] * 4


@pytest.mark.parametrize("seed", range(10))
def test_blocks_of_time_share_no_sample_and_hold_every_class(seed):
    classes, spans = windows(np.random.default_rng(seed), 1 + seed % 2)
    folds = fold_rows(classes, 5, seed, spans=spans)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(classes)))
    for train, test in [*folds, split_rows(classes, None, seed, 0, spans=spans)]:
        assert not samples(spans[train]) & samples(spans[test])
        assert set(classes[train]) == set(classes[test]) == {0, 1, 2}


def test_a_study_does_not_count_neighbouring_windows_as_independent():
    classes, spans = windows(np.random.default_rng(0), 1)
    pool = Pool.of(Signals(np.zeros((120, 10, 1)), classes.astype(str), spans=spans))
    assert Trial.draw(pool, 0, {"seed": 0}).units.tolist() == np.repeat(range(20), 6).tolist()


def test_folds_without_groups_are_stratified():
    classes = np.repeat(["a", "b"], [20, 5])
    for _, test in fold_rows(classes, 5, 0):
        assert sorted(classes[test]) == list("aaaab")


def test_a_split_that_cannot_be_made_is_refused():
    with pytest.raises(InputError, match="No group can be held out"):
        split_rows(np.array([0, 0, 1, 1]), None, 0, 0, groups=np.array(list("ppqq")))
    with pytest.raises(InputError, match="do not overlap"):
        fold_rows(np.zeros(2), 2, 0, spans=np.array([[0, 0, 10], [0, 1, 11]]))


def test_the_sentence_says_how():
    _, spans = windows(np.random.default_rng(0), 2)
    assert how_split(spans[:, 0].astype(str), spans).startswith("by recording")
    assert how_split(np.full(240, "ann"), spans).startswith("into blocks of time")
    assert how_split().startswith("at random")


def test_a_pool_keeps_the_recordings_of_its_parts_apart():
    part = Signals(np.zeros((1, 4, 1)), np.array(["a"]), spans=np.array([[0, 0, 4]]))
    assert Pool.of(part, part).spans[:, 0].tolist() == [0, 1]
