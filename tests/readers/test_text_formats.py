import numpy as np
import pytest

from rescore.data.readers import Expected
from rescore.errors import InputError

TS = "# note\n@problemName p\n@classLabel true a B\n@data\n1,?,3:4,5,6:a\n7:8:B\n"
FLAT = "@RELATION r\n@attribute 't 1' real\n@attribute t2 real\n@attribute c {a,'b, c'}\n@DATA\n"
RELATIONAL = (
    "@relation r\n@attribute x relational\n@attribute t1 real\n@attribute t2 real\n@end x\n"
    "@attribute c {a,b}\n@data\n"
)


def test_ts(read_text):
    signals = read_text(TS, "no_extension").signals
    np.testing.assert_equal(signals.values, [[[1, 4], [np.nan, 5], [3, 6]], [[7, 8]]])
    assert signals.labels.tolist() == ["a", "B"]


def test_unlabelled_ts(read_text):
    contents = read_text("@classLabel false\n@data\n1,2:3,4\n", "d.TS")
    assert (contents.signals.labels, contents.signals.channels) == (None, 2)


def test_flat_arff(read_text):
    signals = read_text(FLAT + "1,2,a\n% note\n?, 4, 'b, c'\n", "d.arff").signals
    np.testing.assert_equal(signals.values[..., 0], [[1, 2], [np.nan, 4]])
    assert signals.labels.tolist() == ["a", "b, c"]


def test_relational_arff_to_predict(read_text):
    signals = read_text(RELATIONAL + r"'1,2\n3,4',?", "d.arff").signals
    assert (signals.values.tolist(), signals.labels) == ([[[1, 3], [2, 4]]], None)


def test_libsvm_takes_its_width_from_training(read_text):
    signals = read_text("+1 1:5 3:2\r\nb 2:1 # note\n", "d", Expected(4, 1, ())).signals
    assert signals.values[..., 0].tolist() == [[5, 0, 2, 0], [0, 1, 0, 0]]
    assert signals.labels.tolist() == ["+1", "b"]


def test_unlabelled_libsvm_counting_from_zero(read_text):
    signals = read_text("0:5 2:1\n", "d").signals
    assert (signals.values.ravel().tolist(), signals.labels) == ([5, 0, 1], None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TS + "1:a", "line 7: 1 channels, but the first signal has 2"),
        (TS + "1,2:3,4", "line 7: the label '3,4' is not listed"),
        ("@targetLabel true\n" + TS, "not supported"),
        (FLAT + "1,2,3,a", "line 6: 4 cells, but 3 attributes"),
        (FLAT + "{3 1}", "line 6: expected sparse pairs"),
        (FLAT, "no signals after"),
        (RELATIONAL + r"'1,2\n3',a", "line 8: a channel does not have the 2 values"),
        ("1 1:1 2:1\n\n2 2:1 1:1\n1 1:1\n", "line 3: .* rising indices"),
        ("1 1:1 1000000000000:1\n", "line 1: .* too large"),
        ("1 1:1 1000000000:1\n", "limit is 1,000,000 steps"),
        ("1 1:1 1000000:1\n" * 200, "limit is 134,217,728 values"),
    ],
    ids=lambda value: value[-24:],
)
def test_errors_name_the_place_and_cause(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(text, "data")
