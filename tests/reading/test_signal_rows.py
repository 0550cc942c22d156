"""What else a row may hold beside one signal and its label."""

import numpy as np
import pandas as pd
import pytest

from rescore.support.errors import InputError

X = np.random.default_rng(0).normal(size=(12, 10, 2)).round(3)
Y = list("abc" * 4)
ROWS = [(k, *x) for k, x in zip(Y, X[..., 0], strict=True)]
NAMES = ("label", *(f"s{t}" for t in range(10)))


@pytest.mark.parametrize("name", ["{c}_{t}", "{t}{c}", "ch{n}_t{t}", "{c}[{t}]"])
def test_channels_side_by_side_are_found_by_their_names(read_text, name):
    names = [name.format(c=c, n=n, t=t) for t in range(10) for n, c in enumerate("uv")]
    table = pd.DataFrame(X.reshape(12, -1), columns=names).assign(label=Y)
    with pytest.raises(InputError, match="`channels` to 2"):
        read_text(table.to_csv(index=False))
    trained = read_text(table[sorted(table)].to_csv(index=False), channels=2)
    np.testing.assert_equal(trained.signals.values, X)
    later = read_text(table.iloc[:, ::-1].to_csv(index=False), like=trained)
    np.testing.assert_equal(later.signals.values, X)


@pytest.mark.parametrize("axes", ["time-channels", "channels-time"])
def test_channels_without_names_follow_the_axes(read_text, axes):
    flat = (X if axes == "time-channels" else X.transpose(0, 2, 1)).reshape(12, -1)
    rows = [(*x, k) for k, x in zip(Y, flat, strict=True)]
    trained = read_text(rows, channels=2, axes=axes)
    np.testing.assert_equal(trained.signals.values, X)
    np.testing.assert_equal(read_text(flat[:2], like=trained).signals.values, X[:2])
    np.testing.assert_equal(read_text(X[0], like=trained).signals.values, X[:1])
    with pytest.raises(InputError, match="`axes`"):
        read_text(rows, channels=2)
    with pytest.raises(InputError, match="20 values do not make 3 `channels`"):
        read_text(rows, channels=3, axes=axes)


@pytest.mark.parametrize("kind", [int, float, bool])
def test_one_hot_columns(read_text, kind):
    table = pd.DataFrame(X[..., 0]).add_prefix("s").join(pd.get_dummies(Y, dtype=kind))
    named = read_text(table.to_csv(index=False), one_hot=3)
    assert (named.signals.labels.tolist(), named.signals.steps) == (Y, 10)
    plain = table.to_csv(index=False, header=False)
    with pytest.raises(InputError, match="`one_hot` to 3"):
        read_text(plain)
    trained = read_text(plain, one_hot=3)
    assert read_text(plain, like=trained).signals.labels.tolist() == list("012" * 4)
    np.testing.assert_equal(read_text(X[..., 0], like=trained).signals.values, X[..., :1])
    with pytest.raises(InputError, match="not `one_hot`"):
        read_text(plain, one_hot=4)


def test_a_falling_header_is_asked_about_and_then_remembered(read_text):
    rows = [("sort", *np.linspace(4000, 400, 10)), *ROWS]
    with pytest.raises(InputError, match="`header`"):
        read_text(rows)
    trained = read_text(rows, header=True)
    for later in (rows, rows[1:]):
        np.testing.assert_equal(read_text(later, like=trained).signals.values, X[..., :1])


@pytest.mark.parametrize("marker", ["9.9E+37", "-999", "OVLD", "inf"])
def test_a_marker_of_gaps(read_text, marker):
    rows = [*ROWS, ("a", 0.5, marker, *X[0, 2:, 0])]
    trained = read_text(rows, missing=marker.lower())
    for contents in (trained, read_text(rows, like=trained)):
        assert np.argwhere(np.isnan(contents.signals.values)).tolist() == [[12, 1, 0]]
    with pytest.raises(InputError, match="`missing`"):
        read_text(rows)


@pytest.mark.parametrize(
    "last",
    [
        [("Total", *X[..., 0].sum(0))],
        [("TOTAL:", "", "", 5)],
        [("Sum", *X[..., 0].sum(0)), ("Average", *X[..., 0].mean(0))],
        [("Yhteensä", *X[..., 0].sum(0).round(2))],
        [("", *X[..., 0].sum(0))],
        [("Moyenne", *X[..., 0].mean(0))],
    ],
)
def test_totals_are_no_class(read_text, last):
    contents = read_text([NAMES, *ROWS, *last])
    assert contents.signals.labels.tolist() == Y
    assert any("left out" in note for note in contents.notes)


def test_a_class_may_be_called_mean(read_text):
    rows = [("mean" if row[0] == "c" else row[0], *row[1:]) for row in ROWS]
    trained = read_text(rows)
    assert (len(trained.signals), len(read_text(rows[:3], like=trained).signals)) == (12, 3)


@pytest.mark.parametrize("label", ["a;b", "a|b", "a b", "a\tb", '"a,b"', '"a\nb"', "007", "1.10"])
def test_a_label_is_kept_as_written(read_text, label):
    contents = read_text([(label, *row[1:]) for row in ROWS], label="first")
    assert set(contents.signals.labels) == {label.strip('"')}
    np.testing.assert_equal(contents.signals.values, X[..., :1])


