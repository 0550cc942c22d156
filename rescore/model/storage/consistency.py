"""Check that a loaded model's parts are those that its settings describe, and work together."""

import numpy as np

from rescore.model.model import Model
from rescore.model.parts import options_for, parts_of
from rescore.model.storage.trees import plain
from rescore.support.settings import PartSettings


def require_consistent(model: Model) -> None:
    """Raise a ``ValueError`` if a loaded model contradicts itself or cannot score a signal."""
    for name, holds in (_part_checks(model) | _value_checks(model)).items():
        if not holds:
            raise ValueError(f"it contradicts itself in its {name}")
    preparation = model.encoder.preparation
    usual = np.zeros(model.channels) if preparation.front_end else preparation.fill
    scores = model.judge(np.broadcast_to(usual, (1, preparation.steps, model.channels))).scores
    if scores.shape != (1, max(len(model.classes), 2)) or not np.isfinite(scores).all():
        raise ValueError("its parts give no scores")


def _part_checks(model: Model) -> dict[str, bool]:
    options, encoder = list(map(parts_of, options_for(model.settings))), model.encoder
    chosen = (x for x in options if [x.features, x.readout] == list(model.choice.values()))
    parts = next(chosen, options[0])
    features = parts.make_features()
    return {
        "reservoir": parts.kind is None
        or _agrees(encoder.reservoir, parts.reservoir_class, parts.reservoir_settings()),
        "features": _agrees(encoder.features, type(features), features),
        "readout": _agrees(model.readout, parts.readout_class, parts.readout_settings()),
        "front end": bool(encoder.preparation.front_end)
        == (parts.values["front_end"] == "spectrum"),
    }


def _value_checks(model: Model) -> dict[str, bool]:
    preparation = model.encoder.preparation
    has_any_length = model.steps is None or preparation.front_end is not None
    return {
        "length": has_any_length or (model.steps or 0) >= preparation.steps,
        "column names": not model.column_names or len(model.column_names) == model.steps,
        "classes": np.array_equal(np.unique(model.classes), model.classes),
        "fingerprint": not model.fingerprint or model.fingerprint.channels.max() < model.channels,
        "temperature": model.temperature is None or model.temperature > 0,
    }


def _agrees(part: object, part_class: type, settings: PartSettings) -> bool:
    if type(part) is not part_class:
        return False
    stored, wanted = plain(part), plain(settings)
    return all(
        stored[name] == wanted[name]
        for name in stored.keys() & settings.declared().keys()
        if wanted[name] is not None and isinstance(stored[name], str | int | float | list)
    )
