"""Turn a kernel into object code with Numba. The code then runs without Numba."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.base import BaseContext
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from rescore.kernels import target
from rescore.kernels.interface import ENTRY, Signature
from rescore.kernels.lanes import Operation, Typed

# Without exceptions and reference counts (_nrt), the code calls nothing in Numba's runtime.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
# Users switch these on to debug their own Numba code, for example with NUMBA_DISABLE_JIT=1. A
# kernel can neither run as plain Python nor raise an IndexError, so they must not apply to it.
_WITHOUT_DEBUGGING = {"DISABLE_JIT": 0, "BOUNDSCHECK": None, "DEBUGINFO_DEFAULT": 0}


@contextmanager
def _debugging_off() -> Iterator[None]:
    """Switch Numba's debugging aids off, and keep other threads from compiling meanwhile."""
    with global_compiler_lock:
        config.reload_config()  # Otherwise Numba might reread the environment as it compiles.
        chosen = {name: vars(config)[name] for name in _WITHOUT_DEBUGGING}
        vars(config).update(_WITHOUT_DEBUGGING)
        try:
            yield
        finally:
            vars(config).update(chosen)


@_debugging_off()
def inline(function: Callable[..., object]) -> Operation:
    """Decorate a function so that kernels can call it. Its code is copied into each caller."""
    return numba.njit(
        function, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS
    )


def compile_kernel(module: str, signature: Signature) -> bytes:
    """Return the object code of a kernel, for this CPU and these types of arguments."""
    return target.machine().emit_object(kernel_ir(module, signature))


@_debugging_off()
def kernel_ir(module: str, signature: Signature) -> llvm.ModuleRef:
    """Return LLVM code whose function ``ENTRY`` unpacks its one argument and calls the kernel."""
    run, unpack = inline(import_module(module).run), _unpacker(signature)

    @numba.cfunc(types.void(types.CPointer(types.int64)), **_OPTIONS)
    def entry(words: object) -> None:
        run(*unpack(words))

    # LLVM aligns the vectors that it spills to the stack only if there is a frame pointer.
    text = re.sub(r"attributes #\d+ = {", r'\g<0> "frame-pointer"="all"', entry.inspect_llvm())
    code = llvm.parse_assembly(text)
    code.get_function(entry.native_name).name = ENTRY
    if config.OPT < 3:  # The user has set NUMBA_OPT, which Numba reads only once.
        _optimise(code)
    # Linking to a symbol that is missing would end the process without a message.
    external = [function.name for function in code.functions if function.is_declaration]
    missing = [name for name in external if not name.startswith("llvm.")]
    if missing:
        raise TypeError(f"The kernel in {module} allocates or raises: it calls {missing}.")
    return code


def _optimise(code: llvm.ModuleRef) -> None:
    """Run LLVM's full optimisation, which also removes the unused code that raises exceptions."""
    for function in code.functions:
        if not function.is_declaration and function.name != ENTRY:
            function.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    passes = llvm.create_pass_builder(target.machine(), options)
    passes.getModulePassManager().run(code, passes)


def _unpacker(signature: Signature) -> Operation:
    """Return a function that turns the 64-bit words from ``run_kernel`` back into arguments."""
    kinds = [_numba_type(entry) for entry in signature]

    def generate(
        context: BaseContext, builder: ir.IRBuilder, _: object, values: Sequence[ir.Value]
    ) -> ir.Value:
        words = (builder.load(cgutils.gep(builder, values[0], i)) for i in itertools.count())
        arguments = [
            context.get_constant(kind, entry)
            if isinstance(entry, int)
            else _read_argument(context, builder, kind, words)
            for kind, entry in zip(kinds, signature, strict=True)
        ]
        return context.make_tuple(builder, types.Tuple(kinds), arguments)

    @intrinsic
    def unpack(_: object, words: types.Type) -> Typed:
        return types.Tuple(kinds)(words), generate

    return unpack


def _numba_type(entry: tuple[str, int] | int) -> types.Type:
    if isinstance(entry, int):
        return types.int64
    dtype, dimensions = entry
    element = numba.from_dtype(np.dtype(dtype))
    return types.Array(element, dimensions, "C") if dimensions else element


def _read_argument(
    context: BaseContext, builder: ir.IRBuilder, kind: types.Type, words: Iterator[ir.Value]
) -> ir.Value:
    """Emit a number from the next word, or an array from its address, shape and strides."""
    if not isinstance(kind, types.Array):
        return builder.bitcast(next(words), context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(next(words), array.data.type)
    shape, strides = ([next(words) for _ in range(kind.ndim)] for _ in range(2))
    size = kind.dtype.bitwidth // 8
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None
    )
    return array._getvalue()
