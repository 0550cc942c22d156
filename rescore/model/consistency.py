"""Whether the parts of a loaded model are those that its settings describe, and work together."""

from typing import Any

import numpy as np

from rescore.model.model import Model
from rescore.model.presets import Parts, arguments_for, part_class, parts_of


def require_consistent(model: Model) -> None:
    """Or raise a ``ValueError`` that names the contradiction."""
    encoder, preparation = model.encoder, model.encoder.preparation
    parts, has_front_end = parts_of(model.settings), bool(preparation.front_end)
    checks = {
        "reservoir": not parts.kind or _fits(encoder.reservoir, "reservoirs", parts.kind, parts),
        "features": _fits(encoder.features, "features", parts.features, parts),
        "readout": _fits(model.readout, "readouts", parts.readout, parts),
        "front end": has_front_end == (model.settings.front_end == "spectrum"),
        "length": has_front_end or not model.steps or model.steps >= preparation.steps,
        "column names": not model.column_names or len(model.column_names) == model.steps,
        "classes": np.array_equal(np.unique(model.classes), model.classes),
        "temperature": model.temperature is None or model.temperature > 0,
    }
    if failed := [name for name, holds in checks.items() if not holds]:
        raise ValueError(f"it contradicts itself in its {failed[0]}")
    usual = np.zeros(model.channels) if has_front_end else preparation.fill
    scores = model.judge(np.broadcast_to(usual, (1, preparation.steps, model.channels))).scores
    if scores.shape != (1, max(len(model.classes), 2)) or not np.isfinite(scores).all():
        raise ValueError("its parts give no scores")


def _fits(part: Any, folder: str, tag: str, parts: Parts) -> bool:
    """Where a part keeps a setting under the setting's name, the two must agree."""
    given = arguments_for(getattr(part, "random", type(part)), parts.values)
    kept = {name: getattr(part, name, None) for name in given if given[name] is not None}
    return type(part) is part_class(folder, tag) and all(
        value == given[name]
        for name, value in kept.items()
        if isinstance(value, str | int | float | tuple)
    )
