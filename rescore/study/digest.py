"""Digests of source code. Snakemake does not notice an edit to a module that a script imports."""

import ast
import functools
import hashlib
from collections.abc import Iterator
from pathlib import Path

_ROOT = Path(__file__).parents[2]


def code_digest(*sources: str | Path) -> str:
    """Of scripts (paths) and modules (names), with every module of ours that they can reach."""
    files = sorted(path.read_bytes() for path in reachable_files(*sources))
    return hashlib.sha256(b"\0".join(files)).hexdigest()[:16]


def reachable_files(*sources: str | Path) -> set[Path]:
    found: set[Path] = set()
    pending = [path for s in sources for path in ([s] if isinstance(s, Path) else _files_of(s))]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _imported_by(path)
    return found


@functools.cache
def _imported_by(path: Path) -> list[Path]:
    names: list[str] = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [node.module or "", *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.append(node.value)  # kernels are named in strings and loaded late
    return [file for name in names for file in _files_of(name)]


def _files_of(module: str) -> Iterator[Path]:
    if module.startswith("rescore.") and all(map(str.isidentifier, module.split("."))):
        base = _ROOT.joinpath(*module.split("."))
        # A package that is imported as a whole may load any of its modules.
        yield from filter(Path.is_file, [base.with_suffix(".py"), *base.glob("*.py")])
