"""Find the code that a model uses: the kernels to compile, and the modules to watch for edits."""

import functools
from collections.abc import Iterable
from pathlib import Path

from rescore.model.parts import parts_of
from rescore.model.settings import Settings
from rescore.reservoirs.compiled import Compiled
from rescore.reservoirs.interface import RESERVOIRS
from rescore.study.config.values import Values, is_users_class
from rescore.study.runtime.digest import code_digest, own_digest, reachable_files


def compiled_kinds(values: Values) -> list[str]:
    """Return the kinds of reservoir whose numba kernels a model with these settings may call."""
    return _compiled_kinds_within(parts_of(Settings(**values)).reservoir_class.__module__)


def model_digest(script: Path, values: Values, readouts: Iterable[str], with_readouts: bool) -> str:
    """Return a hash of a workflow script, and of the code of the model that it will build.

    A model's reservoir, features and readout are found through registries, so the script's imports
    do not show them. A job that fits no readout passes False for ``with_readouts``, so that an edit
    to a readout does not rerun it. With no ``readouts``, the settings ``values`` name the readout.
    """
    models = [Settings(**values, readout=name) for name in readouts] or [Settings(**values)]
    modules = {module for model in models for module in parts_of(model).modules(with_readouts)}
    kind = models[0].reservoir
    users = own_digest(kind.partition(":")[0]) if is_users_class(kind) else ""
    return code_digest(script, *sorted(modules)) + users


@functools.cache
def _compiled_kinds_within(module: str) -> list[str]:
    """One reservoir may be built on another kind, as the image recipe's is."""
    reached = reachable_files(module)
    return [
        kind
        for kind, part in RESERVOIRS.entries.items()
        if issubclass(part.part_class, Compiled)
        and reachable_files(part.part_class.__module__) <= reached
    ]
