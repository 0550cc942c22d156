"""Rearrange an echo state network's weights into the order in which its kernels read them.

Every arrangement keeps a node's weights in the order of their columns, and pads only with zeros.
The choice of arrangement therefore changes the speed, but never the states.
"""

from typing import NamedTuple, Self

import numpy as np

from rescore.kernels.interface import (
    DENSE,
    NODE_GROUP,
    SPARSE,
    WIDTH,
    WINDOWED,
    Matrix,
)
from rescore.kernels.runtime import aligned_zeros

# The time that the kernel takes for a line of weights in each layout, as measured.
_COST_OF_LINE = {DENSE: 1.0, WINDOWED: 1.5, SPARSE: 4.5}


class Links(NamedTuple):
    """The weights of a matrix with a row for each node, listed row by row without the zeros."""

    nodes: int
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        """List the weights of a matrix whose entries, if it is sparse, are in order."""
        nodes, width = matrix.shape
        if isinstance(matrix, np.ndarray):
            places = np.flatnonzero(matrix != 0)  # `np.nonzero` takes several times as long.
            return cls(nodes, *np.divmod(places, width), matrix.take(places))
        rows = np.arange(nodes).repeat(np.diff(matrix.indptr))
        return cls(nodes, rows, matrix.indices.astype(np.intp), matrix.data)


def paired_rows(links: Links) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List the non-zero weights for the kernel for many signals, which sums two rows at once.

    Rows with similar numbers of weights are paired, and the shorter one is padded with zeros. A
    row that is left over is paired with itself. An *entry* is one weight from each row of a pair.

    The first result has a row for each pair: its two nodes' offsets in a tile, and the index at
    which its entries end. The second has the offsets of the two values that each entry multiplies,
    in 32 bits each. The third has the two weights of each entry.
    """
    counts = np.bincount(links.rows, minlength=links.nodes)
    order = np.argsort(counts)
    pairs = np.append(order, order[-1:] if len(order) % 2 else order[:0]).reshape(-1, 2)
    lengths = counts[pairs[:, 1]]
    nodes = pairs.repeat(lengths, axis=0)
    place = _places_in_runs(lengths)[:, None]
    chosen = (counts.cumsum() - counts)[nodes] + place
    sources = links.columns.take(chosen, mode="clip")
    values = np.where(place < counts[nodes], links.values.take(chosen, mode="clip"), 0.0)
    offsets = (sources[:, 0] | sources[:, 1] << 32) * WIDTH
    return np.column_stack([pairs * WIDTH, lengths.cumsum()]), offsets, values.ravel()


class PackedWeights(NamedTuple):
    """The recurrent weights as the kernel for one sequence reads them.

    The nodes are cut into groups of ``NODE_GROUP``. A *line* holds one weight for each node of a
    group, and the kernel multiplies a whole line at once.

    In the layout ``DENSE``, a group has a line for every column. ``SPARSE`` leaves each node's
    zeros out, and groups nodes with about equally many weights. ``WINDOWED`` leaves them out too,
    but all the weights of a line come from one *window* of ``NODE_GROUP`` columns. That takes more
    padding, but AVX-512 can fetch the matching values of the state far faster.
    """

    layout: int
    weights: np.ndarray  # (lines, NODE_GROUP)
    starts: np.ndarray  # the index of each group's first line, and then the number of lines
    # SPARSE: the column of each weight. WINDOWED: the first column of each line's window.
    columns: np.ndarray = np.empty(0, np.uint32)
    # SPARSE: each node's place in the groups. WINDOWED: a line's places in its window, 4 bits each.
    picks: np.ndarray = np.empty(0, np.uint64)


def padded_size(nodes: int) -> int:
    """Return the number of nodes, rounded up to a multiple of the SIMD width ``NODE_GROUP``."""
    return -(-nodes // NODE_GROUP) * NODE_GROUP


def packed_for(w_res: Matrix) -> PackedWeights:
    """Return the recurrent weights in the layout that is fastest for them."""
    from rescore.kernels.target import has_avx512  # This imports LLVM, which takes a while.

    links = Links.of(w_res)
    windows = (padded_size(links.nodes) // NODE_GROUP) ** 2
    lines = {DENSE: windows * NODE_GROUP}
    # Windows that are mostly empty gain nothing, and would take long to count.
    has_full_windows = has_avx512() and len(links.rows) > 4 * windows
    for layout in [SPARSE, WINDOWED] if has_full_windows else [SPARSE]:
        lines[layout] = _counts(links, layout)[-1].sum()
    return packed(links, min(lines, key=lambda layout: lines[layout] * _COST_OF_LINE[layout]))


def packed(links: Links, layout: int) -> PackedWeights:
    """Return the weights in the layout ``DENSE``, ``SPARSE`` or ``WINDOWED``."""
    if layout != DENSE:
        return _without_zeros(links, layout)
    starts = links.nodes * np.arange(padded_size(links.nodes) // NODE_GROUP + 1)
    weights = aligned_zeros(starts[-1], NODE_GROUP)
    group, lane = np.divmod(links.rows, NODE_GROUP)
    weights[starts[group] + links.columns, lane] = links.values
    return PackedWeights(DENSE, weights, starts)


def _without_zeros(links: Links, layout: int) -> PackedWeights:
    counts, order, lines = _counts(links, layout)
    ends, seats = lines.cumsum().reshape(lines.shape), order.argsort()
    # In each window, a node's weights go to successive lines, from the window's first line on.
    first_lines = (ends - lines)[seats // NODE_GROUP].repeat(counts.ravel())
    line = first_lines + _places_in_runs(counts.ravel())
    places = line * NODE_GROUP + (seats % NODE_GROUP)[links.rows]

    weights = aligned_zeros(ends[-1, -1], NODE_GROUP)
    weights.ravel()[places] = links.values
    sources = np.zeros(weights.size, np.uint32)
    sources[places] = links.columns
    starts = np.append(0, ends[:, -1])
    if layout == SPARSE:
        return PackedWeights(SPARSE, weights, starts, sources, seats.astype(np.uint64))
    window_starts = NODE_GROUP * np.indices(lines.shape, np.uint32)[1]
    in_window = sources.reshape(-1, NODE_GROUP) % NODE_GROUP
    picks = in_window @ (1 << 4 * np.arange(NODE_GROUP, dtype=np.uint64))
    return PackedWeights(WINDOWED, weights, starts, window_starts.repeat(lines.ravel()), picks)


def _counts(links: Links, layout: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the weights per node and window, the nodes' order, and the lines per group and window.

    With ``SPARSE``, all the columns form one window.
    """
    size = padded_size(links.nodes)
    width = NODE_GROUP if layout == WINDOWED else size
    cells = links.rows * (size // width) + links.columns // width
    counts = np.bincount(cells, minlength=size * size // width).reshape(size, -1)
    order = np.arange(size) if layout == WINDOWED else counts[:, 0].argsort()
    return counts, order, counts[order].reshape(-1, NODE_GROUP, size // width).max(axis=1)


def _places_in_runs(lengths: np.ndarray) -> np.ndarray:
    """Count from 0 up to each of the lengths in turn, so that [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
