import warnings

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import zscore

from rescore.data import hashing
from rescore.data.leaks import find_related, warn_of_copies
from rescore.data.splits import fold_rows, how_split, independent_units, split_rows
from rescore.data.stretches import search
from rescore.data.suspect_channels import suspect_channels, suspect_steps
from rescore.support.errors import InputError


def noise(count):
    return np.random.default_rng(0).normal(size=(count, 10, 1))


def find_copies(signals):
    return find_related(signals, np.zeros(len(signals))).copies


def check_for_leaks(signals, labels, given=None):
    warn_of_copies(related := find_related(signals, labels), labels, given)
    return related.copies


def test_copies_are_judged_by_their_values_and_not_by_their_bytes():
    signal = np.array([[0.0], [1.0], [np.nan], [2.0]])
    same = np.array([[-0.0], [1.0], [-np.nan], [2.0]])
    assert find_copies([signal, signal[:3], same, signal + 0.1]).tolist() == [0, 1, 0, 3]


def test_flat_signals_are_no_copies():
    assert find_copies(np.ones((3, 5, 2)) * [1, 9.81]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("relation", ["none", "groups", "spans"])
@pytest.mark.parametrize("seed", range(8))
def test_no_split_has_a_signal_and_its_copy_on_both_sides(seed, relation):
    rng = np.random.default_rng(seed)
    copies = rng.integers(150, size=200)
    classes, starts = copies % 3, 5 * np.arange(200)
    classes[:5] = rng.integers(3, size=5)  # Some copies get another label.
    related = {
        "none": {},
        "groups": {"groups": rng.integers(8, size=200)},
        "spans": {"spans": np.c_[0 * starts, starts, starts + 10]},
    }[relation]
    folds = fold_rows(classes, 5, seed, copies=copies, **related)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(200))
    drawn = [split_rows(classes, None, seed, 0, n, copies=copies, **related) for n in (None, 4)]
    for train, test in folds + drawn:
        assert len(test) and not set(copies[train]) & set(copies[test])
        if relation == "groups":
            assert not set(related["groups"][train]) & set(related["groups"][test])
    assert np.bincount(classes[drawn[1][0]]).tolist() == [4, 4, 4]


