"""A signal belongs to the class whose nearest members span a subspace that passes closest to it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_NEIGHBOURS = 30
_STIFFNESS = 0.1  # suits vectors of length 1


@dataclass(frozen=True)
class LocalSubspaceReadout:
    """``d_k = min |b - sum w_i m_i|^2 + stiffness |w|^2`` over weights that sum to 1.

    The ``m_i`` are the members of class k nearest to b. The second term keeps the subspace from
    reaching far past them. ``members`` is sorted by class, and class k ends at ``ends[k]``.
    """

    members: np.ndarray
    ends: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, classes: np.ndarray) -> Self:
        """From (signals, features) vectors and their classes, numbered from 0."""
        members = vectors[np.argsort(classes, kind="stable")].astype(np.float32)  # half the file
        return cls(members, np.cumsum(np.bincount(classes)))

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """(signals, classes): ``-d_k``."""
        by_class = np.split(self.members, self.ends[:-1])
        return -np.column_stack([_distances(vectors, part.astype(float)) for part in by_class])


def _distances(vectors: np.ndarray, members: np.ndarray) -> np.ndarray:
    count = min(_NEIGHBOURS, len(members))
    remoteness = np.square(members).sum(axis=1) - 2 * vectors @ members.T
    offsets = members[np.argpartition(remoteness, count - 1, axis=1)[:, :count]]
    offsets -= vectors[:, None]
    # The least w' G w over weights that sum to 1 is 1 / (1' G^-1 1).
    gram = offsets @ offsets.mT + _STIFFNESS * np.eye(count)
    return 1 / np.linalg.solve(gram, np.ones(count)).sum(axis=1)
