"""Move ``Lanes`` to and from C-contiguous arrays, inside kernels.

An *offset* counts elements from the start of an array, as an index into ``array.flat`` does.
Nothing checks that it lies within the array.
"""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rescore.kernels import target
from rescore.kernels.interface import NODE_GROUP, WIDTH
from rescore.kernels.lanes import BLOCK, LanesType, Operation, Typed, declared, repeat, shuffle

# A loop that works on several rows at once takes only as many lanes of each row as fit in the
# CPU's registers. That is STRIP lanes for five rows, and PAIR_STRIP lanes for two.
STRIP, PAIR_STRIP = (WIDTH, WIDTH) if target.has_avx512() else (8, 16)

_INDEX = ir.IntType(64)
_DOUBLES = LanesType(BLOCK).floats


def _typed(result: types.Type, kinds: Sequence[types.Type], emit: Callable[..., object]) -> Typed:
    """Return an intrinsic's signature, and a code generator that calls ``emit(builder, *values)``.

    Each array reaches ``emit`` as Numba's structure, with the members ``data`` and ``shape``.
    """

    def generate(
        context: object, builder: ir.IRBuilder, _: object, values: Sequence[ir.Value]
    ) -> object:
        arguments = [
            cgutils.create_struct_proxy(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(kinds, values, strict=True)
        ]
        return emit(builder, *arguments)

    return result(*kinds), generate


def _address(builder: ir.IRBuilder, start: ir.Value, offset: ir.Value, kind: ir.Type) -> ir.Value:
    """Emit the address that lies ``offset`` elements past ``start``, as a pointer to ``kind``."""
    return builder.bitcast(builder.gep(start, [offset]), kind.as_pointer())


def _load(builder: ir.IRBuilder, start: ir.Value, offset: ir.Value, kind: ir.Type) -> ir.Value:
    return builder.load(_address(builder, start, offset, kind), align=1)


def _store(builder: ir.IRBuilder, start: ir.Value, offset: ir.Value, vector: ir.Value) -> None:
    builder.store(vector, _address(builder, start, offset, vector.type), align=1)


def _loader(width: int) -> Operation:
    """Return a function of ``(array, offset)`` that loads ``width`` values from the offset on."""

    @intrinsic
    def load_lanes(_: object, array: types.Array, offset: types.Type) -> Typed:
        lanes = LanesType(width, array.dtype)

        def emit(builder: ir.IRBuilder, array: ir.Value, offset: ir.Value) -> ir.Value:
            return _load(builder, array.data, offset, lanes.floats)

        return _typed(lanes, [array, types.intp], emit)

    return load_lanes


load = _loader(WIDTH)
load_strip = _loader(STRIP)
load_pair_strip = _loader(PAIR_STRIP)
load_group = _loader(NODE_GROUP)


@intrinsic
def store(_: object, array: types.Array, offset: types.Type, value: LanesType) -> Typed:
    """Write the lanes of ``value`` into the array, from the offset on."""

    def emit(builder: ir.IRBuilder, array: ir.Value, offset: ir.Value, value: ir.Value) -> None:
        _store(builder, array.data, offset, value)

    return _typed(types.void, [array, types.intp, value], emit)


def _load_each(builder: ir.IRBuilder, start: ir.Value, offsets: Sequence[ir.Value]) -> ir.Value:
    """Emit a vector of float64 values, each from its own offset past ``start``.

    The gather instructions of x86 are several times slower than these loads on many CPUs.
    """
    vector = LanesType(len(offsets)).floats(ir.Undefined)
    for lane, offset in enumerate(offsets):
        value = builder.load(builder.gep(start, [offset]))
        vector = builder.insert_element(vector, value, _INDEX(lane))
    return vector


@intrinsic
def gather(_: object, array: types.Array, indices: types.Array, offset: types.Type) -> Typed:
    """Load ``array[indices.flat[offset : offset + NODE_GROUP]]``. The indices are unsigned."""

    def emit(builder: ir.IRBuilder, array: ir.Value, indices: ir.Value, at: ir.Value) -> ir.Value:
        first = builder.gep(indices.data, [at])
        picks = [builder.load(builder.gep(first, [_INDEX(lane)])) for lane in range(NODE_GROUP)]
        return _load_each(builder, array.data, [builder.zext(pick, _INDEX) for pick in picks])

    return _typed(LanesType(NODE_GROUP), [array, indices, types.intp], emit)


@intrinsic
def pick_from_window(_: object, array: types.Array, start: types.Type, picks: types.Type) -> Typed:
    """Load ``NODE_GROUP`` values, each from among the 16 that begin at the offset ``start``.

    ``picks`` is a 64-bit word with four bits for each lane, from the lowest up, which give the
    place of that lane's value. AVX-512 does this with two instructions that permute registers.
    """

    def emit(builder: ir.IRBuilder, array: ir.Value, start: ir.Value, picks: ir.Value) -> ir.Value:
        window = builder.gep(array.data, [start])
        if target.has_avx512():
            return _permute(builder, window, picks)
        shifted = [builder.lshr(picks, _INDEX(4 * lane)) for lane in range(NODE_GROUP)]
        return _load_each(builder, window, [builder.and_(bits, _INDEX(15)) for bits in shifted])

    return _typed(LanesType(NODE_GROUP), [array, types.intp, types.uint64], emit)


def _permute(builder: ir.IRBuilder, window: ir.Value, picks: ir.Value) -> ir.Value:
    """Emit ``pick_from_window`` for AVX-512, whose instruction reads four bits of each index."""
    words = repeat(builder, picks, BLOCK)
    low, high = (_load(builder, window, _INDEX(start), _DOUBLES) for start in (0, BLOCK))
    permute = declared(builder, "llvm.x86.avx512.vpermi2var.pd.512", _DOUBLES, words.type, _DOUBLES)
    halves = []
    for first in (0, BLOCK):
        shifts = words.type([4 * lane for lane in range(first, first + BLOCK)])
        halves.append(builder.call(permute, [low, builder.lshr(words, shifts), high]))
    return shuffle(builder, range(NODE_GROUP), *halves)


@intrinsic
def transpose_block(
    _: object,
    tile: types.Array,
    start: types.Type,
    output: types.Array,
    place: types.Type,
    stride: types.Type,
) -> Typed:
    """Copy a square of ``BLOCK`` by ``BLOCK`` values from a tile into ``output``, transposed.

    The square begins at the offset ``start`` of the tile, whose rows hold ``WIDTH`` values. Its
    columns are written from the offset ``place`` on, ``stride`` elements apart.
    """

    def emit(builder: ir.IRBuilder, *values: ir.Value) -> None:
        tile, start, output, place, stride = values
        source, destination = builder.gep(tile.data, [start]), builder.gep(output.data, [place])
        rows = [_load(builder, source, _INDEX(row * WIDTH), _DOUBLES) for row in range(BLOCK)]
        for index, column in enumerate(_transposed(builder, rows)):
            _store(builder, destination, builder.mul(stride, _INDEX(index)), column)

    return _typed(types.void, [tile, types.intp, output, types.intp, types.intp], emit)


def _transposed(builder: ir.IRBuilder, rows: list[ir.Value]) -> list[ir.Value]:
    """Emit the transpose of eight vectors of eight values, by interleaving them three times."""
    half = BLOCK // 2
    interleaved = [lane + side for lane in range(BLOCK) for side in (0, BLOCK)]
    for _ in range(3):
        rows = [
            shuffle(builder, order, rows[row], rows[row + half])
            for row in range(half)
            for order in (interleaved[:BLOCK], interleaved[BLOCK:])
        ]
    return rows


@intrinsic
def prefetch(_: object, array: types.Array, offset: types.Type) -> Typed:
    """Start to bring the memory at an offset into the second-level cache. Any offset is safe."""

    def emit(builder: ir.IRBuilder, array: ir.Value, offset: ir.Value) -> None:
        address, flag = _address(builder, array.data, offset, _DOUBLES), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, second_level, is_data = flag(0), flag(2), flag(1)
        builder.call(function, [address, for_reading, second_level, is_data])

    return _typed(types.void, [array, types.intp], emit)
