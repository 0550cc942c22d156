"""A numba type that holds ``WIDTH`` floats in SIMD registers.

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

from rescore.kernels import target
from rescore.kernels.interface import WIDTH

Lanes = Any  # in annotations; the type exists only while numba compiles
# A matrix product sums several rows at once. This many lanes of each fit in the CPU's registers.
STRIP = WIDTH if "+avx512f" in target.host()[2] else 8
_BITS = ir.VectorType(ir.IntType(64), WIDTH)


class _LanesType(types.Type):
    def __init__(self, width: int, number: Any = types.float64) -> None:
        super().__init__(f"Lanes{width}x{number}")
        self.number = number
        element = ir.DoubleType() if number == types.float64 else ir.FloatType()
        self.floats = ir.VectorType(element, width)


_lanes = _LanesType(WIDTH)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.floats))


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(order))(order))


def _operation(emit: Callable[..., Any], *kinds: Any, result: Any = None) -> Any:
    """The signature and code generator of ``emit(builder, *vectors)``, numbers broadcast."""
    lanes = next((kind for kind in kinds if isinstance(kind, _LanesType)), _lanes)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def vector(value: Any, kind: Any) -> Any:
            if kind == lanes:
                return value
            number = context.cast(builder, value, kind, lanes.number)
            first = builder.insert_element(lanes.floats(ir.Undefined), number, ir.IntType(32)(0))
            return _shuffle(builder, first, [0] * lanes.floats.count)

        return emit(builder, *map(vector, values, signature.args))

    return (result or lanes)(*kinds), generate


def _unary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a: _operation(emit, a))


def _binary(emit: Callable[..., Any], result: Any = None) -> Any:
    return intrinsic(lambda _, a, b: _operation(emit, a, b, result=result))


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        floats = vectors[0].type
        kind, symbol = (
            ir.FunctionType(floats, [floats] * len(vectors)),
            f"{name}.v{floats.count}{floats.element.intrinsic_name}",
        )
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), vectors)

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
    return builder.bitcast(flipped, vector.type)


broadcast = _unary(lambda builder, a: a)
absolute = _unary(_llvm("llvm.fabs"))
sqrt = _unary(_llvm("llvm.sqrt"))
roll = _unary(lambda builder, a: _shuffle(builder, a, [WIDTH - 1, *range(WIDTH - 1)]))  # as np.roll
libm_sin = _unary(_llvm("llvm.sin"))  # exact for any argument, but one scalar call per lane
maximum = _binary(lambda builder, a, b: _select_above(builder, a, b, a, b))
minimum = _binary(lambda builder, a, b: _select_above(builder, b, a, a, b))
any_above = _binary(_any_above, result=types.boolean)
# a * b + c: rounded once where the CPU has the instruction, and twice where it has not.
fma = intrinsic(lambda _, a, b, c: _operation(_llvm("llvm.fmuladd"), a, b, c))
# where_above(a, b, c, d) is c in the lanes where a > b, and d in the others.
where_above = intrinsic(lambda _, a, b, c, d: _operation(_select_above, a, b, c, d))
# These two read an integer from the low bits of a float64's mantissa.
negate_if_odd = _binary(_negate_if_odd)
as_exponent = _unary(lambda builder, a: builder.bitcast(_shift_left(builder, a, 52), a.type))


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [offset]), lanes.floats.as_pointer())


def _loader(width: int) -> Any:
    """For ``array.flat[offset : offset + width]`` of a C-contiguous array, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, signature.return_type)
        return builder.load(address, align=4)

    return intrinsic(
        lambda _, array, offset: (_LanesType(width, array.dtype)(array, offset), generate)
    )


load, load_strip = _loader(WIDTH), _loader(STRIP)


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """The converse of ``load``."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, value), align=4)

    return types.void(array, offset, value), generate


def _define_operator(symbol: Any, emit: Callable[..., Any]) -> None:
    operation = _binary(emit)

    @overload(symbol)
    def _(a, b):  # type: ignore[no-untyped-def]  # numba wants the lambda's own signature
        return (lambda a, b: operation(a, b)) if _LanesType in (type(a), type(b)) else None


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
