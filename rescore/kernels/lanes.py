"""``Lanes``, a Numba type that holds several floats in SIMD registers, and its arithmetic.

Each of the floats is called a *lane*. Arithmetic on ``Lanes`` is always vector code, so its speed
does not depend on the compiler's auto-vectoriser, and a value is rounded alike in whichever lane it
sits. LLVM splits a vector into as many registers as the CPU needs. A plain number may stand in for
``Lanes`` in any operation, and then counts for every lane.

All of this works only inside kernels. A function here that takes a ``builder`` runs while Numba
compiles, and emits LLVM instructions.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.extending import intrinsic, models, overload, register_model

from rescore.kernels.interface import WIDTH

Lanes = Any  # This is for annotations. The real type exists only while Numba compiles.
Operation = Callable[..., Lanes]  # A function that kernels can call.
Emitter = Callable[..., ir.Value]  # It takes a builder and vectors, and emits their result.
Typed = tuple[object, Callable[..., object]]  # An intrinsic's signature and its code generator.
BLOCK = 8  # The number of float64 values in a cache line.


class LanesType(types.Type):
    """Numba's type for a vector of ``width`` floats. ``floats`` is the same type in LLVM."""

    def __init__(self, width: int, number: types.Type = types.float64) -> None:
        super().__init__(f"Lanes{width}x{number}")
        self.number = number
        element = ir.DoubleType() if number == types.float64 else ir.FloatType()
        self.floats = ir.VectorType(element, width)


register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.floats))


def shuffle(builder: ir.IRBuilder, order: Sequence[int], *vectors: ir.Value) -> ir.Value:
    """Emit a vector of the lanes listed in ``order``, out of one vector or two laid end to end."""
    picks = ir.VectorType(ir.IntType(32), len(order))(list(order))
    return builder.shuffle_vector(vectors[0], vectors[-1], picks)


def repeat(builder: ir.IRBuilder, number: ir.Value, count: int) -> ir.Value:
    """Emit a vector that holds the same number in each of its ``count`` lanes."""
    empty = ir.VectorType(number.type, count)(ir.Undefined)
    return shuffle(builder, [0] * count, builder.insert_element(empty, number, ir.IntType(32)(0)))


def declared(builder: ir.IRBuilder, name: str, *arguments: ir.Type) -> ir.Function:
    """Return the LLVM function of this name, whose result has the type of its first argument."""
    kind = ir.FunctionType(arguments[0], arguments)
    return cgutils.get_or_insert_function(builder.module, kind, name)


def _halves(builder: ir.IRBuilder, vector: ir.Value) -> list[ir.Value]:
    half = vector.type.count // 2
    return [shuffle(builder, range(start, start + half), vector) for start in (0, half)]


def _operation(emit: Emitter, *kinds: types.Type, result: types.Type | None = None) -> Typed:
    """Return an intrinsic's signature, and a code generator that calls ``emit(builder, *vectors)``.

    An argument that is a plain number is first copied into every lane of a vector.
    """
    lanes = next((kind for kind in kinds if isinstance(kind, LanesType)), LanesType(WIDTH))

    def generate(
        context: BaseContext, builder: ir.IRBuilder, _: object, values: Sequence[ir.Value]
    ) -> ir.Value:
        def vector(value: ir.Value, kind: types.Type) -> ir.Value:
            if kind == lanes:
                return value
            number = context.cast(builder, value, kind, lanes.number)
            return repeat(builder, number, lanes.floats.count)

        return emit(builder, *map(vector, values, kinds))

    return (result or lanes)(*kinds), generate


def _unary(emit: Emitter) -> Operation:
    return intrinsic(lambda _, a: _operation(emit, a))


def _binary(emit: Emitter, result: types.Type | None = None) -> Operation:
    return intrinsic(lambda _, a, b: _operation(emit, a, b, result=result))


def _llvm(name: str) -> Emitter:
    """Return an emitter that calls one of LLVM's built-in functions, such as ``llvm.sqrt``."""

    def emit(builder: ir.IRBuilder, *vectors: ir.Value) -> ir.Value:
        floats = vectors[0].type
        symbol = f"{name}.v{floats.count}{floats.element.intrinsic_name}"
        function = declared(builder, symbol, *(vector.type for vector in vectors))
        return builder.call(function, vectors)

    return emit


def _select_above(
    builder: ir.IRBuilder, a: ir.Value, b: ir.Value, then: ir.Value, otherwise: ir.Value
) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


