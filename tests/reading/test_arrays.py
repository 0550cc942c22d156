import zipfile

import numpy as np
import pytest
from reading import schema_of
from scipy.io import savemat

from rescore.reading.layout import Layout
from rescore.reading.parsed import LIMITS
from rescore.reading.sources.signals import read
from rescore.support.errors import InputError

X = np.arange(60.0).reshape(3, 10, 2)
Y = np.array([1, 2, 1])


@pytest.fixture(params=["npz", "mat"])
def save(request, tmp_path):
    def write(**arrays):
        path = tmp_path / f"data.{request.param}"
        if request.param == "npz":
            np.savez_compressed(path, **arrays)
        else:
            savemat(path, arrays, do_compression=True)
        return path

    return write


def test_both_parts_with_lengths(save):
    contents = read(save(X=X, Y=Y, X_len=[10, 4, 1], Xte=X[:2], Yte=["a", "bc"]))
    np.testing.assert_equal(contents.signals.values, [X[0], X[1, :4], X[2, :1]])
    assert contents.signals.labels.tolist() == ["1", "2", "1"]
    assert contents.test.labels.tolist() == ["a", "bc"]


@pytest.mark.parametrize(
    "arrays", [{"arr_0": X, "arr_1": Y - 1}, {"train_x": X, "train_y": np.eye(2)[Y - 1]}]
)
def test_other_names_and_one_hot_labels(save, arrays):
    assert read(save(**arrays)).signals.labels.tolist() == ["0", "1", "0"]


def test_axes_come_from_the_option_or_the_training_data(save):
    path = save(X=X.transpose(0, 2, 1))
    with pytest.raises(InputError, match="option `axes`"):
        read(path)
    np.testing.assert_equal(read(path, Layout(axes="channels-time")).signals.values, X)
    np.testing.assert_equal(read(path, schema=schema_of(10, 2, ())).signals.values, X)


def test_states_may_have_more_nodes_than_steps(save):
    assert read(save(states=np.ones((3, 20, 400)))).signals.channels == 400


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": X, "y": Y[:2]}, "y: expected a label for each of 3"),
        ({"X": X, "X_len": [1, 11, 1]}, "signal 2: a length of 11"),
        ({"X": X * np.nan}, "signal 1: the signal has no values"),
        ({"a": X, "b": X}, "Name them X"),
        ({"X": X * 1j}, "real numbers|complex"),
    ],
)
def test_errors_name_the_array_and_cause(save, arrays, message):
    with pytest.raises(InputError, match=message):
        read(save(**arrays))


def test_a_file_that_inflates_is_refused(save, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 10_000)
    with pytest.raises(InputError, match="limit is 10,000 bytes"):
        read(save(X=np.zeros((100, 100))))


def test_a_header_that_lies_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "d.npz", "w") as archive, archive.open("X.npy", "w") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**4, 10**4)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match="shorter than its header"):
        read(tmp_path / "d.npz")


def test_pickles_are_refused(tmp_path):
    np.savez(tmp_path / "d.npz", X=X, y=Y.astype(object))
    with pytest.raises(InputError, match="pickled"):
        read(tmp_path / "d.npz")


def test_matlab_cell_arrays(tmp_path):
    cells = np.array([X[0], X[1, :4]], dtype=object)
    savemat(tmp_path / "d.mat", {"X": cells, "y": np.array(["a", "bc"], dtype=object)})
    signals = read(tmp_path / "d.mat").signals
    np.testing.assert_equal(signals.values, list(cells))
    assert signals.labels.tolist() == ["a", "bc"]
