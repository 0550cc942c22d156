"""Turn a kernel into object code with numba."""

import itertools
import re
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rescore.kernels import target
from rescore.kernels.interface import ENTRY, Signature

# With no exceptions and no reference counts (_nrt), the code needs nothing of numba to run.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
inline = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def compile_kernel(module: str, signature: Signature) -> bytes:
    """Object code whose function ``ENTRY`` unpacks its one argument and calls ``module.run``."""
    kinds = [types.int64 if isinstance(x, int) else _numba_type(*x) for x in signature]
    run = inline(import_module(module).run)

    @intrinsic
    def unpack(_: Any, words: Any) -> Any:
        def generate(context: Any, builder: Any, call: Any, values: Any) -> Any:
            stream = (builder.load(cgutils.gep(builder, values[0], i)) for i in itertools.count())
            arguments = [
                context.get_constant(kind, x)
                if isinstance(x, int)
                else _read_argument(context, builder, kind, stream)
                for kind, x in zip(kinds, signature, strict=True)
            ]
            return context.make_tuple(builder, call.return_type, arguments)

        return types.Tuple(kinds)(words), generate

    @numba.cfunc(types.void(types.CPointer(types.int64)), **_OPTIONS)
    def entry(words: Any) -> None:
        run(*unpack(words))

    # Only with a frame pointer does LLVM align the vectors that it spills to the stack.
    text = re.sub(r"attributes #\d+ = {", r'\g<0> "frame-pointer"="all"', entry.inspect_llvm())
    code = llvm.parse_assembly(text)
    code.get_function(entry.native_name).name = ENTRY
    # Linking to a missing symbol would end the process without a word.
    if needed := [f.name for f in code.functions if f.is_declaration and f.name[:5] != "llvm."]:
        raise TypeError(f"The kernel in {module} allocates or raises: it calls {needed}.")
    return target.machine().emit_object(code)


def _numba_type(dtype: str, dimensions: int) -> Any:
    element = numba.from_dtype(np.dtype(dtype))
    return types.Array(element, dimensions, "C") if dimensions else element


def _read_argument(context: Any, builder: Any, kind: Any, words: Any) -> Any:
    """The converse of the packing in ``run_kernel``."""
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
