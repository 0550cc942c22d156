"""Save a model to a file, and load it again. docs/model-format.md describes the format."""

from collections.abc import Callable, Mapping
from pathlib import Path

from rescore.io import archive
from rescore.model.model import Model
from rescore.model.storage.consistency import require_consistent
from rescore.model.storage.envelope import FORMAT, Tree, UnusableError, load_tree, save_tree
from rescore.model.storage.migrations import MIGRATIONS
from rescore.model.storage.trees import Restorer, Stored, plain
from rescore.reservoirs.own import import_own


def save_file(path: str | Path, key: str, stored: object) -> None:
    """Write a dataclass to a model file. ``key`` is "model" for a classifier, or "regressor"."""
    save_tree(path, plain(stored), key)


def load_file(
    path: str | Path,
    key: str,
    dataclass: type[Stored],
    own_class: type | str | None,
    migrations: Mapping[int, Callable[[Tree], Tree]],
) -> Stored:
    """Read the dataclass that ``save_file`` wrote, in this or any older format.

    ``migrations[n]`` converts a tree of format n to the next. If the model has a user's own
    reservoir, ``own_class`` is its class or "module:Class".
    """
    tree, version = load_tree(path, key)
    restorer = Restorer(path, import_own(own_class) if isinstance(own_class, str) else own_class)
    try:
        for older in range(version, FORMAT):
            tree = migrations[older](tree)
        return restorer.build(dataclass, tree, {})
    except UnusableError:
        raise
    except Exception as error:  # Damage can raise any kind.
        raise archive.DamagedError(path, error) from None


def save_model(path: str | Path, model: Model) -> None:
    """Write a classifier to a model file."""
    save_file(path, "model", model)


def load_model(path: str | Path, own_class: type | str | None = None) -> Model:
    """Read a classifier from a model file, and check that it works."""
    model = load_file(path, "model", Model, own_class, MIGRATIONS)
    with archive.blaming(path):
        require_consistent(model)
    return model
