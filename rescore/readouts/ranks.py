"""How many principal components the data can supply."""

import numpy as np
from numpy.typing import ArrayLike

_RARE = 1 / 4  # of the mean size of a class


def largest_rank(class_sizes: ArrayLike, width: int, balanced: bool = False) -> int:
    """At most the size of the smallest class, so that all subspaces are equally wide.

    A rare class makes do with what it spans, and holds the others back only if ``balanced``; a
    class of one never does. A subspace as wide as the vectors would explain them all.
    """
    sizes = np.atleast_1d(class_sizes)
    counted = sizes[(sizes > 1) & (balanced | (sizes >= _RARE * sizes.mean()))]
    return max(1, min(int(counted.min(initial=sizes.max())), width - 1))
