"""Fixtures that write small files and read them back."""

import json
import warnings
from pathlib import Path

import pytest

from rescore.reading.layout import Layout
from rescore.reading.schema import Schema
from rescore.reading.sources.signals import read


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Work in an empty folder, and fail on any warning that a test does not expect."""
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        yield


@pytest.fixture
def write():
    """Write text, or rows of cells, and return the path."""

    def to_file(name, content, encoding="utf-8"):
        if not isinstance(content, str):
            content = "".join(",".join(map(str, row)) + "\n" for row in content)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode(encoding))
        return Path(name)

    return to_file


@pytest.fixture
def load():
    """Read a path with options. ``like`` is a schema, or the contents of a training file."""

    def from_file(path, like=None, labelled=True, **options):
        if like is not None and not isinstance(like, Schema):
            like = Schema.from_description(json.loads(json.dumps(like.description)))
        return read(Path(path), Layout(**options), like, labelled)

    return from_file


@pytest.fixture
def read_text(write, load):
    def write_and_read(content, name="data.csv", like=None, encoding="utf-8", **options):
        return load(write(name, content, encoding), like, **options)

    return write_and_read


def schema_of(length, channels, classes=(), label=None):
    """Return the little that is known of a model that was not fitted to a file."""
    return Schema(
        length=length, channels=channels, classes=list(classes), layout=Layout(label=label)
    )
