"""Keep each kernel's object code on disk, outside the installation.

Importing numba and loading from its cache takes about a second, which is more than most workflow
jobs compute for. So numba compiles a kernel once, and later processes only link the object code.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import llvmlite.binding as llvm
import platformdirs

from rescore.kernels import target
from rescore.kernels.interface import Signature


def object_code(module: str, signature: Signature) -> bytes:
    """Stored after its checksum, under a name that holds the source and the CPU type."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    key = repr((signature, target.host(), llvm.llvm_version_info, sources))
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
        path.write_bytes(hashlib.sha256(code).digest() + code)  # half a file fails the checksum
    return code
