"""Copy the workflow into a new study folder, as ``rescore init`` does."""

import shutil
from pathlib import Path

from rescore.support.errors import InputError

_CONTENTS = (
    "Snakefile",
    "config.yaml",
    "config.digits.yaml",
    "config.reservoirs.yaml",
    "config.tasks.yaml",
    "workflow",
    "profiles",
)


def template_folder() -> Path:
    """Return the folder with the Snakefile: inside an installed package, or a checkout's top."""
    package = Path(__file__).parents[2]
    return package / "template" if (package / "template").is_dir() else package.parent


def copy_template(folder: Path) -> None:
    """Copy the Snakefile, configs, rules and profiles into ``folder``, overwriting nothing."""
    source = template_folder()
    if taken := [name for name in _CONTENTS if (folder / name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Nothing was changed.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in _CONTENTS:
        for path in [source / name, *(source / name).rglob("*")]:
            if path.is_file() and "__pycache__" not in path.parts:
                target = folder / path.relative_to(source)
                target.parent.mkdir(parents=True, exist_ok=True)
                # Permissions are not copied, so a read-only installation gives a writable study.
                shutil.copyfile(path, target)
                if path.suffix == ".sh":  # The cluster profiles run these directly.
                    target.chmod(target.stat().st_mode | 0o111)
