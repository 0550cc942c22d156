"""Ridge regression on more time steps than fit in memory.

The steps arrive in pieces. Only the triangular factor R of the matrix ``[1, states, targets]`` is
kept, whose size does not depend on the number of steps. Unlike the normal equations, R does not
square the condition number, which matters when a smooth series is predicted to many digits.

A large problem whose penalty is known gets its R from the normal equations all the same, which is
five times as fast, unless the penalty is so small that the weights would lose their precision.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

# The penalties to try, as multiples of the mean sum of squares of a centred node.
RELATIVE_PENALTIES = 10.0 ** np.arange(-16, 3)
# A direction in which the states vary by less than this share of their size is rounding error.
_PRECISION = 1e-12
_ROUNDING = 1e-15  # of a sum of products, relative to the lengths of its two columns
_BLOCK_STEPS = 1024  # Shorter pieces are joined, since each update reads and writes the whole of R.
_MANY_NODES = 256  # With fewer, a QR decomposition takes little longer than running the reservoir.
# Relative errors of weights from the normal equations. Those above the first are corrected by
# another pass over the steps, and above the second the normal equations are given up.
_NEGLIGIBLE, _CORRECTABLE = 1e-7, 1e-3

Piece = tuple[np.ndarray, np.ndarray]  # (time, nodes) states, and their (time, outputs) targets
Pieces = Callable[[], Iterable[Piece]]


@dataclass(frozen=True)
class LeastSquares:
    """A regression of targets on reservoir states, compressed to the R of a QR decomposition."""

    nodes: int
    factor: np.ndarray  # R, a square matrix with 1 + nodes + outputs columns
    penalty: float = 0.0  # the ridge penalty that R includes already

    @classmethod
    def empty(cls, nodes: int, outputs: int) -> Self:
        """Return a least-squares problem to which no time steps have been added yet."""
        size = 1 + nodes + outputs
        return cls(nodes, np.zeros((size, size)))

    @classmethod
    def of(cls, pieces: Pieces, penalty: float = 0.0) -> Self:
        """Return the problem over all the ``pieces``, which may be asked for more than once.

        Give the ``penalty`` if it is known. The result then serves only for ``weights`` with that
        penalty or a larger one, and for adding more steps.
        """
        first = next(later := iter(pieces()))
        nodes, outputs = first[0].shape[1], first[1].shape[1]
        once: Iterable[Piece] = chain([first], later)
        if penalty and nodes >= _MANY_NODES:
            factor = _factor_of_normal_equations(once, pieces, nodes, outputs, penalty)
            if factor is not None:
                return cls(nodes, factor, penalty)
            once = pieces()
        return cls.empty(nodes, outputs)._with_rows(_blocks(once, nodes, outputs))

    def with_steps(self, states: np.ndarray, targets: np.ndarray) -> Self:
        """Return a copy that also covers these (time, nodes) states and their targets."""
        return self._with_rows(_blocks([(states, targets)], self.nodes, targets.shape[1]))

    def joined(self, other: Self) -> Self:
        """Return the least-squares problem over the time steps of both this one and ``other``."""
        return replace(self._with_rows([other.factor]), penalty=self.penalty + other.penalty)

    def penalties(self) -> np.ndarray:
        """Return a logarithmic grid of ridge penalties, scaled to the spread of the states."""
        scale = np.square(self.factor[1:, 1 : 1 + self.nodes]).sum() / self.nodes
        return RELATIVE_PENALTIES * scale

    def weights(self, penalties: np.ndarray) -> np.ndarray:
        """Return the ridge solution for each penalty, as (penalties, 1 + nodes, outputs).

        The first row of each solution is the intercept, which is not penalised.
        """
        if self.penalty and (penalties == self.penalty).all():
            from scipy.linalg import solve_triangular  # here, since it is slow to import

            top = np.hsplit(self.factor[: 1 + self.nodes], [1 + self.nodes])
            return np.array([solve_triangular(*top, check_finite=False)] * len(penalties))
        # The column of ones comes first, so the rows below the first describe centred data.
        nodes, outputs = slice(1, 1 + self.nodes), slice(1 + self.nodes, None)
        rounding = _PRECISION * np.abs(self.factor[:, nodes]).max()
        # With fewer steps than nodes, the last rows fade towards zero, which an SVD may fail on.
        centred = self.factor[nodes]
        centred = centred[np.abs(centred[:, nodes]).max(axis=1) > 1e-3 * rounding]
        left, singular, right = _svd(centred[:, nodes])
        rank = np.count_nonzero(singular > rounding)
        gains = singular[:rank] / (singular[:rank] ** 2 + (penalties[:, None] - self.penalty))
        projected = left[:, :rank].T @ centred[:, outputs]
        slopes = right[:rank].T @ (gains[:, :, None] * projected)
        means = self.factor[0] / self.factor[0, 0]
        intercepts = means[outputs] - means[nodes] @ slopes
        return np.concatenate([intercepts[:, None], slopes], axis=1)

    def errors(self, weights: np.ndarray) -> np.ndarray:
        """Return each weight matrix's normalised mean squared error on the stored time steps.

        Each output's error is divided by its variance, and the outputs are averaged.
        """
        predictors, targets = np.split(self.factor, [1 + self.nodes], axis=1)
        squared_errors = np.square(predictors @ weights - targets).sum(axis=1)
        spreads = np.square(targets[1:]).sum(axis=0)
        is_constant = spreads <= (1e-12 * targets[0]) ** 2
        return (squared_errors / np.where(is_constant, 1, spreads)).mean(axis=1)

    def _with_rows(self, blocks: Iterable[np.ndarray]) -> Self:
        from scipy.linalg.lapack import dtpqrt  # here, since it is slow to import

        factor = np.array(self.factor, order="F")
        for rows in blocks:  # This QR decomposition spends no time on the triangle's zeros.
            factor = dtpqrt(0, min(32, len(factor)), factor, rows, overwrite_a=True)[0]
        return replace(self, factor=factor)


def _svd(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    try:
        return np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:  # The usual algorithm is faster, but does not always converge.
        from scipy.linalg import svd

        return svd(matrix, full_matrices=False, lapack_driver="gesvd")


def _factor_of_normal_equations(
    first_pass: Iterable[Piece], pieces: Pieces, nodes: int, outputs: int, penalty: float
) -> np.ndarray | None:
    """Return R with the penalty included, or None if the weights would not be precise.

    The rows of R that hold only the targets' residuals are left at zero.
    """
    from scipy.linalg import blas, lapack  # here, since it is slow to import

    size, offsets = 1 + nodes, None
    gram = np.zeros((size + outputs,) * 2, order="F")
    for rows in _blocks(first_pass, nodes, outputs):
        if offsets is None:  # Large means would drown the variation in rounding errors.
            offsets = np.append(0, rows[:, 1:].mean(axis=0))
        rows -= offsets
        blas.dsyrk(1.0, rows.T, beta=1.0, c=gram, overwrite_c=True)
    lengths = np.sqrt(gram.diagonal()[:size, None])
    gram[range(1, size), range(1, size)] += penalty
    triangle, has_failed = lapack.dpotrf(gram[:size, :size])
    if has_failed or offsets is None:
        return None
    weights = lapack.dpotrs(triangle, gram[:size, size:])[0]

    # Estimate the weights' relative error by solving for made-up rounding errors of the right size.
    rounding = _ROUNDING * lengths * np.random.default_rng(0).standard_normal((size, 1))
    error = np.linalg.norm(lengths * lapack.dpotrs(triangle, rounding)[0])
    if not error < _CORRECTABLE:
        return None
    remaining = error
    while remaining > _NEGLIGIBLE:
        gradient = -penalty * np.vstack([np.zeros(outputs), weights[1:]])
        intercepts = weights[0] + offsets[size:] - offsets[1:size] @ weights[1:]
        for states, targets in pieces():
            residuals = targets - intercepts - states @ weights[1:]
            gradient[0] += (total := residuals.sum(axis=0))
            gradient[1:] += states.T @ residuals - np.outer(offsets[1:size], total)
        weights += lapack.dpotrs(triangle, gradient)[0]
        remaining *= error

    factor = gram  # Its memory is used again.
    factor[:size, :size], factor[:size, size:], factor[size:] = triangle, triangle @ weights, 0
    factor[0] += factor[0, 0] * offsets
    return factor


def _blocks(pieces: Iterable[Piece], nodes: int, outputs: int) -> Iterator[np.ndarray]:
    """Yield the rows ``[1, states, targets]`` in blocks, each of which overwrites the last."""
    block, filled = np.empty((_BLOCK_STEPS, 1 + nodes + outputs)), 0
    for states, targets in pieces:
        while count := min(len(states), _BLOCK_STEPS - filled):
            parts = np.ones((count, 1)), states[:count], targets[:count]
            np.concatenate(parts, axis=1, out=block[filled : filled + count])
            states, targets, filled = states[count:], targets[count:], filled + count
            if filled == _BLOCK_STEPS:
                yield block
                filled = 0
    if filled:
        yield block[:filled]
