"""A numba type that holds ``WIDTH`` floats in SIMD registers.

Arithmetic on ``Lanes`` is vector code by construction, so speed does not hang on the compiler's
auto-vectoriser, and every lane is rounded alike wherever it sits in a batch. LLVM splits the
vector to suit the CPU. Plain numbers mix in freely. All of this works inside kernels only.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from rescore.kernels.interface import WIDTH

Lanes = Any  # in annotations; the type exists only while numba compiles
BLOCK = 8  # float64 values in a cache line


class LanesType(types.Type):
    def __init__(self, width: int, number: Any = types.float64) -> None:
        super().__init__(f"Lanes{width}x{number}")
        self.number = number
        element = ir.DoubleType() if number == types.float64 else ir.FloatType()
        self.floats = ir.VectorType(element, width)


_lanes = LanesType(WIDTH)
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.floats))


def shuffle(builder: Any, order: Sequence[int], *vectors: Any) -> Any:
    """Pick from one vector, or from two laid end to end."""
    picks = ir.VectorType(ir.IntType(32), len(order))(list(order))
    return builder.shuffle_vector(vectors[0], vectors[-1], picks)


def _halves(builder: Any, vector: Any) -> list[Any]:
    half = vector.type.count // 2
    return [shuffle(builder, range(start, start + half), vector) for start in (0, half)]


def _operation(emit: Callable[..., Any], *kinds: Any, result: Any = None) -> Any:
    """The signature and code generator of ``emit(builder, *vectors)``, numbers broadcast."""
    lanes = next((kind for kind in kinds if isinstance(kind, LanesType)), _lanes)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def vector(value: Any, kind: Any) -> Any:
            if kind == lanes:
                return value
            number = context.cast(builder, value, kind, lanes.number)
            first = builder.insert_element(lanes.floats(ir.Undefined), number, ir.IntType(32)(0))
            return shuffle(builder, [0] * lanes.floats.count, first)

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
    """For a number ``b``. Folding ``a`` to one register first is cheaper than joining masks."""
    while a.type.count > BLOCK:
        low, high = _halves(builder, a)
        a, b = _select_above(builder, low, high, low, high), _halves(builder, b)[0]
    mask = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(a.type.count))
    return builder.icmp_unsigned("!=", mask, mask.type(0))


def _shift_left(builder: Any, vector: Any, places: int) -> Any:
    bits = ir.VectorType(ir.IntType(64), vector.type.count)
    return builder.shl(builder.bitcast(vector, bits), bits([places] * bits.count))


def _negate_if_odd(builder: Any, vector: Any, counter: Any) -> Any:
    signs = _shift_left(builder, counter, 63)
    return builder.bitcast(builder.xor(builder.bitcast(vector, signs.type), signs), vector.type)


def polynomial(coefficients: Sequence[float]) -> Any:
    """The function of ``Lanes`` with these coefficients, highest power first, by Horner's rule."""

    def emit(builder: Any, x: Any) -> Any:
        value, *rest = (x.type([number] * x.type.count) for number in coefficients)
        for coefficient in rest:
            value = _llvm("llvm.fmuladd")(builder, value, x, coefficient)
        return value

    return _unary(emit)


broadcast = _binary(lambda builder, number, like: number)
absolute = _unary(_llvm("llvm.fabs"))
sqrt = _unary(_llvm("llvm.sqrt"))
roll = _unary(lambda builder, a: shuffle(builder, [WIDTH - 1, *range(WIDTH - 1)], a))  # as np.roll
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


@intrinsic
def join(_: Any, a: Any, b: Any) -> Any:
    """Two vectors as one, so that their instructions alternate and hide each other's latency."""
    width = 2 * a.floats.count

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return shuffle(builder, range(width), *values)

    return LanesType(width)(a, b), generate


@intrinsic
def split(_: Any, joined: Any) -> Any:
    """The converse of ``join``."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.make_tuple(builder, signature.return_type, _halves(builder, values[0]))

    return types.UniTuple(LanesType(joined.floats.count // 2), 2)(joined), generate


def _define_operator(symbol: Any, emit: Callable[..., Any]) -> None:
    operation = _binary(emit)

    @overload(symbol)
    def _(a, b):  # type: ignore[no-untyped-def]  # numba wants the lambda's own signature
        return (lambda a, b: operation(a, b)) if LanesType in (type(a), type(b)) else None


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
