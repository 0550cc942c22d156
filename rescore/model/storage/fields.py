"""Turn the dataclasses of a model into plain values for a file, and back again.

On the way back, every field is checked against its annotation, since a file may be damaged.
"""

import dataclasses
import math
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np

from rescore.support.shapes import Shape

Tree = dict[str, Any]  # nested dicts and lists of numbers, text and arrays
Stored = TypeVar("Stored")

_LARGEST_COUNT = 2**27  # no size in a model is larger, and a damaged one must not exhaust memory


def plain(value: Any) -> Any:
    """Return the value with each dataclass turned into a dict, and each tuple into a list."""
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in _stored_fields(value)}
    return list(map(plain, value)) if isinstance(value, tuple) else value


def build(
    dataclass: type[Stored], values: object, sizes: dict[str, int], **ready: object
) -> Stored:
    """Rebuild a dataclass from the dict that a model file holds, or raise a ``ValueError``.

    This undoes ``plain``, and checks each value against the field's annotation. A field that the
    values lack gets its default, so a file that was written before the field existed still loads.

    Parameters
    ----------
    sizes : dict
        The length of each named array axis that has been met so far. New axes are added to it.
    **ready
        Fields that the caller has built and checked already.
    """
    if not isinstance(values, dict):
        raise ValueError(f"it holds no {dataclass.__name__} where one belongs")
    unknown = values.keys() - {field.name for field in _stored_fields(dataclass)}
    if unknown:
        raise ValueError(f"its {dataclass.__name__} has the unknown field `{min(unknown)}`")
    hints = get_type_hints(dataclass, include_extras=True)
    checked = {
        name: _checked(name, hints[name], value, sizes)
        for name, value in values.items()
        if name not in ready
    }
    return dataclass(**checked, **ready)


def _stored_fields(dataclass: Any) -> list[dataclasses.Field]:
    return [field for field in dataclasses.fields(dataclass) if field.init and field.compare]


def _checked(name: str, hint: Any, value: Any, sizes: dict[str, int]) -> Any:
    """Check a value from a model file against its type annotation ``hint``, and convert to it."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (UnionType, Union):  # some type or None
        return None if value is None else _checked(name, arguments[0], value, sizes)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return build(hint, value, sizes)
    if origin is tuple and isinstance(value, list):
        hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return tuple(_checked(name, *pair, sizes) for pair in zip(hints, value, strict=True))
    if not _is_valid(hint, value, sizes):
        raise ValueError(f"its field `{name}` is not valid, or does not fit the others")
    return value


def _is_valid(hint: Any, value: Any, sizes: dict[str, int]) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return isinstance(value, np.ndarray) and _fits_shape(value, arguments[1], sizes)
    if origin is Literal:
        return isinstance(value, str) and value in arguments
    if hint is np.ndarray:  # the class that holds it checks its shape
        return isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return _is_valid_scalar(origin or hint, value)


def _is_valid_scalar(hint: type, value: Any) -> bool:
    if hint is float:
        return type(value) in (int, float) and math.isfinite(value)
    if hint is int:
        return type(value) is int and 0 <= value <= _LARGEST_COUNT
    return type(value) is hint


def _fits_shape(array: np.ndarray, shape: Shape, sizes: dict[str, int]) -> bool:
    axes = shape.axes.split()
    if array.dtype.kind not in shape.kinds or array.ndim != len(axes):
        return False
    for axis, size in zip(axes, array.shape, strict=True):
        if axis != "_" and sizes.setdefault(axis, size) != size:
            return False
    if array.dtype.kind == "f" and not (array.itemsize in (4, 8) and np.isfinite(array).all()):
        return False
    return shape.above is None or bool((array > shape.above).all())