def test_a_separator_of_ones_own(read_text):
    trained = read_text("a:0.5:1.5\nb:1.5:0.5\n", separator=":")
    for text in ("b:1.5:0.5\n", "b,1.5,0.5\n"):
        assert read_text(text, like=trained).signals.values.ravel().tolist() == [1.5, 0.5]


def test_an_open_quote_swallows_no_rows(read_text):
    with pytest.raises(InputError, match="quote is left open"):
        read_text('0.5,1.5,a\n1.5,2.5,"b\n2.5,0.5,a\n')


def test_rows_of_unequal_length_may_end_in_their_label(read_text):
    signals = read_text("0.5,1.5,2.5,a\n3.5,b\n4.5,5.5,a\n").signals
    assert [x.ravel().tolist() for x in signals.values] == [[0.5, 1.5, 2.5], [3.5], [4.5, 5.5]]
    assert signals.labels.tolist() == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        ("a\nb\na\n", "aba"),
        ("\ufeffgait\r\na\r\nb\r\na\r\n", "aba"),
        ("a,b,a\n", "aba"),
        ("1.0e+00\n2.0e+00\n1.0e+00\n", "121"),
        ("sit down\nrun\nsit down\n", ["sit down", "run", "sit down"]),
        (",0\n0,a\n1,b\n2,a\n", "aba"),
        ("1 0\n0 1\n1 0\n", "010"),
        ("age;class\n30;a\n40;b\n50;a\n", "aba"),
    ],
)
def test_labels_in_a_file_of_their_own(write, load, table, labels):
    write("d/y.txt", table)
    signals = load(write("d/X.txt", X[:3, :, 0]), label_table="y.txt").signals
    assert signals.labels.tolist() == list(labels)
    np.testing.assert_equal(signals.values, X[:3, :, :1])


@pytest.mark.parametrize("table", ["a\nb\n", "a\nb\na\nb\n", "label\na\nb\n", ""])
def test_a_table_with_another_number_of_labels_is_refused(write, load, table):
    with pytest.raises(InputError, match="labels, but 3 are needed"):
        load(write("X.txt", X[:3, :, 0]), label_table=str(write("y.txt", table)))


def test_a_table_with_ids_may_have_any_order(write, load):
    write("y.csv", "id,who,label\n9,bo,b\n7,ann,a\n")
    write("wide.csv", "id,s1,s2\n7,0.5,1.5\n9,2.5,3.5\n")
    write("long.csv", "id,v\n7,0.5\n7,1.5\n9,2.5\n9,3.5\n")
    for path, options in (("wide.csv", {}), ("long.csv", {"signal_column": "id"})):
        signals = load(path, label_table="y.csv", group="who", **options).signals
        assert (signals.labels.tolist(), signals.groups.tolist()) == (["a", "b"], ["ann", "bo"])
    write("y.csv", "id,label\n9,b\n8,a\n")
    with pytest.raises(InputError, match="line 3: the data has no recording '8'"):
        load("wide.csv", label_table="y.csv")


def test_a_stream_may_have_its_labels_in_a_file(write, load):
    write("y.txt", list("aaaabbbbbb"))
    signals = load(write("X.txt", X[0]), label_table="y.txt", window=3).signals
    assert (signals.labels.tolist(), signals.spans[:, 1].tolist()) == (["a", "b"], [0, 6])


@pytest.mark.parametrize("word", ["average", "Total"])
def test_a_last_row_that_sums_nothing_up_is_a_signal(read_text, word):
    signals = read_text([*ROWS, (word, *X[0, :, 1])]).signals
    assert signals.labels.tolist() == [*Y, word]


def test_a_folder_may_have_a_file_of_rows_for_each_class(write, load):
    write("d/circle.csv", X[:6].reshape(6, -1))
    write("d/shake.csv", X[6:].reshape(6, -1))
    trained = load("d", pattern="{label}.csv", channels=2, axes="time-channels")
    for signals in (trained.signals, load("d", trained).signals):
        np.testing.assert_equal(signals.values, X)
        assert (signals.labels[6], signals.names[6]) == ("shake", "shake.csv:1")


def test_traces_are_folded_into_states_in_later_files_too(read_text):
    traces = np.c_[np.full(12, 0.5), np.repeat(X.reshape(12, -1), 2, axis=1)]
    rows = [(k, *trace) for k, trace in zip(Y, traces, strict=True)]
    trained = read_text(rows, virtual_nodes=2, samples_per_node=2, lead_in=1)
    for contents in (trained, read_text(traces, like=trained)):
        np.testing.assert_equal(contents.signals.values, X)
    with pytest.raises(InputError, match="`lead_in` needs the option `virtual_nodes`"):
        read_text(rows, lead_in=1)


def test_a_file_of_rows_for_each_class_does_not_pass_for_one_signal(write, load):
    for name in "ab":
        write(f"d/{name}.csv", X[..., 0])
    with pytest.raises(InputError, match=r"each class would have a single signal.*`channels`"):
        load("d", pattern="{label}.csv")


def test_a_column_named_group_is_the_group_beside_labels_and_else_the_class(read_text):
    table = pd.DataFrame(X[..., 0]).add_prefix("t").assign(group=list("pq") * 6)
    assert read_text(table.to_csv(index=False)).schema.classes == ["p", "q"]
    text = table.assign(label=Y).to_csv(index=False)
    assert read_text(text).signals.groups.tolist() == list("pq") * 6
    assert read_text(text, group="none").signals.groups is None
