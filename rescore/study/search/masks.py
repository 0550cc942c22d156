"""Design the mask of a time-delay reservoir, or try as many random masks for comparison.

A mask has the shape (entries, channels). Its values lie in [-1, 1], or are -1 and 1 alone if it is
binary. A candidate is ``{"mask": mask}``.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rescore.io.tables import write_csv
from rescore.study.search.ranges import Attempt, Losses, single_seed

# With this spread, about a fifth of the first masks' entries are clipped to -1 or 1.
_FIRST_SPREAD = 0.8


def designed_masks(
    shape: tuple[int, int], is_binary: bool, losses: Losses, budget: int, seed: Sequence[int]
) -> list[Attempt]:
    """Optimise a mask with CMA-ES, and return all ``budget`` masks that were tried.

    The optimiser moves an unbounded vector, and the mask is that vector clipped to [-1, 1], or its
    signs. It is the separable form of CMA-ES, which learns one variance per entry, because a few
    hundred evaluations are too few to learn a full covariance matrix.
    """
    from cmaes import SepCMA  # It imports SciPy, which is slow, and most jobs design no mask.

    size = shape[0] * shape[1]
    start = np.zeros(max(size, 2))  # The library needs two dimensions at least.
    optimiser = SepCMA(start, _FIRST_SPREAD, seed=single_seed(seed))
    attempts: list[Attempt] = []
    while left := budget - len(attempts):
        points = [optimiser.ask() for _ in range(min(optimiser.population_size, left))]
        batch = [{"mask": _as_mask(point[:size].reshape(shape), is_binary)} for point in points]
        scored = losses(batch)
        attempts += map(Attempt, batch, scored)
        if len(points) == optimiser.population_size:
            optimiser.tell(list(zip(points, scored, strict=True)))
    return attempts


def random_masks(
    shape: tuple[int, int], is_binary: bool, losses: Losses, budget: int, seed: Sequence[int]
) -> list[Attempt]:
    """Try ``budget`` independent random masks, and return them all."""
    rng = np.random.default_rng(seed)
    batch = [{"mask": _as_mask(rng.uniform(-1, 1, shape), is_binary)} for _ in range(budget)]
    return list(map(Attempt, batch, losses(batch)))


def write_mask(path: str | Path, mask: np.ndarray) -> None:
    """Write a CSV file with a header, one row per mask entry and one column per channel."""
    rows = [
        {f"channel_{number}": value for number, value in enumerate(entry, start=1)}
        for entry in np.reshape(mask, (len(mask), -1)).tolist()
    ]
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        write_csv(rows, file)


def _as_mask(point: np.ndarray, is_binary: bool) -> np.ndarray:
    return np.where(point < 0, -1.0, 1.0) if is_binary else np.clip(point, -1, 1)
