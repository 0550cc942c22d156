"""The sizes of a data set once it is split."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rescore.data.builtin import SIZES
from rescore.data.splits import split_rows
from rescore.io import archive
from rescore.readouts.weighting import largest_rank


@dataclass(frozen=True)
class Survey:
    class_sizes: list[int]  # the number of signals in each class, in the whole data set
    training_sizes: list[int]  # the number of training signals in each class
    steps: int  # the number of samples in a prepared signal
    channels: int  # the number of channels in a prepared signal
    length: int | None  # the number of samples in a signal as read, if all have the same
    is_split_fixed: bool = False  # whether every trial keeps the split that came with the data

    @classmethod
    def load(cls, split: str) -> Self:
        """Read the data's sizes from the file that holds a trial's training and test split."""
        return cls(**archive.peek(split, "survey"))

    @classmethod
    def of_builtin(cls, name: Any, split: dict[str, Any]) -> Self:
        """Return the sizes of a built-in set of digit images, without reading or downloading it."""
        side, parts = SIZES[name]
        classes = np.concatenate([np.repeat(np.arange(10), sizes) for sizes in parts])
        given = sum(parts[0]) if len(parts) > 1 else None
        train, _ = split_rows(classes, given, trial=0, **split)
        class_sizes, training_sizes = np.bincount(classes), np.bincount(classes[train])
        return cls(class_sizes.tolist(), training_sizes.tolist(), side**2, 1, side**2)

    def times(self, omega_step: int) -> int:
        """Return how often the state is read in a signal, at one in ``omega_step`` samples."""
        return len(range(0, self.steps, omega_step))

    def ranks(self, omega_step: int, ranks: list[int], headline_rank: int) -> tuple[list[int], int]:
        """Return the ranks to try, and the headline rank among them, clipped to fit the data."""
        limit = largest_rank(self.training_sizes, self.times(omega_step))
        clipped = sorted({min(rank, limit) for rank in [*ranks, headline_rank]})
        return clipped, min(headline_rank, limit)
