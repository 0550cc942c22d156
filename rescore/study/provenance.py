"""Which code made the results, and which results that record no longer describes."""

import functools
import json
import platform
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import yaml

from rescore.study.digest import digest_of, own_digest, package_files

_PACKAGE = Path(__file__).parents[1]
_TABLES = """accuracy timing validation separation bounds raw_baseline improved capacity claims
timing_claims standings mean_ranks pairs errors support_vectors distinct_support_vectors"""
_FIGURES = """architectures samples verdicts standings separation accuracy confusion ranks bounds
improved capacity comparison overview"""


@functools.cache
def code_record(home: Path) -> list[str]:
    """Of the package, and of the workflow in the folder ``home``."""
    rules = [*home.glob("workflow/rules/*.smk"), *home.glob("workflow/scripts/*.py")]
    sources = [*package_files("rescore"), home / "Snakefile", *rules]
    return [f"commit: {_commit()}", f"source digest: {digest_of(sources)}"]


def own_record(kinds: Iterable[str]) -> list[str]:
    """Of the modules that hold a user's reservoirs."""
    modules = sorted({kind.partition(":")[0] for kind in kinds if ":" in kind})
    return [f"digest of {module}: {own_digest(module)}" for module in modules]


def versions(code: list[str]) -> str:
    packages = sorted({f"{x.name}=={x.version}" for x in metadata.distributions()})
    machine = f"Python {platform.python_version()} on {platform.platform()}"
    return "\n".join([*(f"# {line}" for line in [machine, *code]), *packages, ""])


def remove_outdated(folder: Path) -> None:
    """A folder's results, and an overview that drew on them. Other files are the user's."""
    record = folder.with_name("overview") / "resolved_config.yaml"
    with suppress(FileNotFoundError):
        if folder.name in yaml.safe_load(record.read_bytes())["datasets"]:
            remove_outdated(record.parent)
            for name in (record.name, "versions.txt", "checksums.txt"):
                record.with_name(name).unlink()
    tables = [f"{name}.csv" for name in _TABLES.split()]
    figures = [f"figures/{name}.{kind}" for name in _FIGURES.split() for kind in ("png", "pdf")]
    others = ["summary.md", "findings.html", "best.model", "test_signals.npz"]
    for name in tables + figures + others:
        (folder / name).unlink(missing_ok=True)


def _commit() -> str:
    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(_PACKAGE.parent), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    with suppress(OSError, subprocess.CalledProcessError, metadata.PackageNotFoundError, KeyError):
        if (_PACKAGE.parent / ".git").exists():
            is_modified = git("status", "--porcelain", "--", "rescore", "workflow", "Snakefile")
            return f"{git('rev-parse', 'HEAD')}, {'modified' if is_modified else 'unmodified'}"
        origin = json.loads(metadata.distribution("rescore").read_text("direct_url.json") or "{}")
        return f"{origin['vcs_info']['commit_id']}, as installed"
    return "unknown, since this is no git checkout"
