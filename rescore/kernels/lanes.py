"""A numba type that holds ``WIDTH`` float64 values in SIMD registers.

Arithmetic on ``Lanes`` is vector code by construction, so speed does not hang on the compiler's
auto-vectoriser, and every lane is rounded alike wherever it sits in a batch. LLVM splits the
vector to suit the CPU. Plain numbers mix in freely. All of this works inside kernels only.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from rescore.kernels.runtime import WIDTH

Lanes = Any  # in annotations; the type exists only while numba compiles
_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), WIDTH)(order))


def _operation(emit: Callable[..., Any], *kinds: Any, result: Any = _lanes) -> Any:
    """The signature and code generator of ``emit(builder, *vectors)``, numbers broadcast."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def vector(value: Any, kind: Any) -> Any:
            if kind == _lanes:
                return value
            number = context.cast(builder, value, kind, types.float64)
            first = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
            return _shuffle(builder, first, [0] * WIDTH)

        return emit(builder, *map(vector, values, signature.args))

    return result(*kinds), generate


def _unary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a: _operation(emit, a))


def _binary(emit: Callable[..., Any], result: Any = _lanes) -> Any:
    return intrinsic(lambda _, a, b: _operation(emit, a, b, result=result))


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(vectors))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
        return builder.call(function, vectors)

    return emit


def _select_above(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


def _any_above(builder: Any, a: Any, b: Any) -> Any:
    mask = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", mask, mask.type(0))


def _shift_left(builder: Any, vector: Any, places: int) -> Any:
    return builder.shl(builder.bitcast(vector, _BITS), _BITS([places] * WIDTH))


def _negate_if_odd(builder: Any, vector: Any, counter: Any) -> Any:
    flipped = builder.xor(builder.bitcast(vector, _BITS), _shift_left(builder, counter, 63))
    return builder.bitcast(flipped, _FLOATS)


broadcast = _unary(lambda builder, a: a)
absolute = _unary(_llvm("fabs"))
sqrt = _unary(_llvm("sqrt"))
roll = _unary(lambda builder, a: _shuffle(builder, a, [WIDTH - 1, *range(WIDTH - 1)]))  # as np.roll
libm_sin = _unary(_llvm("sin"))  # exact for any argument, but one scalar call per lane
maximum = _binary(lambda builder, a, b: _select_above(builder, a, b, a, b))
minimum = _binary(lambda builder, a, b: _select_above(builder, b, a, a, b))
any_above = _binary(_any_above, result=types.boolean)
fma = intrinsic(lambda _, a, b, c: _operation(_llvm("fma"), a, b, c))  # a * b + c, rounded once
# where_above(a, b, c, d) is c in the lanes where a > b, and d in the others.
where_above = intrinsic(lambda _, a, b, c, d: _operation(_select_above, a, b, c, d))
# These two read an integer from the low bits of a float's mantissa.
negate_if_odd = _binary(_negate_if_odd)
as_exponent = _unary(lambda builder, a: builder.bitcast(_shift_left(builder, a, 52), _FLOATS))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [offset]), _FLOATS.as_pointer())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """``array.flat[offset : offset + WIDTH]`` of a C-contiguous float64 array, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(array, offset), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """The converse of ``load``."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, offset, _lanes), generate


def _define_operator(symbol: Any, emit: Callable[..., Any]) -> None:
    operation = _binary(emit)
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if _lanes in (a, b) else None)


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
