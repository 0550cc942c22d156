"""Record which code and package versions made a study's results, and delete outdated results."""

import functools
import json
import platform
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import yaml

from rescore.study.runtime.digest import digest_of, own_digest, package_files
from rescore.study.runtime.folders import OVERVIEW, TABLES

_PACKAGE = Path(__file__).parents[2]
# These patterns match every figure that a study draws, in any folder.
_FIGURES = """architectures samples verdicts standings separation accuracy confusion ranks bounds
improved capacity comparison overview settings operating_points timing critical_difference memory
errors_* outputs_* points_* horizons_* noise_* sizes_*"""
_OTHERS = """summary.md findings.html best.model test_signals.npz masks/*-trial_*.csv
predictions/*.csv"""


@functools.cache
def code_record(home: Path, *kinds: str) -> list[str]:
    """Return the lines of versions.txt on the package, the workflow and the users' kinds."""
    rules = [*home.glob("workflow/rules/*.smk"), *home.glob("workflow/scripts/*.py")]
    sources = [*package_files("rescore"), home / "Snakefile", *rules]
    modules = sorted({kind.partition(":")[0] for kind in kinds if ":" in kind})
    users = [f"digest of {module}: {own_digest(module)}" for module in modules]
    return [f"commit: {_commit()}", f"source digest: {digest_of(sources)}", *users]


def versions(code: list[str]) -> str:
    """Return the text of versions.txt: the machine, the ``code`` lines and all packages."""
    packages = sorted({f"{x.name}=={x.version}" for x in metadata.distributions()})
    machine = f"Python {platform.python_version()} on {platform.platform()}"
    return "\n".join([*(f"# {line}" for line in [machine, *code]), *packages, ""])


def remove_outdated(folder: Path) -> None:
    """Delete the tables, figures, pages and model that a study wrote into a results folder.

    An overview across data sets that used them is deleted too. A user's own files stay.
    """
    record = folder.with_name(OVERVIEW) / "resolved_config.yaml"
    with suppress(FileNotFoundError):
        if folder.name in yaml.safe_load(record.read_bytes())["datasets"]:
            remove_outdated(record.parent)
            for name in (record.name, "versions.txt", "checksums.txt"):
                record.with_name(name).unlink()
    tables = [f"{name}.csv" for name in TABLES.get(folder.name, TABLES[None])]
    figures = [f"figures/{name}.{kind}" for name in _FIGURES.split() for kind in ("png", "pdf")]
    for pattern in [*tables, *figures, *_OTHERS.split()]:
        for path in list(folder.glob(pattern)):
            path.unlink()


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
