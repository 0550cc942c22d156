"""Link kernels into this process and call them."""

import ctypes
import functools
import logging  # noqa: F401  # see _linking
import math
import os
import struct
import threading
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from numpy.typing import DTypeLike

from rescore.kernels import target
from rescore.kernels.cache import object_code
from rescore.kernels.interface import ENTRY, Constant, Signature

# A fork waits for this, lest the child inherit it, or one of numba's or LLVM's, locked for ever.
# It must do so before it takes logging's lock, which numba needs: the later hook runs first.
_linking = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_linking.acquire, after_in_parent=_linking.release, after_in_child=_linking.release
    )


def aligned_zeros(*shape: int, dtype: DTypeLike = np.float64) -> np.ndarray:
    """Zeros that start on a cache line: a load that straddles two lines costs double."""
    size = math.prod(shape)
    buffer = np.zeros(size + 16, dtype)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[start : start + size].reshape(shape)


def run_kernel(module: str, *arguments: Any) -> None:
    """Call ``run`` of a module in this folder, without the GIL.

    Arguments are numbers and C-contiguous arrays. A kernel checks no index, allocates nothing,
    raises nothing and returns nothing.
    """
    words: list[int] = []
    signature: list[tuple[str, int] | int] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            assert argument.flags.c_contiguous and argument.ndim
            words += [argument.ctypes.data, *argument.shape, *argument.strides]
            signature.append((argument.dtype.str, argument.ndim))
        elif isinstance(argument, Constant):
            signature.append(int(argument))
        elif isinstance(argument, float):
            words += struct.unpack("q", struct.pack("d", argument))
            signature.append(("f8", 0))
        else:
            words.append(argument)
            signature.append(("i8", 0))
    with _linking:
        function, _ = _link(module, tuple(signature))
    function(struct.pack(f"{len(words)}q", *words))


@functools.cache
def _link(module: str, signature: Signature) -> tuple[Any, Any]:
    """The kernel's entry point, and the engine that keeps its code alive."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_code(module, signature)))
    engine.finalize_object()
    return ctypes.CFUNCTYPE(None, ctypes.c_char_p)(engine.get_function_address(ENTRY)), engine
