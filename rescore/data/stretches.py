"""Find signals that share a stretch of values, up to rounding, in close to linear time.

The values are rounded to a decimal grid, and every short stretch that is unlikely to recur by
chance gets a hash. Sorting the hashes suggests pairs of signals, whose own values then decide.
A stretch of about ten precise samples is enough, while coarse values need up to fifty. A last pass
hashes shapes instead, and so finds signals that were each normalised or rescaled. Copies that were
truncated or given noise are not found.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from rescore.data.rescaling import agree_rescaled, has_common_shape
from rescore.data.rounding import agree, agreeing_rows, digests, is_whole, sketches
from rescore.data.signals import Batch
from rescore.support.settings import Shape

# Two signals, and the sample of the first that lines up with the start of the second.
Pair = tuple[int, int, int]

_CHANNELS, _EXAMPLES = 4, 64  # So many channels are hashed, and so many signals choose them.
_GRIDS, _STEPS_PER_RADIAN = 4, np.array(10)
_LENGTHS = np.array([4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128])  # of the hashed stretches
_BITS, _PROOF = 24, 240  # The information in a hashed stretch, and in one that leaves no doubt.
_GUESSED_BITS = 1  # A value's first bit does not count, since signals that are alike share that.
_PARTNERS = 3  # For each signal, so many suggested pairs are compared.
_RARE = 3  # A stretch that more signals hold may be a pattern, such as a trigger pulse.
_RARE_HASHES = 10  # Fewer arise by chance where such a pattern ends.
_KEPT_PER_SIGNAL = 16


@dataclass(frozen=True)
class Fingerprint:
    """What a model keeps to know its training signals again: hashes, and a few values of each."""

    channels: Annotated[np.ndarray, Shape("hashed", "i", above=-1)]
    scales: Annotated[np.ndarray, Shape("hashed", above=0)]
    hashes: Annotated[np.ndarray, Shape("_", "u")]
    sketches: Annotated[np.ndarray, Shape("_ _")]

    def knows(self, signals: Batch) -> np.ndarray:
        """Return whether each signal is a training signal, or shares a stretch with one."""
        is_known, count = np.isin(digests(signals), self.hashes), len(self.sketches)
        both = np.vstack([self.sketches, sketches(signals)])
        for first, second in map(sorted, agreeing_rows(both)):
            if first < count <= second and (both[first] != both[second]).any():
                is_known[second - count] = True
        grid = _Grid(*_end_to_end(signals, self.channels), self.channels, self.scales)
        for length in _LENGTHS:
            hashes = grid.hash_sums[length - 1 :] - grid.hash_sums[: 1 - length]
            is_known[grid.rows(np.flatnonzero(np.isin(hashes, self.hashes)))] = True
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
    for grid in _Grid.all_for(signals):
        confirmed, repeats_itself = _confirmed(signals, grid, spans)
        pairs += confirmed
    shaped = {pair for pair, _ in _suggested(_Grid.of_shapes(signals, grid.channels), spans)}
    is_pattern = has_common_shape(sketched)
    for pair in sorted(shaped - set(pairs)):
        if not is_pattern[list(pair[:2])].any() and agree_rescaled(*_overlap(signals, pair)):
            pairs.append(pair)
    if not repeats_itself:  # Otherwise new signals would hold these stretches by chance.
        _, stretches = grid.stretches(3 * _BITS)
        step = 1 + len(stretches) // (_KEPT_PER_SIGNAL * len(signals))
        hashes = np.append(hashes, stretches[::step])
    return pairs, Fingerprint(grid.channels, grid.scales, np.unique(hashes[hashes > 0]), sketched)


class _Grid:
    """Some channels of signals laid end to end, as whole numbers of steps of ``1 / scales``."""

    def __init__(
        self, samples: np.ndarray, ends: np.ndarray, channels: np.ndarray, scales: np.ndarray
    ) -> None:
        self.ends, self.channels, self.scales = ends, channels, scales
        self.starts = np.r_[0, ends[:-1]]
        self.values = np.rint(samples * scales).clip(-1e15, 1e15).astype(np.int64)

    @classmethod
    def all_for(cls, signals: Batch) -> Iterator[Self]:
        """Yield the decimal grids that signals were rounded to, the most common last.

        The finest has a step of at most a hundredth of a channel's usual change between samples.
        """
        examples = signals[:: 1 + len(signals) // _EXAMPLES]
        changes = np.vstack([np.abs(np.diff(signal[:1000] / 2, axis=0)) for signal in examples])
        channels = np.sort(np.argsort(-(changes > 0).sum(axis=0), kind="stable")[:_CHANNELS])
        usual = [2 * np.median(x[x > 0]) if (x > 0).any() else 1 for x in changes.T[channels]]
        decimals = np.ceil(2 - np.log10(usual)).clip(-100, 100)
        samples, ends = _end_to_end(signals, channels)
        coarser = np.zeros((len(ends), len(channels)))
        for digits in range(1, _GRIDS):
            is_on_grid = is_whole(samples * 10 ** (decimals - digits))
            coarser += np.logical_and.reduceat(is_on_grid, np.r_[0, ends[:-1]])
        grids, counts = np.unique(coarser, axis=0, return_counts=True)
        for digits in grids[np.argsort(counts, kind="stable")[-_GRIDS:]]:
            yield cls(samples, ends, channels, 10 ** (decimals - digits))

    @classmethod
    def of_shapes(cls, signals: Batch, channels: np.ndarray) -> Self:
        """Return ratios of successive second differences as angles, free of gain and offset."""
        samples, ends = _end_to_end(signals, channels)
        bends = np.diff(samples, 2, axis=0, prepend=0, append=0)
        return cls(np.arctan2(bends, np.roll(bends, 1, axis=0)), ends, channels, _STEPS_PER_RADIAN)

    def rows(self, places: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.ends, places, side="right")

    @cached_property
    def hash_sums(self) -> np.ndarray:
        """Running sums, whose difference between two places is a hash of the stretch between."""
        samples = np.zeros(len(self.values), np.uint64)
        for channel in self.values.T:
            samples = _mixed(samples + channel.astype(np.uint64))
        return np.cumsum(_mixed(np.roll(samples, 1) * 3 + samples))

    @cached_property
    def bit_sums(self) -> np.ndarray:
        """Running sums of the information that the samples hold.

        A sample holds as much as both its value and its second difference are rare in the data. So
        flat and straight stretches hold none, and coarsely quantised ones little.
        """
        bits = np.zeros(len(self.values), dtype=int)
        for channel in self.values.T:
            bends = np.diff(channel, 2, prepend=0, append=0)
            rarity = np.minimum(_rarity(channel), _rarity(bends))
            bits += np.maximum(rarity - _GUESSED_BITS, 0) * (bends != 0)
        bits[self.starts] = bits[self.ends - 1] = 0
        return np.cumsum(bits)

    def stretches(self, bits: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the start and the hash of each shortest stretch that holds so many bits."""
        starts = np.flatnonzero(np.diff(self.bit_sums))
        needed = np.searchsorted(self.bit_sums, self.bit_sums[starts] + bits) - starts + 2
        lengths = np.append(_LENGTHS, self.ends[-1] + 1)[np.searchsorted(_LENGTHS, needed)]
        fits = starts + lengths <= self.ends[self.rows(starts)]
        starts, lasts = starts[fits], (starts + lengths - 1)[fits]
        return starts, self.hash_sums[lasts] - self.hash_sums[starts]


