import warnings
from pathlib import Path

import pytest

from rescore.data.layout import Layout
from rescore.data.readers import Expected, read


@pytest.fixture(autouse=True)
def _only_expected_warnings_in_a_scratch_folder(tmp_path, monkeypatch):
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
    """Read a path with options. ``like`` may be the contents of a training file."""

    def from_file(path, like=None, labelled=True, **options):
        if like is not None and not isinstance(like, Expected):
            signals, description = like.signals, like.description
            like = Expected.of(description, signals.steps, signals.channels, description["classes"])
        return read(Path(path), Layout(**options), like, labelled)

    return from_file


@pytest.fixture
def read_text(write, load):
    def write_and_read(content, name="data.csv", like=None, encoding="utf-8", **options):
        return load(write(name, content, encoding), like, **options)

    return write_and_read
