"""Annotations that say what an array holds. A model file is checked against them on loading."""

from typing import NamedTuple


class Shape(NamedTuple):
    """Describes a stored array, as in ``Annotated[np.ndarray, Shape("classes width")]``.

    Throughout a model, axes of one name have one length. An axis named ``_`` may have any.
    """

    axes: str
    kinds: str = "f"  # the NumPy type codes that are allowed
    above: float | None = None  # a bound that every value must exceed
