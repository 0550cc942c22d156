"""Round signals to a grid, and hash their stretches, a block of signals at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rescore.data.rounding import is_whole
from rescore.data.signals import Batch

LENGTHS = np.array([4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128])  # of the hashed stretches
_CHANNELS, _EXAMPLES = 4, 64  # So many channels are hashed, and so many signals choose them.
_GRIDS, _STEPS_PER_RADIAN, _BINS, _BLOCK_SAMPLES = 4, 10, 4093, 2**17
_GUESSED_BITS = 1  # A value's first bit does not count, since signals that are alike share that.
_MOST_HASHES, _HASHES_PER_SIGNAL = 2**21, 32  # The larger of these bounds the memory.


@dataclass(frozen=True)
class Grid:
    """Some channels of signals laid end to end, as whole numbers of steps of ``1 / scales``.

    A grid of shapes rounds the ratios of successive second differences instead, as angles. Those
    do not depend on a signal's gain and offset.
    """

    signals: Batch
    channels: np.ndarray
    scales: np.ndarray
    is_of_shapes: bool = False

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
        coarser, scales = [], 10 ** (decimals - np.arange(1, _GRIDS)[:, None])
        for starts, samples in cls(signals, channels, scales)._blocks():
            is_on_grid = is_whole(samples * scales[:, None])
            coarser.append(np.logical_and.reduceat(is_on_grid, starts - starts[0], 1).sum(axis=0))
        grids, counts = np.unique(np.vstack(coarser), axis=0, return_counts=True)
        for digits in grids[np.argsort(counts, kind="stable")[-_GRIDS:]]:
            yield cls(signals, channels, 10 ** (decimals - digits))

    @cached_property
    def edges(self) -> np.ndarray:
        """The place at which each signal starts, and then that at which the last one ends."""
        return np.cumsum([0, *map(len, self.signals)])

    def rows(self, places: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges[1:], places, side="right")

    @cached_property
    def bits(self) -> np.ndarray:
        """The information that each sample holds.

        That is as much as both its value and its second difference are rare in the data. So flat
        and straight stretches hold none, and coarsely quantised ones little.
        """
        examples = self.signals[:: 1 + self.edges[-1] // _MOST_HASHES]
        rarities = [list(map(_rarities, each)) for each in self._with_bends(self._joined(examples))]
        bits = np.zeros(self.edges[-1], np.uint8)
        for starts, samples in self._blocks():
            for (values, bends), own in zip(self._with_bends(samples), rarities, strict=True):
                rarity = np.minimum(own[0][values % _BINS], own[1][bends % _BINS])
                bits[starts[0] :][: len(samples)] += rarity * (bends != 0)
        bits[self.edges[:-1]] = bits[self.edges[1:] - 1] = 0
        return bits

    def hash_sums(self) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each block's place and running sums, whose differences are hashes of stretches."""
        for starts, samples in self._blocks():
            mixed = np.zeros(len(samples), np.uint64)
            for values in self._rounded(samples):
                mixed = _mixed(mixed + values.astype(np.uint64))
            yield starts[0], np.cumsum(_mixed(np.roll(mixed, 1) * 3 + mixed))

    def stretches(self, bits: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the start and the hash of each shortest stretch that holds so many bits.

        Of too many, a share is chosen by their first values, and so alike in every signal.
        """
        most, found = max(_MOST_HASHES, _HASHES_PER_SIGNAL * len(self.signals)), []
        for offset, sums in self.hash_sums():
            own = self.bits[offset:][: len(sums)]
            is_chosen = (sums[3:] - sums[:-3]) % int(1 + self.edges[-1] // most) == 0
            starts, bit_sums = np.flatnonzero(is_chosen & (own[1:-2] > 0)), own.cumsum(dtype=int)
            needed = np.searchsorted(bit_sums, bit_sums[starts] + bits) - starts + 2
            ends = starts + np.append(LENGTHS, len(sums) + 1)[np.searchsorted(LENGTHS, needed)]
            fits = offset + ends <= self.edges[1 + self.rows(offset + starts)]
            found.append((offset + starts[fits], sums[ends[fits] - 1] - sums[starts[fits]]))
        starts, hashes = map(np.concatenate, zip(*found, strict=True))
        return starts, hashes

    def _blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        count = 1 + len(self.signals) * _BLOCK_SAMPLES // self.edges[-1]
        for first in range(0, len(self.signals), count):
            yield self.edges[:-1][first:][:count], self._joined(self.signals[first : first + count])

    def _joined(self, signals: Batch) -> np.ndarray:
        samples = np.concatenate([x.take(self.channels, axis=1) for x in signals], dtype=float)
        return np.nan_to_num(samples).clip(-1e200, 1e200)

    def _rounded(self, samples: np.ndarray) -> np.ndarray:
        if self.is_of_shapes:
            bends = np.diff(samples, 2, axis=0, prepend=0, append=0)
            samples = np.arctan2(bends, np.roll(bends, 1, axis=0))
        scales = _STEPS_PER_RADIAN if self.is_of_shapes else self.scales
        return np.rint(samples * scales).clip(-1e15, 1e15).astype(np.int64).T

    def _with_bends(self, samples: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(x, np.diff(x, 2, prepend=0, append=0)) for x in self._rounded(samples)]


def _mixed(numbers: np.ndarray) -> np.ndarray:
    numbers = (numbers + 1) * np.uint64(0x9E3779B97F4A7C15)
    return (numbers ^ (numbers >> 32)) * np.uint64(0xBF58476D1CE4E5B9)


def _rarities(numbers: np.ndarray) -> np.ndarray:
    """Return, in whole bits, how seldom the numbers fall in each bin."""
    shares = np.maximum(np.bincount(numbers % _BINS, minlength=_BINS), 1) / len(numbers)
    return np.maximum(np.rint(-np.log2(shares)) - _GUESSED_BITS, 0).astype(np.uint8)
