"""The recurrent weights of an echo state network, as a dense or a sparse matrix.

Nothing here takes memory for the zeros of a sparse matrix, or imports SciPy for a small dense one.
"""

from typing import Any

import numpy as np

from rescore.data.arrays import real_array
from rescore.kernels.interface import Matrix
from rescore.support.errors import InputError
from rescore.support.memory import require_memory

# A network is small if it has at most this many nodes. A larger one is drawn as a sparse matrix,
# unless its density exceeds _LARGEST_SPARSE. Changing either changes the weights that a seed gives.
_SMALL, _LARGEST_SPARSE = 500, 0.1
_MOST_DRAWS = 1000
_POWER, _MOST_RESTARTS = 32, 200


def checked_matrix(w_res: Any) -> Matrix:
    """Return a user's weights as a float64 array, or as a valid CSR array if they are sparse."""
    if not hasattr(w_res, "tocsr"):
        return real_array(w_res, "w_res")
    from scipy.sparse import csr_array

    matrix = csr_array(w_res)
    try:
        matrix.check_format()
        if (np.diff(matrix.indptr) < 0).any():  # SciPy skips this check if the last entry is 0.
            raise ValueError("`indptr` decreases")
    except ValueError as error:
        raise InputError(f"`w_res` is no valid sparse matrix: {error}.") from None
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    matrix.data = real_array(matrix.data, "w_res")
    return matrix


def side_by_side(w_res: Matrix, columns: np.ndarray) -> Matrix:
    """Return the recurrent weights with further columns on their right."""
    if isinstance(w_res, np.ndarray):
        return np.hstack([w_res, columns])
    from scipy import sparse

    return sparse.hstack([w_res, sparse.csr_array(columns)], format="csr")


def as_dense(matrix: Matrix) -> np.ndarray:
    """Return a matrix as an ndarray, with its zeros."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def ring_links(nodes: int, radius: float) -> Matrix:
    """Return the weights with which each node feeds the next."""
    if nodes <= _SMALL:
        return radius * np.roll(np.eye(nodes), 1, axis=0)
    from scipy.sparse import csr_array

    rows = np.arange(nodes)
    return csr_array((np.full(nodes, radius), (rows, np.roll(rows, 1))))


def random_links(
    nodes: int, density: float, distribution: str, radius: float, rng: np.random.Generator
) -> Matrix:
    """Draw each link with the probability ``density``, and scale all to the spectral radius."""
    draw = rng.standard_normal if distribution == "normal" else rng.random
    is_sparse = nodes > _SMALL and density <= _LARGEST_SPARSE
    # A sparse draw needs about eight numbers for each link, and a dense one three for each weight.
    needed = (nodes, round(8 * density * nodes) + 1) if is_sparse else (3 * nodes, nodes)
    require_memory("Weights and scratch space", needed, "Lower `nodes` or `density`.")
    for _ in range(_MOST_DRAWS):
        if is_sparse:
            from scipy.sparse import csr_array

            places = rng.choice(nodes**2, rng.binomial(nodes**2, density), replace=False)
            links = csr_array((draw(len(places)), np.divmod(places, nodes)), shape=(nodes, nodes))
        else:
            links = draw((nodes, nodes)) * (rng.random((nodes, nodes)) < density)
        drawn_radius = spectral_radius(links)
        if drawn_radius > 1e-6:  # A network without a cycle has radius 0, and cannot be scaled.
            return links * (radius / drawn_radius)
    raise InputError(
        f"A `density` of {density} leaves {nodes} nodes without a cycle of links, so the network "
        "would have no feedback. Raise `density` or `nodes`."
    )


def spectral_radius(matrix: Matrix) -> float:
    """Return the largest absolute value of an eigenvalue of a square matrix."""
    if matrix.shape[0] <= _SMALL:
        return _dense_radius(matrix)
    from scipy.sparse import csgraph, csr_array

    # Only links that lie on a cycle affect the eigenvalues, so each strongly connected set of nodes
    # is taken on its own. An iteration would not converge on the chains between them.
    matrix = csr_array(matrix)
    _, labels = csgraph.connected_components(matrix, connection="strong")
    sets = (np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) > 1))
    blocks = (matrix[nodes][:, nodes] for nodes in sets)
    radii = [_dense_radius(b) if b.shape[0] <= _SMALL else _iterated_radius(b) for b in blocks]
    alone = np.bincount(labels)[labels] == 1
    return float(max([np.abs(matrix.diagonal()[alone]).max(initial=0), *radii]))


def _dense_radius(matrix: Matrix) -> float:
    require_memory("Weights", matrix.shape, "Lower `nodes`, or raise `density`.")
    return float(np.abs(np.linalg.eigvals(as_dense(matrix))).max())


def _iterated_radius(matrix: Matrix) -> float:
    """Return the spectral radius of a large, strongly connected network by Arnoldi's iteration.

    The eigenvalues of random weights crowd at the rim of a disc, where the iteration is slow and
    often settles on one that is not the largest. A high power of the matrix spreads them apart.
    """
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigs

    nodes = matrix.shape[0]
    scale = np.linalg.norm(matrix.data) / np.sqrt(nodes)  # This keeps the power from overflowing.
    scaled = (matrix.toarray() if matrix.nnz > nodes**2 / 5 else matrix) / scale

    def power(vector: np.ndarray) -> np.ndarray:
        for _ in range(_POWER):
            vector = scaled @ vector
        return vector

    operator = LinearOperator(matrix.shape, power, dtype=float)
    try:
        found, _ = eigs(operator, k=2, v0=np.ones(nodes), tol=1e-10, maxiter=_MOST_RESTARTS)
    except ArpackError:  # A few long cycles have many eigenvalues of almost the same size.
        return _dense_radius(matrix)
    return float(scale * np.abs(found).max() ** (1 / _POWER))
