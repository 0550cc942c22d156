"""Decide which signals train and which test, so that no test signal is already familiar.

A signal's *row* is its index. Three optional arrays, with one entry per signal, say how signals
are related. ``rescore.data.leaks`` completes them from the values.

``groups``
    The person, session or recording that each signal comes from.
``spans``
    For windows cut from recordings: the recording's number, the first sample and the end.
``copies``
    A number that is the same for signals with the same values, up to rounding.

If there are several groups, each stays whole. Otherwise windows are split into blocks of time, and
other signals are drawn at random, class by class. A signal and its copy are never on both sides.
"""

import numpy as np

from rescore.support.errors import InputError

DEFAULT_TRAIN_FRACTION = 0.7
_TIME_BLOCKS = 20
_GROUPS_NAMED = 6

Fold = tuple[np.ndarray, np.ndarray]  # The rows to train on, and the rows to test on.


def split_rows(
    classes: np.ndarray,
    given: int | None,
    seed: int,
    trial: int,
    train_per_class: int | None = None,
    train_fraction: float | None = None,
    groups: np.ndarray | None = None,
    spans: np.ndarray | None = None,
    copies: np.ndarray | None = None,
) -> Fold:
    """Return the indices of the training signals and of the test signals for one trial of a study.

    A data set that came in two parts trains on its first ``given`` rows, unless a training size is
    asked for. Otherwise the split is drawn from ``seed`` and ``trial``, and trains on every class.
    A test signal that shares a sample with a training signal, or is a copy of one, is left out.
    """
    rows = np.arange(len(classes))
    originals = _originals(copies, len(classes))
    if given and not (train_per_class or train_fraction):
        test = unrelated(rows[given:], rows[:given], spans, originals)
        if not len(test):
            raise InputError(
                "Every test signal is a copy of a training signal, or overlaps one. Give other "
                "test signals, or set `split.train_fraction` to draw a split."
            )
        return rows[:given], test
    rng, is_train = np.random.default_rng([seed, trial]), np.zeros(len(classes), dtype=bool)
    size = train_per_class, train_fraction or DEFAULT_TRAIN_FRACTION
    units = _whole_groups(groups, originals)
    if units is not None:
        is_test = _choose_test_groups(classes, units, rng, *size)
        for members in _rows_by_key(classes):
            is_train[rng.permutation(members[~is_test[members]])[:train_per_class]] = True
    elif spans is not None:
        is_test = _hold_out_blocks(_runs(classes, spans, bool(train_per_class)), rng, *size)
        is_train = ~is_test
    else:
        for members in _rows_by_key(classes):
            # A class that only repeats signals of other classes must still train on something.
            distinct = members[originals[members] == members]
            distinct = distinct if len(distinct) else members[:1]
            is_train[rng.permutation(distinct)[: _training_count(len(distinct), *size)]] = True
        is_test = ~np.isin(originals, originals[is_train])
        is_train = is_train if train_per_class else ~is_test  # Copies follow their original.
    train = rows[is_train]
    test = unrelated(rows[is_test], train, spans, originals)
    if spans is not None or _has_copies(originals):
        _require_both(train, test, originals)
    return train, test


def fold_rows(
    classes: np.ndarray,
    folds: int,
    seed: int,
    groups: np.ndarray | None = None,
    spans: np.ndarray | None = None,
    copies: np.ndarray | None = None,
) -> list[Fold]:
    """Return the training and test rows of folds that together test each signal once.

    There are fewer than ``folds`` if the groups or the distinct signals are fewer. A training
    signal that shares a sample with a test signal, or is a copy of one, is left out of that fold.
    """
    rng, rows = np.random.default_rng(seed), np.arange(len(classes))
    originals = _originals(copies, len(classes))
    units = _whole_groups(groups, originals)
    if units is not None:
        tested_in = _deal_groups(classes, units, folds, rng)
    elif spans is not None:
        tested_in = _deal_blocks(classes, spans, folds)
    else:
        tested_in = _deal_signals(classes, originals, folds, rng)
    result = []
    for fold in np.unique(tested_in):
        test = rows[tested_in == fold]
        train = unrelated(rows[tested_in != fold], test, spans, originals)
        _require_both(train, test, originals)
        result.append((train, test))
    return result


