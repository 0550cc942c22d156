"""What follows from the sizes of the classes: their weights, and the largest rank of a subspace."""

import numpy as np
from numpy.typing import ArrayLike

from rescore.support.settings import Allowed, either, number, one_of

_RARE = 1 / 4  # a class is rare if it has less than this share of the mean size of a class

# "balanced" gives every class the same total weight. A dict has a weight for each class.
ClassWeight = str | dict[int, float] | None

CLASS_WEIGHTS = either(
    one_of("balanced"),
    Allowed(
        "a dict from labels to numbers above 0",
        lambda value: isinstance(value, dict) and all(map(number(above=0).accepts, value.values())),
    ),
)


def is_uneven(sizes: np.ndarray | list[int]) -> bool:
    """Tell whether the largest class has more than ten times the signals of the smallest."""
    return max(sizes) > 10 * min(sizes)


def signal_weights(classes: np.ndarray, class_weight: ClassWeight) -> np.ndarray:
    """Return one weight per signal, from its class, scaled so that the weights average 1."""
    if isinstance(class_weight, dict):
        weights = np.array([class_weight[index] for index in classes], dtype=float)
    elif class_weight == "balanced":
        weights = 1 / np.bincount(classes)[classes]
    else:
        weights = np.ones(len(classes))
    return weights / weights.mean()


def largest_rank(class_sizes: ArrayLike, width: int, balanced: bool = False) -> int:
    """Return the largest rank that subspaces of vectors with ``width`` features can all have.

    That is the size of the smallest class, since a class cannot span more dimensions than it has
    signals. A rare class does not limit the others unless the classes are ``balanced``, and a class
    of one signal never does. The rank also stays under ``width``, because a subspace that filled
    the whole space would match every vector.
    """
    sizes = np.atleast_1d(class_sizes)
    counted = sizes[(sizes > 1) & (balanced | (sizes >= _RARE * sizes.mean()))]
    return max(1, min(int(counted.min(initial=sizes.max())), width - 1))
