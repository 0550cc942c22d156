"""Every single edit of a model file is refused, or changes no score."""

import copy
from pathlib import Path

import numpy as np
import pytest
from waves import waves

from rescore import InputError, ReservoirClassifier
from rescore.io import archive
from rescore.model.storage.envelope import checksum

STORED = sorted(Path(__file__).parents[1].joinpath("models").glob("*-[12].model"))
SIGNALS = waves(per_class=1, channels=2)[0]
# Another value here makes another sound model, which only the checksum tells from the first.
FREE = {
    "beta",
    "nodes",
    "image_shape",
    "steps",
    "hop",
    "floor",
    "silence",
    "neighbours",
    "stiffness",
}
FREE |= {"ink_deviation", "rounding", "cell_deviation", "power", "statistics", "description"}
FREE |= {"sample_rate", "order", "offsets"}


def edits(value):
    if isinstance(value, np.ndarray):
        yield from (value[:-1], value[..., :1], value[None], value.astype(str))
        yield from [value * np.nan, value.astype(int)] if value.dtype.kind == "f" else []
    elif type(value) in (int, float):
        yield from (-1, 0, value + 1, 10**12, float("nan"))
    yield from (None, "x", [], {})


def edited_copies(tree, path=()):
    """The path of each edit, with a copy of the tree that has it."""
    for key in tree if isinstance(tree, dict) else range(len(tree)) if type(tree) is list else ():
        inner = edited_copies(tree[key], (*path, key))
        for where, value in [*(((*path, key), x) for x in edits(tree[key])), *inner]:
            (changed := copy.copy(tree))[key] = value
            yield where, changed
        del (changed := copy.copy(tree))[key]
        yield (*path, key), changed


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("original", STORED, ids=lambda path: path.stem)
def test_a_model_that_contradicts_itself_is_refused(original, tmp_path, monkeypatch):
    """Each edit is given a fitting checksum, so that the other checks must find it."""
    monkeypatch.setattr("os.fsync", lambda _: None)
    stored, path = archive.load(original, None), tmp_path / "model"
    expected, refused = ReservoirClassifier.load(original).decision_function(list(SIGNALS)), 0
    for where, tree in edited_copies(stored["model"]):
        archive.save(path, **stored | {"model": tree, "sha256": checksum(tree)})
        try:
            scores = ReservoirClassifier.load(path).decision_function(list(SIGNALS))
        except InputError:
            refused += 1
        else:
            is_free = FREE & set(where) or where == ("readout", "stages", 0)
            assert np.array_equal(scores, expected) or is_free, where
    assert refused > 100


def test_any_changed_weight_of_format_2_is_refused(tmp_path):
    ReservoirClassifier(readout="subspace", nodes=3).fit(*waves()).save(path := tmp_path / "model")
    stored = archive.load(path, None)
    archive.save(path, **stored)
    assert len(ReservoirClassifier.load(path).classes_) == 3
    stored["model"]["encoder"]["reservoir"]["w_in"][0] += 1e-9
    archive.save(path, **stored)
    with pytest.raises(InputError, match="changed after it was written"):
        ReservoirClassifier.load(path)