def how_split(
    groups: np.ndarray | None = None,
    spans: np.ndarray | None = None,
    copies: np.ndarray | None = None,
) -> str:
    """Say how ``fold_rows`` and ``split_rows`` split such signals, in words to follow "Split"."""
    originals = None if copies is None else _originals(copies, len(copies))
    if groups is not None and _whole_groups(groups, originals) is not None:
        words = _by_group(groups, spans)
    elif spans is not None:
        words = "into blocks of time that share no sample, within each recording and class"
    else:
        words = "at random, class by class"
    if originals is not None and _has_copies(originals):
        words += ", with no signal and its copy on both sides"
    return words


def independent_units(
    count: int,
    groups: np.ndarray | None = None,
    spans: np.ndarray | None = None,
    copies: np.ndarray | None = None,
) -> tuple[np.ndarray, str]:
    """Number the units whose signals are right or wrong together, and name them in the plural.

    A unit is a group, a block of time, or else a signal with its copies. An interval counts them.
    """
    originals = _originals(copies, count)
    units = _whole_groups(groups, originals)
    if units is not None:
        return units, "groups"
    if spans is not None and count > _TIME_BLOCKS:
        place_in_time = np.argsort(np.lexsort((spans[:, 1], spans[:, 0])))
        return place_in_time * _TIME_BLOCKS // count, "blocks of time"
    return numbered(originals), "distinct signals" if _has_copies(originals) else "signals"


def numbered(names: np.ndarray) -> np.ndarray:
    """Return a number from 0 for each entry, where equal entries get the same number."""
    return np.unique(names, return_inverse=True)[1]


def _whole_groups(groups: np.ndarray | None, originals: np.ndarray | None) -> np.ndarray | None:
    """Number the groups, if there are several. One that holds only copies joins their group."""
    if groups is None:
        return None
    _, first_rows, numbers = np.unique(groups, return_index=True, return_inverse=True)
    if originals is not None:
        has_original = np.isin(numbers, numbers[originals])
        copied_group = numbers[originals[first_rows]]
        numbers = numbered(np.where(has_original, numbers, copied_group[numbers]))
    return numbers if numbers.any() else None


def _choose_test_groups(
    classes: np.ndarray,
    groups: np.ndarray,
    rng: np.random.Generator,
    per_class: int | None,
    fraction: float,
) -> np.ndarray:
    """Return whether each signal's group is held out for testing.

    The groups are tried in random order. One is held out if enough of every class is left, and if
    that brings training nearer to the size asked for or tests classes that no other group tests.
    """
    counts = class_counts(classes, groups)
    totals = counts.sum(axis=0)
    least = np.minimum(per_class or 1, totals)
    wanted = least if per_class else fraction * totals
    is_test, left = np.zeros(len(counts), dtype=bool), totals
    for group in rng.permutation(len(counts)):
        after = left - counts[group]
        gain = ((left - wanted) ** 2 - (after - wanted) ** 2) @ (1 / totals)
        is_untested = (left == totals)[counts[group] > 0].all()
        if (after >= least).all() and (gain > 0 or is_untested):
            is_test[group], left = True, after
    if not is_test.any():
        raise InputError(
            "No group can be held out for testing and leave enough of every class to train on. "
            "Record each class in more groups, train on fewer, or set the option `group` to none."
        )
    return is_test[groups]


