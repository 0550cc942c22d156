"""Digests of source code. Snakemake does not notice an edit to a module that a script imports."""

import ast
import functools
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

_ROOT = Path(__file__).parents[2]


@functools.cache
def code_digest(*sources: str | Path) -> str:
    """Of scripts (paths) and modules (names), with every module of ours that they can reach."""
    return digest_of(reachable_files(*sources))


@functools.cache
def own_digest(module: str) -> str:
    """Of a user's module, with all that it imports from the folder that holds it. None is run."""
    folders = [str(Path.cwd()), *sys.path]
    top = module.partition(".")[0]
    root = next((Path(x) for x in folders if PathFinder.find_spec(top, [x])), Path.cwd())
    found: set[Path] = set()
    pending = [module]
    while pending:
        parts = pending.pop().split(".")
        for base in (root.joinpath(*parts[:end]) for end in range(1, len(parts) + 1)):
            for path in {base.with_suffix(".py"), base / "__init__.py"} - found:
                # Among installed packages, only its own can be the user's.
                is_own = parts[0] == top or (root == Path.cwd() and parts[0] != "rescore")
                if is_own and path.is_file():
                    found.add(path)
                    with suppress(SyntaxError, ValueError):  # which its job reports
                        pending += _imports(path, path.relative_to(root).parts[:-1])
    return digest_of(found)


def package_files(package: str) -> list[Path]:
    """For a package whose modules load each other late."""
    return sorted(_ROOT.joinpath(*package.split(".")).rglob("*.py"))


def digest_of(files: Iterable[Path]) -> str:
    contents = sorted(path.read_bytes() for path in files)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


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
    late = re.findall(r'"(rescore\.[\w.]+)"', path.read_text("utf-8"))  # as kernels are loaded
    return [file for name in [*_imports(path), *late] for file in _files_of(name)]


def _imports(path: Path, package: tuple[str, ...] = ()) -> Iterator[str]:
    """Every name that may be a module which the file imports."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            base = [*above, *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)
            yield from [".".join(base)] if base else []


def _files_of(module: str) -> Iterator[Path]:
    if module.startswith("rescore.") and all(map(str.isidentifier, module.split("."))):
        base = _ROOT.joinpath(*module.split("."))
        yield from filter(Path.is_file, [base.with_suffix(".py"), base / "__init__.py"])
