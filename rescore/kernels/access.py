"""Move ``Lanes`` to and from C-contiguous arrays, by flat offsets that nothing checks."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rescore.kernels import target
from rescore.kernels.interface import WIDTH
from rescore.kernels.lanes import BLOCK, LanesType, shuffle

# Loops work on several rows at once. So many lanes of each of five rows, or of two, fit in the
# CPU's registers.
STRIP, PAIR_STRIP = (WIDTH, WIDTH) if "+avx512f" in target.host()[2] else (8, 16)


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [offset]), lanes.floats.as_pointer())


def _loader(width: int) -> Any:
    """For ``array.flat[offset : offset + width]``."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, signature.return_type)
        return builder.load(address, align=4)

    return intrinsic(
        lambda _, array, offset: (LanesType(width, array.dtype)(array, offset), generate)
    )


load, load_strip, load_pair_strip = map(_loader, (WIDTH, STRIP, PAIR_STRIP))


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """The converse of ``load``."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, value), align=4)

    return types.void(array, offset, value), generate


@intrinsic
def transpose_block(_: Any, tile: Any, start: Any, output: Any, place: Any, stride: Any) -> Any:
    """Copy a square of ``BLOCK`` rows of a tile into rows ``stride`` apart, transposed."""
    lanes = LanesType(BLOCK)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def row(which: int, offset: Any) -> Any:
            array = context.make_array(signature.args[which])(context, builder, values[which])
            address = builder.gep(array.data, [builder.add(values[which + 1], offset)])
            return builder.bitcast(address, lanes.floats.as_pointer())

        number = values[4].type
        rows = [builder.load(row(0, number(i * WIDTH)), align=8) for i in range(BLOCK)]
        half = BLOCK // 2
        woven = [i + side for i in range(BLOCK) for side in (0, BLOCK)]
        for _ in range(3):
            rows = [
                shuffle(builder, order, rows[i], rows[i + half])
                for i in range(half)
                for order in (woven[:BLOCK], woven[BLOCK:])
            ]
        for i, column in enumerate(rows):
            builder.store(column, row(2, builder.mul(values[4], number(i))), align=8)

    return types.void(tile, types.intp, output, types.intp, types.intp), generate


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring a line into the second-level cache. Any offset is safe."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, LanesType(BLOCK))
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(2), word(1)])

    return types.void(array, offset), generate
