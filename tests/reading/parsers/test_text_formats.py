import numpy as np
import pytest
from reading import schema_of

from rescore.support.errors import InputError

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
    signals = read_text("+1 1:5 3:2\r\nb 2:1 # note\n", "d", schema_of(4, 1, ())).signals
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


@pytest.mark.parametrize(
    ("row", "label"),
    [
        ("1,2,#a % checked, twice", "#a"),
        ("1\t2\t#a", "#a"),
        ("1 2 'b, c'", "b, c"),
        (r"1,2,'it\'s 5%' % it's so", "it's 5%"),
        (r'"1", 2, "a\\b"', "a\\b"),
        ("1,2,#a,{1}", "#a"),
        ("{0 1, 1 2}", "#a"),
        ("{0 1,1 2,2 'b, c'}, {1.0}", "b, c"),
    ],
)
def test_arff_as_weka_describes_it(read_text, row, label):
    head = (
        "% about\n@relation r\n@attribute\tu\treal % {volts}\n@attribute 'v\\'s' NUMERIC\n"
        "@attribute c {#a, 'b, c','it\\'s 5%',\"a\\\\b\"} % {kinds}\n@data % from here\n"
    )
    signals = read_text(head + row, "d.arff").signals
    assert (signals.values.ravel().tolist(), signals.labels.tolist()) == ([1, 2], [label])


def test_arff_weights_are_not_used_and_labels_must_be_declared(read_text):
    assert "counts once" in read_text(FLAT + "1,2,a,{5}", "d.arff").notes[0]
    with pytest.raises(InputError, match="line 7: the label 'A' is not declared"):
        read_text(FLAT + "1,2,a\n1,2,A", "d.arff")


def test_arff_attributes_are_matched_by_name_and_may_be_a_stream(read_text):
    trained = read_text(FLAT + "1,2,a\n3,0,a\n", "d.arff")
    other = "@attribute c {a}\n@attribute t2 real\n@attribute 't 1' real\n@data\na,2,1\n"
    assert read_text(other, "e.arff", trained).signals.values.ravel().tolist() == [1, 2]
    stream = read_text(FLAT + "1,2,a\n3,0,a\n", "d.arff", window=2)
    assert stream.signals.values.tolist() == [[[1, 2], [3, 0]]]


@pytest.mark.parametrize("stamp", ["{}", "2024-01-31 10:0{}:00", "2024-01-31T10:0{}:00Z", "0.{}"])
def test_ts_with_time_stamps(read_text, stamp):
    one, two, three = (stamp.format(n) for n in (1, 2, 3))
    line = f"({two},5),({one},4), ({three},?):({one},7),({three},9):a"
    signals = read_text(f"@timeStamps true\n@classLabel true a\n@data\n{line}", "d.ts").signals
    np.testing.assert_equal(signals.values, [[[4, 7], [5, np.nan], [np.nan, 9]]])


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ("@dimensions 3\n", "2 channels, but @dimensions is 3"),
        ("@equalLength true\n@seriesLength 3\n", "1 values, but @seriesLength is 3"),
        ("@timeStamps true\n", "expected pairs"),
    ],
)
def test_ts_is_held_to_its_tags(read_text, tags, message):
    with pytest.raises(InputError, match=message):
        read_text(tags + TS, "d.ts")


@pytest.mark.parametrize(
    ("declared", "row", "label"),
    [
        ("{a b}", "{0 1, 1 2}", "a"),
        ("{a,b c}", "1,2,c", "c"),
        ("{a,'?'}", "1,2,'?'", "?"),
        ("{sit down, run}", "1,2,sit down", "sit down"),
    ],
)
def test_arff_values_are_split_as_weka_splits_them(read_text, declared, row, label):
    signals = read_text(FLAT.replace("{a,'b, c'}", declared) + row, "d.arff").signals
    assert (signals.values.ravel().tolist(), signals.labels.tolist()) == ([1, 2], [label])


def test_sparse_rows_within_a_relational_value(read_text):
    signals = read_text(RELATIONAL + r"'{1 2}\n{0 3}',b", "d.arff").signals
    assert signals.values.tolist() == [[[0, 3], [2, 0]]]


@pytest.mark.parametrize("tags", ["", "@dimensions 2\n"])
def test_unlabelled_ts_may_end_each_line_with_a_colon(read_text, tags):
    signals = read_text(tags + "@classLabel false\n@data\n1,2:3,4:\n", "d.ts").signals
    assert signals.values.tolist() == [[[1, 3], [2, 4]]]
