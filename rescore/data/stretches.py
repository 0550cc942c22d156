"""Find signals that share a stretch of values, up to rounding, in close to linear time.

The values are rounded to a decimal grid, and every short stretch that is unlikely to recur by
chance gets a hash. Sorting the hashes suggests pairs of signals, whose own values then decide.
A stretch of about ten precise samples is enough, while coarse values need up to fifty. A last pass
hashes shapes instead, and so finds signals that were each normalised or rescaled. Copies that were
truncated or given noise are not found.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from rescore.data.hashing import LENGTHS, Grid
from rescore.data.rounding import agree, agree_rescaled, agreeing_rows, digests, patterns, sketches
from rescore.data.signals import Batch
from rescore.support.settings import Shape

# Two signals, and the sample of the first that lines up with the start of the second.
Pair = tuple[int, int, int]

_BITS, _PROOF = 24, 240  # The information in a hashed stretch, and in one that leaves no doubt.
_PARTNERS = 3  # For each signal, so many suggested pairs are compared.
_RARE = 3  # A stretch that more signals hold may be a pattern, such as a trigger pulse.
_RARE_HASHES = 10  # Fewer arise by chance where such a pattern ends.
_KEPT_PER_SIGNAL = 16


@dataclass(frozen=True)
class Fingerprint:
    """What a model keeps to know its training signals again: hashes, and a few values of each."""

    channels: Annotated[np.ndarray, Shape("hashed", "i", above=-1)]
    scales: Annotated[np.ndarray, Shape("hashed", above=0)]
    hashes: Annotated[np.ndarray, Shape("_", "u")]  # in rising order
    sketches: Annotated[np.ndarray, Shape("_ _")]

    def knows(self, signals: Batch) -> np.ndarray:
        """Return whether each signal is a training signal, or shares a stretch with one."""
        is_known, count = np.isin(digests(signals), self.hashes), len(self.sketches)
        both = np.vstack([self.sketches, sketches(signals)])
        for first, second in map(sorted, agreeing_rows(both)):
            if first < count <= second and (both[first] != both[second]).any():
                is_known[second - count] = True
        grid, known = Grid(signals, self.channels, self.scales), np.r_[self.hashes, np.uint64(0)]
        for offset, sums in grid.hash_sums():
            for length in LENGTHS:
                hashes = sums[length - 1 :] - sums[: 1 - length]
                is_found = known[np.searchsorted(self.hashes, hashes)] == hashes
                is_known[grid.rows(offset + np.flatnonzero(is_found))] = True
        return is_known


def search(signals: Batch, spans: np.ndarray | None = None) -> tuple[list[Pair], Fingerprint]:
    """Return enough pairs to link all signals that share values, and the signals' fingerprint.

    Overlaps that the ``spans`` of windows already show are left out.
    """
    hashes, sketched = digests(signals), sketches(signals)
    _, firsts, which = np.unique(hashes, return_index=True, return_inverse=True)
    pairs = [(x, row, 0) for row, x in enumerate(firsts[which]) if hashes[row] and x != row]
    alike = [(*rows, 0) for rows in set(agreeing_rows(sketched))]
    pairs += [pair for pair in alike if agree(*_overlap(signals, pair)).all()]
    for grid in Grid.all_for(signals):
        confirmed, repeats_itself = _confirmed(grid, spans)
        pairs += confirmed
    shaped = {pair for pair, _ in _suggested(replace(grid, is_of_shapes=True), spans)}
    common = patterns(sketched)
    for pair in sorted(shaped - set(pairs)):
        if common.isdisjoint(pair[:2]) and agree_rescaled(*_overlap(signals, pair)):
            pairs.append(pair)
    if not repeats_itself:  # Otherwise new signals would hold these stretches by chance.
        _, stretches = grid.stretches(3 * _BITS)
        step = 1 + len(stretches) // (_KEPT_PER_SIGNAL * len(signals))
        hashes = np.append(hashes, stretches[::step])
    return pairs, Fingerprint(grid.channels, grid.scales, np.sort(hashes[hashes > 0]), sketched)


def _confirmed(grid: Grid, spans: np.ndarray | None) -> tuple[list[Pair], bool]:
    """Return the pairs that agree wherever they overlap, or on a long stretch that few others hold.

    Also return whether the data repeats itself, which it does if most suggested pairs do neither.
    A short overlap then proves nothing.
    """
    proven, likely, failures = [], [], 0
    for pair, is_rare in _suggested(grid, spans):
        matches = agree(*_overlap(grid.signals, pair))
        sums = grid.bits[grid.edges[pair[0]] + pair[2] :][: len(matches)].cumsum(dtype=int)
        longest_run = np.diff(sums[np.r_[0, np.flatnonzero(~matches), -1]]).max()
        if longest_run >= _PROOF and (is_rare or matches.all()):
            proven.append(pair)
        elif matches.all():
            likely.append(pair)
        else:
            failures += 1
    repeats_itself = failures > len(proven) + len(likely)
    return proven if repeats_itself else proven + likely, repeats_itself


def _suggested(grid: Grid, spans: np.ndarray | None) -> Iterator[tuple[Pair, bool]]:
    """Yield the pairs that have the most hashes in common, and whether many of those are rare."""
    starts, hashes = grid.stretches(_BITS)
    ordered = np.sort(hashes)
    if not (ordered[1:] == ordered[:-1]).any():
        return
    _, numbers, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    starts, numbers = starts[counts[numbers] > 1], numbers[counts[numbers] > 1]
    rows, longest = grid.rows(starts), np.diff(grid.edges).max()
    places = starts - grid.edges[rows]
    # In this order, the neighbours among a stretch's holders are those that overlap the most.
    order = np.argsort(numbers * longest - places, kind="stable")
    rows, places, numbers = rows[order], places[order], numbers[order]
    found = np.array([rows[:-1], rows[1:], -np.diff(places)])
    is_pair = (np.diff(numbers) == 0) & (np.diff(rows) != 0)
    if spans is not None:
        is_pair &= (np.diff(spans[rows, 0]) != 0) | (np.diff(spans[rows, 1]) != found[2])
    shape = len(grid.signals), len(grid.signals), longest
    keys = np.ravel_multi_index(tuple(found[:, is_pair]), shape)
    keys, which, votes = np.unique(keys, return_inverse=True, return_counts=True)
    is_rare = np.bincount(which, counts[numbers[1:][is_pair]] <= _RARE) >= _RARE_HASHES
    firsts, seconds, shifts = np.unravel_index(keys, shape)
    ranks = np.arange(len(keys)) - np.searchsorted(firsts, firsts)
    for best in np.lexsort((-votes, firsts))[ranks < _PARTNERS]:
        if votes[best] > 1 or not grid.is_of_shapes:  # One shape in common is mostly chance.
            yield (int(firsts[best]), int(seconds[best]), int(shifts[best])), is_rare[best]


def _overlap(signals: Batch, pair: Pair) -> tuple[np.ndarray, np.ndarray]:
    first, second = signals[pair[0]][pair[2] :], signals[pair[1]]
    return first[: len(second)], second[: len(first)]
