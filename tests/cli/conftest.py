import pytest
from commands import write
from waves import waves


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("train.csv", *waves())
    write("test.csv", *waves(per_class=2, seed=1))
    write("new.csv", waves(per_class=2, seed=1)[0])
