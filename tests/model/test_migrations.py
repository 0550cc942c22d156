"""Models of earlier releases read new files as they did. Never write their files again."""

from pathlib import Path

import numpy as np
import pytest
from layouts import LABELS, SIGNALS, samples, save
from reading import load, scratch_folder  # noqa: F401

from rescore import InputError
from rescore.cli.inputs import schema_of
from rescore.model.storage.file import load_model

STORED = Path(__file__).parents[1] / "models/layouts"


def stored_schema(name):
    return schema_of(load_model(STORED / f"{name}.model"))


def backwards(table):
    return table.iloc[:, ::-1]


@pytest.mark.parametrize(
    ("model", "data", "change", "channels"),
    [
        ("bare-1", "bare.csv", lambda table: table, 1),
        ("bare-2", "bare.csv", lambda table: table, 1),
        ("named-1", "named.csv", lambda table: table.drop(columns="kg"), 1),
        ("named-2", "named.csv", backwards, 1),
        ("folder-1", "folder", lambda table: table, 2),
        ("folder-2", "folder", backwards, 2),
        (
            "long-2",
            "long.csv",
            lambda table: backwards(table.sort_values("time", kind="stable")),
            2,
        ),
        ("stream-2", "stream.csv", backwards, 2),
        ("bare-3", "bare.csv", lambda table: table, 1),
        ("named-3", "named.csv", backwards, 1),
        ("folder-3", "folder", backwards, 2),
        ("long-3", "long.csv", backwards, 2),
        ("stream-3", "stream.csv", backwards, 2),
    ],
)
def test_a_file_is_read_with_no_options(load, model, data, change, channels):  # noqa: F811
    save(data, change)
    signals = load(data, stored_schema(model)).signals
    np.testing.assert_equal(signals.values, SIGNALS[..., :channels])
    assert signals.labels.tolist() == LABELS


def test_the_sampling_rate_is_remembered(load):  # noqa: F811
    save("stream.csv", lambda table: table.assign(time=table.time / 2))
    with pytest.raises(InputError, match="sampled at 100 per unit"):
        load("stream.csv", stored_schema("stream-2"))


def test_a_model_from_python_finds_its_channels_by_name(load):  # noqa: F811
    backwards(samples(3)).to_csv("new.csv", index=False)
    np.testing.assert_equal(load("new.csv", stored_schema("python-2")).signals.values, SIGNALS[3:4])
