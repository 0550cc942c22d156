"""The readout of the paper's Algorithm 2, which trains no output weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Self

import numpy as np

from rescore.features.base import Norm, norm_profile
from rescore.features.encoded import Vectors
from rescore.readouts.base import READOUTS, Readout, ReadoutGrid, ReadoutSettings, Tried, timed
from rescore.readouts.weighting import largest_rank
from rescore.support.settings import Shape, setting, whole_number

_SIGNALS_AT_ONCE = 256  # few enough that their projections stay in the CPU cache


@dataclass(frozen=True, kw_only=True)
class SubspaceSettings(ReadoutSettings):
    """The settings of the class subspaces."""

    rank: int = setting(
        15,
        whole_number(),
        "The number of dimensions of each class subspace (the paper's R), lowered if the data "
        "allows fewer.",
    )


@READOUTS.add("subspace", SubspaceSettings)
@dataclass(frozen=True)
class SubspaceReadout(Readout[SubspaceSettings]):
    """Gives a vector to the class whose subspace lies closest to it.

    The subspace of class k is spanned by the leading principal components ``U_k`` of its training
    vectors, which are not centred. The squared distance of a vector ``b`` is
    ``d_k = |b - U_k U_k' b|^2``. ``bases[k]`` holds the components as rows, followed by rows of
    zeros if the class spans fewer dimensions than the others.
    """

    bases: Annotated[np.ndarray, Shape("classes _ width")]

    @classmethod
    def fit(
        cls,
        vectors: Vectors,
        classes: np.ndarray,
        settings: SubspaceSettings,
        rng: np.random.Generator,
    ) -> Self:
        sizes, bases = np.bincount(classes), []
        for index in range(len(sizes)):
            members = np.asarray(vectors[np.flatnonzero(classes == index)])
            limit = largest_rank(sizes, members.shape[1], settings.class_weight == "balanced")
            bases.append(_basis(members, min(settings.rank, limit)))
        return cls(np.array(bases))

    def with_class(self, vectors: Vectors, place: int) -> Self:
        basis = _basis(np.asarray(vectors), self.bases.shape[1])
        return type(self)(np.insert(self.bases, place, basis, axis=0))

    def scores(self, vectors: Vectors) -> np.ndarray:
        """Return the share of each vector's squared length that lies in each class's subspace."""
        return self.scores_by_rank(vectors, [self.bases.shape[1]])[0]

    def scores_by_rank(
        self, vectors: Vectors, ranks: list[int], norm: Norm = "plain"
    ) -> np.ndarray:
        """Return the (ranks, signals, classes) scores that subspaces of each of the ranks give."""
        classes, depth, features = self.bases.shape
        vectors, components = np.asarray(vectors), self.bases.reshape(-1, features)
        is_counted = (np.arange(depth) < np.array(ranks)[:, None]).astype(float)
        scores = np.empty((classes, len(ranks), len(vectors)))
        for start in range(0, len(vectors), _SIGNALS_AT_ONCE):
            rows = slice(start, start + _SIGNALS_AT_ONCE)
            block = norm_profile(vectors[rows], norm)
            energy = np.einsum("sf,sf->s", block, block)
            explained = is_counted @ np.square(components @ block.T).reshape(classes, depth, -1)
            scores[:, :, rows] = explained / np.where(energy > 0, energy, 1)
        return scores.transpose(1, 2, 0)

    @classmethod
    def try_grid(
        cls,
        train: Vectors,
        classes: np.ndarray,
        test: Vectors,
        settings: SubspaceSettings,
        grid: ReadoutGrid,
        rng: np.random.Generator,
    ) -> Iterator[Tried]:
        """Try each rank and each norm of the grid. The vectors must not be squared already."""
        train, test = np.asarray(train), np.asarray(test)
        ranks = sorted({min(rank, max(train.shape[1] - 1, 1)) for rank in grid.ranks})
        timed_rank = grid.timed_rank and min(grid.timed_rank, ranks[-1])
        widest = replace(settings, rank=ranks[-1])
        for norm in grid.norms or ["plain"]:
            readout = cls.fit(norm_profile(train, norm), classes, widest, rng)
            for rank, scores in zip(ranks, readout.scores_by_rank(test, ranks, norm), strict=True):
                choice: dict[str, float | str] = {"norm": norm} if grid.norms else {}
                seconds = None
                if rank == timed_rank:
                    alone = cls(readout.bases[:, :rank]).scores_by_rank
                    _, seconds = timed(partial(alone, ranks=[rank], norm=norm), test)
                yield Tried(choice | {"rank": rank}, scores, seconds)


def principal_components(vectors: np.ndarray, rank: int) -> np.ndarray:
    """Return up to ``rank`` leading principal components of uncentred vectors, one in each row.

    A direction in which the vectors differ only by rounding is left out.
    """
    count, features = vectors.shape
    # The smaller Gram matrix is several times faster than an SVD, but loses weak directions.
    gram = vectors @ vectors.T if count < features else vectors.T @ vectors
    energies, directions = (part[..., ::-1] for part in _largest_eigenpairs(gram, rank))
    if len(energies) and energies[-1] > 1e-7 * energies[0]:
        return (directions / np.sqrt(energies)).T @ vectors if count < features else directions.T
    _, values, components = np.linalg.svd(vectors, full_matrices=False)
    rounding = values.max(initial=0) * max(vectors.shape) * np.finfo(float).eps
    return components[values > rounding][:rank]


def _largest_eigenpairs(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the ``count`` largest eigenvalues in rising order, and their vectors as columns.

    For a few vectors of many, LAPACK's steps take half the time of any of its complete drivers.
    """
    if gram.dtype == float and 0 < 4 * count < len(gram):
        from scipy.linalg import lapack  # here, since it is slow to import

        size, work = len(gram), 16 * len(gram)
        reflectors, diagonal, beside, scales, _ = lapack.dsytrd(gram.T, lower=True, lwork=work)
        values = lapack.dsterf(diagonal, beside)[0][-count:]
        one_block = np.ones(size), np.full(size, size)
        vectors, failures = lapack.dstein(diagonal, beside, values, *one_block)
        if not failures and np.isfinite(vectors).all():
            vectors[1:] = lapack.dormqr("L", "N", reflectors[1:, :-1], scales, vectors[1:], work)[0]
            return values, vectors
    values, vectors = np.linalg.eigh(gram)
    return values[-count:], vectors[:, -count:]


def unit(vectors: np.ndarray) -> np.ndarray:
    """Return the rows scaled to length 1. A row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def _basis(members: np.ndarray, rank: int) -> np.ndarray:
    components = principal_components(members, rank)
    return np.pad(components, ((0, rank - len(components)), (0, 0)))
