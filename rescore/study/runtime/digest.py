"""Digests of source code, which make a rule run again when its code is edited.

Snakemake notices an edit to a rule's script, but not to a module that the script imports. So each
rule has a param that holds a digest of all those modules. No module is run to find its imports.
"""

import ast
import functools
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

_ROOT = Path(__file__).parents[3]
# Parsing only these statements is ten times faster than parsing the package's files whole.
_IMPORT_OF_OURS = re.compile(r"^ *((?:from|import) rescore\b[^(\n]*(?:\([^)]*\))?)", re.MULTILINE)
# A module that is loaded by its name, as the kernels are.
_QUOTED_MODULE = re.compile(r'"(rescore\.[\w.]+)"')


@functools.cache
def code_digest(*sources: str | Path) -> str:
    """Return a digest of these files and modules, and of every rescore module they import."""
    return digest_of(reachable_files(*sources))


@functools.cache
def own_digest(module: str) -> str:
    """Return a digest of a user's module, and of the user's other modules that it imports."""
    top = module.partition(".")[0]
    root = _folder_that_holds(top)
    found: set[Path] = set()
    pending = [module]
    while pending:
        name = pending.pop()
        if not _is_users(name, top, root):
            continue
        for path in set(_files_run_by_import(name, root)) - found:
            found.add(path)
            with suppress(SyntaxError, ValueError):  # The job that imports the file reports this.
                pending += _imports(path.read_bytes(), path.relative_to(root).parts[:-1])
    return digest_of(found)


def package_files(package: str) -> list[Path]:
    """Return all modules and templates of a package, for code that loads them by name."""
    folder = _ROOT.joinpath(*package.split("."))
    return sorted([*folder.rglob("*.py"), *folder.rglob("*.j2")])


def digest_of(files: Iterable[Path]) -> str:
    """Return a short digest of the files' contents, whatever their names and order."""
    contents = sorted(path.read_bytes() for path in files)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


def reachable_files(*sources: str | Path) -> set[Path]:
    """Return the files of these paths and modules, and of all rescore modules that they import."""
    pending: list[Path] = []
    for source in sources:
        pending += [source] if isinstance(source, Path) else _files_of(source)
    found: set[Path] = set()
    while pending:
        path = pending.pop()
        if path not in found:
            found.add(path)
            pending += _imported_by(path)
    return found


def _folder_that_holds(package: str) -> Path:
    for folder in [str(Path.cwd()), *sys.path]:
        if PathFinder.find_spec(package, [folder]):
            return Path(folder)
    return Path.cwd()


def _is_users(module: str, users_package: str, root: Path) -> bool:
    """If the user's package lies in the working directory, the modules beside it count too."""
    package = module.partition(".")[0]
    return package == users_package or (root == Path.cwd() and package != "rescore")


def _files_run_by_import(module: str, root: Path) -> Iterator[Path]:
    """Yield the module's own file, and that of each package above it."""
    names = module.split(".")
    for depth in range(1, len(names) + 1):
        yield from _files_at(root.joinpath(*names[:depth]))


@functools.cache
def _imported_by(path: Path) -> list[Path]:
    text = path.read_text("utf-8")
    statements = "\n".join(_IMPORT_OF_OURS.findall(text))
    modules = [*_imports(statements), *_QUOTED_MODULE.findall(text)]
    return [file for module in modules for file in _files_of(module)]


def _imports(code: str | bytes, package: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield every name that ``code`` may load as a module. It lies in ``package``."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            base = [*above, *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)
            if base:
                yield ".".join(base)


@functools.cache
def _files_of(module: str) -> list[Path]:
    names = module.split(".")
    is_ours = module.startswith("rescore.") and all(map(str.isidentifier, names))
    return _files_at(_ROOT.joinpath(*names)) if is_ours else []


def _files_at(base: Path) -> list[Path]:
    return [path for path in (base.with_suffix(".py"), base / "__init__.py") if path.is_file()]