def _deal_groups(
    classes: np.ndarray, groups: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Let each group, the largest first, join the fold that so far has least of its classes."""
    counts = class_counts(classes, groups)
    shares = counts / counts.sum(axis=0)
    held = np.zeros((min(folds, len(counts)), counts.shape[1]))
    tested_in, order = np.zeros(len(counts), dtype=int), rng.permutation(len(counts))
    for group in order[np.argsort(-counts[order].sum(axis=1), kind="stable")]:
        tested_in[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[tested_in[group]] += shares[group]
    return tested_in[groups]


def class_counts(classes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return how many signals each group has of each class, as a (groups, classes) array."""
    classes = numbered(classes)
    counts = np.zeros((groups.max() + 1, classes.max() + 1), dtype=int)
    np.add.at(counts, (groups, classes), 1)
    return counts


def _by_group(groups: np.ndarray, spans: np.ndarray | None) -> str:
    names = list(dict.fromkeys(map(str, groups)))
    is_by_recording = spans is not None and len(names) == len(np.unique(spans[:, 0]))
    noun = "recording" if is_by_recording else "group"
    shown = ", ".join(names[:_GROUPS_NAMED]) + (", ..." if len(names) > _GROUPS_NAMED else "")
    return f"by {noun}, keeping each of the {len(names)} {noun}s whole ({shown})"


def _hold_out_blocks(
    runs: list[np.ndarray], rng: np.random.Generator, per_class: int | None, fraction: float
) -> np.ndarray:
    """Return whether each window is tested, when one stretch of time in each run is."""
    is_test = np.zeros(sum(map(len, runs)), dtype=bool)
    for run in runs:
        count = _training_count(len(run), per_class, fraction)
        start = rng.integers(count + 1)  # The block lies anywhere, so that trials differ.
        is_test[run[start : start + len(run) - count]] = True
    return is_test


def _training_count(available: int, per_class: int | None, fraction: float) -> int:
    wanted = per_class or round(fraction * available)
    return max(1, min(wanted, available - 1))


def _deal_blocks(classes: np.ndarray, spans: np.ndarray, folds: int) -> np.ndarray:
    tested_in = np.zeros(len(classes), dtype=int)
    for turn, run in enumerate(_runs(classes, spans, across_recordings=False)):
        blocks = np.arange(len(run)) * folds // len(run)
        # Runs too short for every fold begin at different folds, so that the folds stay even.
        tested_in[run] = blocks if len(run) >= folds else (blocks + turn) % folds
    return tested_in


def _deal_signals(
    classes: np.ndarray, originals: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Deal the distinct signals to the folds like cards, class by class. Copies follow them."""
    distinct = np.unique(originals)
    shuffled = [rng.permutation(distinct[members]) for members in _rows_by_key(classes[distinct])]
    tested_in = np.zeros(len(classes), dtype=int)
    tested_in[np.concatenate(shuffled)] = np.arange(len(distinct)) % folds
    return tested_in[originals]


def _rows_by_key(keys: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(keys[order][1:] != keys[order][:-1]) + 1)


def _runs(classes: np.ndarray, spans: np.ndarray, across_recordings: bool) -> list[np.ndarray]:
    """Return the indices of each class's windows in time order, per recording or across all."""
    recordings, starts = spans[:, 0], spans[:, 1]
    keys = numbered(classes)
    if not across_recordings:
        keys = keys * (recordings.max() + 1) + recordings
    return [rows[np.lexsort((starts[rows], recordings[rows]))] for rows in _rows_by_key(keys)]


def _originals(copies: np.ndarray | None, count: int) -> np.ndarray:
    """Return, for each of ``count`` signals, the row of the first of its copies."""
    if copies is None:
        return np.arange(count)
    _, first_rows, numbers = np.unique(copies, return_index=True, return_inverse=True)
    return first_rows[numbers]


def _has_copies(originals: np.ndarray) -> bool:
    return bool((originals != np.arange(len(originals))).any())


def unrelated(
    rows: np.ndarray, others: np.ndarray, spans: np.ndarray | None, originals: np.ndarray
) -> np.ndarray:
    """Return those of the ``rows`` that neither copy nor overlap any of the rows ``others``."""
    rows = rows[~np.isin(originals[rows], originals[others])]
    if spans is None:
        return rows
    # Lay the recordings end to end, and count the others that are under way during each window.
    starts, ends = (spans[:, 1:] + spans[:, :1] * spans[:, 2].max()).T
    begun = np.searchsorted(np.sort(starts[others]), ends[rows])
    ended = np.searchsorted(np.sort(ends[others]), starts[rows], side="right")
    return rows[begun == ended]


def _require_both(train: np.ndarray, test: np.ndarray, originals: np.ndarray) -> None:
    if len(train) and len(test):
        return
    if _has_copies(originals):
        raise InputError(
            f"The {len(originals)} signals are copies of only {len(np.unique(originals))} distinct "
            "ones, and cannot be split without testing on a copy of a training signal. "
            "Give more signals that differ."
        )
    raise InputError(
        "There are too few signals to split, or too few windows that do not overlap. "
        "Give more data, or a shorter `window`."
    )