def _any_above(builder: ir.IRBuilder, a: ir.Value, limit: ir.Value) -> ir.Value:
    """Emit whether any lane of ``a`` exceeds a limit, which must be the same in all lanes."""
    # Reducing `a` to the maxima in one register is cheaper than joining several comparisons.
    while a.type.count > BLOCK:
        low, high = _halves(builder, a)
        a, limit = _select_above(builder, low, high, low, high), _halves(builder, limit)[0]
    mask = builder.bitcast(builder.fcmp_ordered(">", a, limit), ir.IntType(a.type.count))
    return builder.icmp_unsigned("!=", mask, mask.type(0))


def _shift_left(builder: ir.IRBuilder, vector: ir.Value, places: int) -> ir.Value:
    bits = ir.VectorType(ir.IntType(64), vector.type.count)
    return builder.shl(builder.bitcast(vector, bits), bits([places] * bits.count))


def _negate_if_odd(builder: ir.IRBuilder, vector: ir.Value, counter: ir.Value) -> ir.Value:
    signs = _shift_left(builder, counter, 63)
    return builder.bitcast(builder.xor(builder.bitcast(vector, signs.type), signs), vector.type)


def polynomial(coefficients: Sequence[float]) -> Operation:
    """Return a function that evaluates a polynomial in each lane. The highest power comes first."""

    def emit(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
        value, *rest = (x.type([number] * x.type.count) for number in coefficients)
        for coefficient in rest:
            value = _llvm("llvm.fmuladd")(builder, value, x, coefficient)
        return value

    return _unary(emit)


# broadcast(number, model) has the number in every lane, and the same type as the model.
broadcast = _binary(lambda builder, number, model: number)
absolute = _unary(_llvm("llvm.fabs"))
sqrt = _unary(_llvm("llvm.sqrt"))
# roll(a) moves each of WIDTH lanes up by one, and the last to the front, as np.roll(a, 1) does.
roll = _unary(lambda builder, a: shuffle(builder, [WIDTH - 1, *range(WIDTH - 1)], a))
# The C library's sine is accurate for any argument, but takes one call for each lane.
libm_sin = _unary(_llvm("llvm.sin"))
maximum = _binary(lambda builder, a, b: _select_above(builder, a, b, a, b))
minimum = _binary(lambda builder, a, b: _select_above(builder, b, a, a, b))
# any_above(a, number) tells whether any lane of a exceeds the number.
any_above = _binary(_any_above, result=types.boolean)
# fma(a, b, c) is a * b + c. It is rounded once if the CPU has a fused multiply-add, or else twice.
fma = intrinsic(lambda _, a, b, c: _operation(_llvm("llvm.fmuladd"), a, b, c))
# where_above(a, b, c, d) is c in the lanes where a > b, and d in the others.
where_above = intrinsic(lambda _, a, b, c, d: _operation(_select_above, a, b, c, d))
# The next two take an integer k that is held in the low bits of a float64's mantissa.
# negate_if_odd(a, k) is (-1)^k a, and as_exponent(k) is 2^(k - 1023).
negate_if_odd = _binary(_negate_if_odd)
as_exponent = _unary(lambda builder, k: builder.bitcast(_shift_left(builder, k, 52), k.type))


@intrinsic
def sum_of_lanes(_: object, a: LanesType) -> Typed:
    """Return the sum of the lanes, added in pairs."""

    def emit(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
        while vector.type.count > 1:
            vector = builder.fadd(*_halves(builder, vector))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _operation(emit, a, result=a.number)


@intrinsic
def join(_: object, a: LanesType, b: LanesType) -> Typed:
    """Join two vectors into one, so that their instructions alternate and hide their latency."""
    order, joined = range(2 * a.floats.count), LanesType(2 * a.floats.count)
    return _operation(lambda builder, *both: shuffle(builder, order, *both), a, b, result=joined)


@intrinsic
def split(_: object, joined: LanesType) -> Typed:
    """Return the two halves of a vector that ``join`` made."""
    pair = types.UniTuple(LanesType(joined.floats.count // 2), 2)
    pack = cgutils.pack_array
    return _operation(lambda builder, x: pack(builder, _halves(builder, x)), joined, result=pair)


def _define_operator(symbol: Callable[..., object], emit: Emitter) -> None:
    operation = _binary(emit)

    # Numba demands the same signature as the lambda's, which can have no annotations.
    @overload(symbol)
    def _(a, b):  # type: ignore[no-untyped-def]
        return (lambda a, b: operation(a, b)) if LanesType in (type(a), type(b)) else None


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
