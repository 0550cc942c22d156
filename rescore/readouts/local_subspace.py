"""A signal belongs to the class whose nearest members span a subspace that passes closest to it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_NEIGHBOURS = 30
_STIFFNESS = 0.1  # suits vectors of length 1
_MOST_MEMBERS = 2000  # per class, which bounds the model's size and the time to score a signal


@dataclass(frozen=True)
class LocalSubspaceReadout:
    """``d_k = min |b - sum w_i m_i|^2 + stiffness |w|^2`` over weights that sum to 1.

    The ``m_i`` are the members of class k nearest to b. The second term keeps the subspace from
    reaching far past them. ``members`` is sorted by class, and class k ends at ``ends[k]``.
    """

    members: np.ndarray
    ends: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> Self:
        """From (signals, features) vectors and their classes, numbered from 0."""
        by_class = [np.flatnonzero(classes == index) for index in range(classes.max() + 1)]
        kept = [rng.permutation(rows)[:_MOST_MEMBERS] for rows in by_class]
        members = vectors[np.concatenate(kept)].astype(np.float32)
        return cls(members, np.cumsum([len(rows) for rows in kept]))

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """(signals, classes): ``-d_k``."""
        by_class = np.split(self.members, self.ends[:-1])
        return -np.column_stack([_distances(vectors, members) for members in by_class])


def _distances(vectors: np.ndarray, members: np.ndarray) -> np.ndarray:
    count = min(_NEIGHBOURS, len(members))
    # In float64, so that rounding, which varies with the batch, does not swap neighbours.
    remoteness = np.einsum("mf,mf->m", members, members) - 2 * vectors @ members.astype(float).T
    offsets = members[np.argpartition(remoteness, count - 1, axis=1)[:, :count]]
    offsets -= vectors[:, None].astype(np.float32)
    # The least w' G w over weights that sum to 1 is 1 / (1' G^-1 1).
    gram = offsets @ offsets.mT + _STIFFNESS * np.eye(count)
    return 1 / np.linalg.solve(gram, np.ones(count)).sum(axis=1)
