"""Keep each kernel's object code on disk, outside the installation.

Importing Numba and loading from its own cache takes about a second, which is longer than most
workflow jobs compute. So Numba compiles a kernel once, and later processes only link its code.
"""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import llvmlite.binding as llvm
import platformdirs

from rescore.kernels import target
from rescore.kernels.interface import Signature


def object_code(module: str, signature: Signature) -> bytes:
    """Return a kernel's object code from the cache, or compile it and store it there.

    The name of a cached file depends on the kernels' source, the CPU and the types of the
    arguments. The file appears whole or not at all. It starts with a checksum of the code, so one
    that was damaged later is compiled again.
    """
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
    key = repr((signature, target.host(), llvm.llvm_version_info, sources))
    folder = Path(os.environ.get("RESCORE_CACHE_DIR") or platformdirs.user_cache_dir("rescore"))
    path = folder / f"{module}-{hashlib.sha256(key.encode()).hexdigest()[:20]}.bin"
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]

    from rescore.kernels.compiler import compile_kernel  # This imports Numba.

    code = compile_kernel(module, signature)
    with suppress(OSError):  # With nowhere to write, each process compiles for itself.
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            written = Path(scratch, path.name)
            written.write_bytes(hashlib.sha256(code).digest() + code)
            written.replace(path)
    return code
