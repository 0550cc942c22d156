"""Assign whole groups of signals, such as persons, to training or testing with balanced classes."""

import numpy as np

from rescore.support.errors import InputError


def numbered(names: np.ndarray) -> np.ndarray:
    """Return a number from 0 for each entry, where equal entries get the same number."""
    return np.unique(names, return_inverse=True)[1]


def whole_groups(groups: np.ndarray | None, originals: np.ndarray | None) -> np.ndarray | None:
    """Return each signal's group as a number from 0, or None if there are not several groups.

    ``originals`` holds, for each signal, the row of the first signal with the same values. A group
    that holds nothing but copies, such as a file saved twice, joins the group that it copies.
    """
    if groups is None:
        return None
    _, first_rows, numbers = np.unique(groups, return_index=True, return_inverse=True)
    if originals is not None:
        has_original = np.isin(numbers, numbers[originals])
        copied_group = numbers[originals[first_rows]]
        numbers = numbered(np.where(has_original, numbers, copied_group[numbers]))
    return numbers if numbers.any() else None


def choose_test_groups(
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


def deal_groups(
    classes: np.ndarray, groups: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Return each signal's fold in a cross-validation that keeps groups whole.

    Each group, the largest first, joins the fold that so far holds the least of its classes.
    """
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
