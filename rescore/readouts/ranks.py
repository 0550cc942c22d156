"""How many principal components the data can supply."""


def largest_rank(smallest_class: int, times: int) -> int:
    """A subspace as wide as Omega would explain every signal, whatever its class."""
    return max(1, min(smallest_class, times - 1))
