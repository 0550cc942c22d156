"""Run kernels from cached machine code.

Importing numba and loading from its cache takes about a second, which is more than most workflow
jobs compute for. So numba compiles a kernel once, and later processes only link the object code.
"""

import ctypes
import functools
import hashlib
import math
import os
import struct
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numpy as np
import platformdirs

from rescore.files import write_atomically

# Values per vector. Four AVX-512 registers' worth hides the latency of a multiply-add.
WIDTH = 32
ENTRY = "rescore_kernel"
# Per argument: its dtype, and its dimensions (0 for a number).
Signature = tuple[tuple[str, int], ...]

_linking = threading.Lock()


def aligned_zeros(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line: a load that straddles two lines costs double."""
    size = math.prod(shape)
    buffer = np.zeros(size + 8)
    start = -buffer.ctypes.data % 64 // 8
    return buffer[start : start + size].reshape(shape)


def run_kernel(module: str, *arguments: Any) -> None:
    """Call ``run`` of a module in this folder, without the GIL.

    Arguments are numbers and C-contiguous arrays. A kernel checks no index, allocates nothing,
    raises nothing and returns nothing.
    """
    words: list[int] = []
    signature = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            assert argument.flags.c_contiguous and argument.ndim
            words += [argument.ctypes.data, *argument.shape, *argument.strides]
            signature.append((argument.dtype.str, argument.ndim))
        elif isinstance(argument, float):
            words += struct.unpack("q", struct.pack("d", argument))
            signature.append(("f8", 0))
        else:
            words.append(argument)
            signature.append(("i8", 0))
    with _linking:
        function, _ = _link(module, tuple(signature))
    function(struct.pack(f"{len(words)}q", *words))


def host() -> tuple[str, str, str]:
    return (
        llvm.get_process_triple(),
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
    )


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, cpu, features = host()
    return llvm.Target.from_triple(triple).create_target_machine(cpu, features, opt=3, jit=True)


@functools.cache
def _link(module: str, signature: Signature) -> tuple[Any, Any]:
    """The kernel's entry point, and the engine that keeps its code alive."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(module, signature)))
    engine.finalize_object()
    return ctypes.CFUNCTYPE(None, ctypes.c_char_p)(engine.get_function_address(ENTRY)), engine


def _object_code(module: str, signature: Signature) -> bytes:
    """Cached outside the installation, under a name that holds the source and the CPU type."""
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), here.parent / "reservoirs" / "activations.py"]
    key = repr((signature, host(), llvm.llvm_version_info, [p.read_bytes() for p in sources]))
    folder = Path(os.environ.get("RESCORE_CACHE_DIR") or platformdirs.user_cache_dir("rescore"))
    path = folder / f"{module}-{hashlib.sha256(key.encode()).hexdigest()[:20]}.bin"
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]

    from rescore.kernels.compiler import compile_kernel

    code = compile_kernel(module, signature)
    with suppress(OSError):  # with nowhere to write, each process compiles for itself
        folder.mkdir(parents=True, exist_ok=True)
        with write_atomically(path) as file:
            file.write(hashlib.sha256(code).digest() + code)
    return code