def _confirmed(signals: Batch, grid: _Grid, spans: np.ndarray | None) -> tuple[list[Pair], bool]:
    """Return the pairs that agree wherever they overlap, or on a long stretch that few others hold.

    Also return whether the data repeats itself, which it does if most suggested pairs do neither.
    A short overlap then proves nothing.
    """
    proven, likely, failures = [], [], 0
    for pair, is_rare in _suggested(grid, spans):
        matches = agree(*_overlap(signals, pair))
        sums = grid.bit_sums[grid.starts[pair[0]] + pair[2] :][: len(matches)]
        longest_run = np.diff(sums[np.r_[0, np.flatnonzero(~matches), -1]]).max()
        if longest_run >= _PROOF and (is_rare or matches.all()):
            proven.append(pair)
        elif matches.all():
            likely.append(pair)
        else:
            failures += 1
    repeats_itself = failures > len(proven) + len(likely)
    return proven if repeats_itself else proven + likely, repeats_itself


def _suggested(grid: _Grid, spans: np.ndarray | None) -> Iterator[tuple[Pair, bool]]:
    """Yield the pairs that have the most hashes in common, and whether many of those are rare."""
    starts, hashes = grid.stretches(_BITS)
    ordered = np.sort(hashes)
    if not (ordered[1:] == ordered[:-1]).any():
        return
    _, numbers, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    starts, numbers = starts[counts[numbers] > 1], numbers[counts[numbers] > 1]
    rows, longest = grid.rows(starts), (grid.ends - grid.starts).max()
    places = starts - grid.starts[rows]
    # In this order, the neighbours among a stretch's holders are those that overlap the most.
    order = np.argsort(numbers * longest - places, kind="stable")
    rows, places, numbers = rows[order], places[order], numbers[order]
    found = np.array([rows[:-1], rows[1:], -np.diff(places)])
    is_pair = (np.diff(numbers) == 0) & (np.diff(rows) != 0)
    if spans is not None:
        is_pair &= (np.diff(spans[rows, 0]) != 0) | (np.diff(spans[rows, 1]) != found[2])
    shape = len(grid.ends), len(grid.ends), longest
    keys = np.ravel_multi_index(tuple(found[:, is_pair]), shape)
    keys, which, votes = np.unique(keys, return_inverse=True, return_counts=True)
    is_rare = np.bincount(which, counts[numbers[1:][is_pair]] <= _RARE) >= _RARE_HASHES
    firsts, seconds, shifts = np.unravel_index(keys, shape)
    ranks = np.arange(len(keys)) - np.searchsorted(firsts, firsts)
    for best in np.lexsort((-votes, firsts))[ranks < _PARTNERS]:
        yield (int(firsts[best]), int(seconds[best]), int(shifts[best])), is_rare[best]


def _overlap(signals: Batch, pair: Pair) -> tuple[np.ndarray, np.ndarray]:
    first, second = signals[pair[0]][pair[2] :], signals[pair[1]]
    return first[: len(second)], second[: len(first)]


def _end_to_end(signals: Batch, channels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    samples = np.concatenate([signal[:, channels] for signal in signals], dtype=float)
    return np.nan_to_num(samples).clip(-1e200, 1e200), np.cumsum(list(map(len, signals)))


def _mixed(numbers: np.ndarray) -> np.ndarray:
    numbers = (numbers + 1) * np.uint64(0x9E3779B97F4A7C15)
    return (numbers ^ (numbers >> 32)) * np.uint64(0xBF58476D1CE4E5B9)


def _rarity(numbers: np.ndarray) -> np.ndarray:
    """Return, in whole bits, how seldom each whole number occurs among them all."""
    bins = numbers % 4093
    return np.rint(np.log2(len(bins) / np.maximum(np.bincount(bins), 1))).astype(int)[bins]
