"""Record which code and package versions made a study's results, and delete outdated results."""

import functools
import json
import platform
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import yaml

from rescore.study.runtime.digest import digest_of, own_digest, package_files

_PACKAGE = Path(__file__).parents[2]
_TABLES = """accuracy timing validation separation bounds raw_baseline improved capacity claims
timing_claims standings mean_ranks pairs errors support_vectors distinct_support_vectors search
search_attempts mask_gains"""
_FIGURES = """architectures samples verdicts standings separation accuracy confusion ranks bounds
improved capacity comparison overview settings operating_points timing critical_difference"""


@functools.cache
def code_record(home: Path) -> list[str]:
    """Return the lines of versions.txt that give the git commit and a hash of the source code.

    The hash covers the rescore package, and the Snakefile and workflow in the folder ``home``.
    """
    rules = [*home.glob("workflow/rules/*.smk"), *home.glob("workflow/scripts/*.py")]
    sources = [*package_files("rescore"), home / "Snakefile", *rules]
    return [f"commit: {_commit()}", f"source digest: {digest_of(sources)}"]


def own_record(kinds: Iterable[str]) -> list[str]:
    """Return a line of versions.txt with the hash of each module that defines a user's reservoir.

    ``kinds`` names the study's reservoirs, among which a user's is written as "module:Class".
    """
    modules = sorted({kind.partition(":")[0] for kind in kinds if ":" in kind})
    return [f"digest of {module}: {own_digest(module)}" for module in modules]


def versions(code: list[str]) -> str:
    """Return the text of versions.txt: the machine, the ``code`` lines and all packages."""
    packages = sorted({f"{x.name}=={x.version}" for x in metadata.distributions()})
    machine = f"Python {platform.python_version()} on {platform.platform()}"
    return "\n".join([*(f"# {line}" for line in [machine, *code]), *packages, ""])


def remove_outdated(folder: Path) -> None:
    """Delete the tables, figures, pages and model that a study wrote into a results folder.

    An overview across data sets that used them is deleted too. A user's own files stay.
    """
    record = folder.with_name("overview") / "resolved_config.yaml"
    with suppress(FileNotFoundError):
        if folder.name in yaml.safe_load(record.read_bytes())["datasets"]:
            remove_outdated(record.parent)
            for name in (record.name, "versions.txt", "checksums.txt"):
                record.with_name(name).unlink()
    tables = [f"{name}.csv" for name in _TABLES.split()]
    figures = [f"figures/{name}.{kind}" for name in _FIGURES.split() for kind in ("png", "pdf")]
    others = ["summary.md", "findings.html", "best.model", "test_signals.npz"]
    masks = [f"masks/{path.name}" for path in folder.glob("masks/*-trial_*.csv")]
    for name in tables + figures + others + masks:
        (folder / name).unlink(missing_ok=True)


def _commit() -> str:
    """Return the git commit of a checkout or of an installation, and whether it was modified."""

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
