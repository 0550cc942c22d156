import pytest

from rescore.data.layout import Layout
from rescore.data.readers import read


@pytest.fixture
def read_text(tmp_path):
    def write_and_read(text, name="data.csv", like=None, encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read(tmp_path / name, Layout(**options), like)

    return write_and_read