@pytest.mark.parametrize("groups", [None, np.arange(120) // 4], ids=["rows", "files"])
def test_oversampled_data_is_split_as_its_distinct_signals_are(groups):
    copies = np.tile(np.arange(40), 3)
    classes, once = copies % 2, None if groups is None else groups[:40]
    plain = [
        *fold_rows(classes[:40], 5, 0, once),
        split_rows(classes[:40], None, 0, 0, groups=once),
    ]
    tripled = fold_rows(classes, 5, 0, groups, copies=copies)
    tripled.append(split_rows(classes, None, 0, 0, groups=groups, copies=copies))
    for plain_fold, fold in zip(plain, tripled, strict=True):
        for plain_rows, rows in zip(plain_fold, fold, strict=True):
            assert sorted(copies[rows]) == np.repeat(plain_rows, 3).tolist()


def test_an_interval_counts_copies_once_and_the_split_mentions_them():
    units, noun = independent_units(4, copies=np.array([7, 2, 7, 2]))
    assert (units.tolist(), noun) == ([0, 1, 0, 1], "distinct signals")
    assert "copy" in how_split(copies=units) and "copy" not in how_split(copies=np.arange(4))


def test_a_class_that_only_repeats_another_still_trains():
    classes, copies = np.repeat([0, 1], [10, 1]), np.r_[np.arange(10), 3]
    for trial in range(10):
        train, _ = split_rows(classes, None, 0, trial, copies=copies)
        assert {3, 10} <= set(train)


def test_too_few_distinct_signals_are_named_as_the_cause():
    classes = np.repeat([0, 1], 5)
    with pytest.raises(InputError, match="10 signals are copies of only 2"):
        split_rows(classes, None, 0, 0, copies=classes)


def test_copies_under_different_labels_get_a_warning():
    with pytest.warns(UserWarning, match="1 signal repeated an earlier one under a different"):
        check_for_leaks(noise(9)[[*range(9), 0]], np.arange(10) % 2)


def test_a_given_split_that_shares_copies_does_not_test_them():
    rows = np.array([*range(20), 0, 1])
    with pytest.warns(UserWarning, match="of 2 of the 7 test signals"):
        copies = check_for_leaks(noise(20)[rows], rows % 2, given=15)
    assert split_rows(rows % 2, 15, 0, 0, copies=copies)[1].tolist() == [15, 16, 17, 18, 19]


def test_oversampling_gets_a_warning_but_a_stray_copy_does_not():
    rows = np.tile(np.arange(20), 2)
    with pytest.warns(UserWarning, match="20 of the 40 signals"):
        assert check_for_leaks(noise(20)[rows], rows % 2).tolist() == rows.tolist()
    with warnings.catch_warnings(action="error"):
        check_for_leaks(noise(20)[rows[:21]], rows[:21] % 2)


RNG = np.random.default_rng(1)
NOISE, TIME = RNG.normal(size=(200, 100)), np.arange(100)
PATTERN, GAINS = RNG.normal(size=100), RNG.uniform(1, 3, (200, 1))


def cut(recordings, step):
    return sliding_window_view(recordings, 40, axis=1)[:, ::step].reshape(-1, 40, 1)


@pytest.mark.parametrize("step", [1, 10, 25])
@pytest.mark.parametrize(
    "recordings",
    [NOISE, NOISE.round(2), 1e-9 * NOISE.cumsum(axis=1), (2000 + 50 * NOISE).round()],
    ids=["noise", "rounded", "tiny", "counts"],
)
def test_shuffled_windows_are_put_back_into_their_recordings(recordings, step):
    windows = cut(recordings[:20], step)
    order = np.random.default_rng(0).permutation(len(windows))
    recording, place = np.divmod(order, len(windows) // 20)
    groups, spans, _ = find_related(windows[order], recording % 2)
    assert len(set(groups)) == len(set(zip(groups, recording, strict=True))) == 20
    assert len(set(zip(groups, spans[:, 1] - step * place, strict=True))) == 20


@pytest.mark.parametrize("digits", ["%.17g", "%.6g", "%.4f"])
@pytest.mark.parametrize("step", [1, 10, 20])
@pytest.mark.parametrize("recordings", [NOISE, NOISE.cumsum(axis=1)], ids=["noise", "walk"])
def test_windows_that_were_each_normalised_are_put_back_too(recordings, step, digits):
    windows = np.char.mod(digits, zscore(cut(recordings[:20], step), axis=1)).astype(float)
    recording = np.arange(len(windows)) // (len(windows) // 20)
    groups = find_related(windows, recording % 2).groups
    assert len(set(groups)) == len(set(zip(groups, recording, strict=True))) == 20


def test_rescaled_copies_are_found_beside_a_gap_and_a_flat_channel():
    signals = np.stack([NOISE[:50], NOISE[50:100], np.full((50, 100), 9.81)], axis=2)
    signals[:, 30, 0] = np.nan
    copies = find_copies(np.r_[signals, signals * [1.1, 1000, 1] + [5, 0, 0.3]])
    assert copies.tolist() == [*range(50)] * 2


def test_a_stimulus_that_all_signals_share_does_not_tie_them():
    assert search(np.stack([PATTERN * (2 + NOISE[:, :1] ** 2), NOISE], axis=2))[0] == []


def test_windows_of_a_single_recording_are_split_in_blocks_that_share_no_value():
    windows, classes = cut(NOISE[:10].reshape(1, -1), 10), np.arange(97) // 49
    for train, test in fold_rows(classes, 5, 0, *find_related(windows, classes)):
        assert len(train) > 50 and not np.isin(windows[test], windows[train]).any()


@pytest.mark.parametrize("digits", ["%.1f", "%.4f", "%.3g", "%.6g"])
def test_rounded_copies_are_found(digits):
    rounded = np.char.mod(digits, NOISE[:50]).astype(float)
    assert find_copies(np.r_[NOISE[:50], rounded][..., None]).tolist() == [*range(50)] * 2


def test_a_copy_that_was_saved_as_sound_is_found():
    sounds = np.r_[NOISE[:50], (NOISE[:50] * 2**13).round() / 2**13] / 4
    assert find_copies(sounds[..., None]).tolist() == [*range(50)] * 2


def test_a_stretch_in_the_middle_of_two_signals_ties_them():
    signals = NOISE[:20].copy()
    signals[7, 10:60] = signals[3, 30:80]
    groups = find_related(signals[..., None], np.arange(20) % 2).groups
    assert groups[3] == groups[7] and len(set(groups)) == 19


@pytest.mark.parametrize(
    "signals",
    [
        PATTERN + 1e-3 * NOISE,
        (100 * PATTERN + NOISE / 2).round(),
        (5 * np.sin(TIME / 2 + NOISE[:, :1]) + NOISE / 2).round(),
        np.sign(NOISE),
        NOISE.cumsum(axis=1).clip(-3, 3),
        np.where(TIME < 60, PATTERN, NOISE),
        np.where(TIME < 40, NOISE, 0),
        GAINS * np.sin(TIME / 2),
        GAINS * np.exp(-((TIME - 50) ** 2) / 200),
        GAINS * np.sign(np.sin(TIME / 3)),
        GAINS * PATTERN + 1e-3 * NOISE,
    ],
    ids=[
        *["alike", "alike counts", "coarse", "binary", "clipped", "preamble", "padded"],
        *["sines", "pulses", "squares", "alike but for a gain"],
    ],
)
def test_signals_that_are_merely_alike_are_not_tied(signals):
    assert search(signals[..., None])[0] == []
    assert not search(signals[:100, :, None])[1].knows(signals[100:, :, None]).any()


def test_a_fingerprint_knows_copies_rounded_copies_and_overlaps():
    _, fingerprint = search(NOISE[:50, :60, None])
    new = [NOISE[0, :60], NOISE[1, :60].round(2), NOISE[2, 30:], NOISE[3, 60:], NOISE[60]]
    assert fingerprint.knows([x[:, None] for x in new]).tolist() == [1, 1, 1, 0, 0]


COUNT = np.arange(2000.0)
JITTER = NOISE.ravel()[:2000]


@pytest.mark.parametrize(
    ("channel", "is_suspect"),
    [
        (COUNT // 200, True),  # a person's number
        (COUNT % 256, True),  # a counter that wraps
        (COUNT // 70, True),  # a clock that ticks more slowly than the samples come
        (0.02 * COUNT + 0.02 * JITTER, True),  # a clock with jitter
        (COUNT % 50, False),  # the time within each signal
        (np.repeat(JITTER[:40], 50), False),  # a measurement that keeps still
        (20 + COUNT / 1000 + 0.05 * JITTER, False),  # a temperature that rises
        ((np.sqrt(COUNT % 50) + 1) * np.repeat(5 + JITTER[:40], 50), False),  # charging curves
    ],
)
def test_counters_and_identifiers_are_told_from_measurements(channel, is_suspect):
    signals = np.c_[NOISE.ravel()[-2000:], channel].reshape(40, 50, 2)
    assert list(suspect_channels(signals)) == [1] * is_suspect


def test_a_stray_column_is_found_but_not_the_edge_of_an_image():
    assert list(suspect_steps(np.c_[np.arange(200) // 20, (9 * NOISE).round()])) == [0]
    assert list(suspect_steps(np.c_[NOISE, np.arange(200) % 7])) == [100]
    assert not suspect_steps(np.c_[NOISE[:, 0] > 0, NOISE])


@pytest.mark.parametrize("prepare", [np.asarray, zscore], ids=["raw", "normalised"])
def test_large_data_is_searched_in_blocks_with_few_hashes(prepare, monkeypatch):
    monkeypatch.setattr(hashing, "_BLOCK_SAMPLES", 1000)
    monkeypatch.setattr(hashing, "_MOST_HASHES", 2000)
    windows = sliding_window_view(NOISE.reshape(20, -1), 200, axis=1)[:, ::100].reshape(-1, 200)
    windows, recording = prepare(windows.T).T[..., None], np.arange(180) // 9
    *_, grid = hashing.Grid.all_for(windows)
    assert len(grid.stretches(24)[1]) <= 32 * len(windows)
    groups = find_related(windows, recording % 2).groups
    assert len(set(groups)) == len(set(zip(groups, recording, strict=True))) == 20
    assert search(windows[:90])[1].knows(windows).tolist() == [True] * 90 + [False] * 90
