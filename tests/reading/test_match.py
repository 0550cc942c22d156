"""A later file is read as the training file was, and matched against it by name."""

import json

import numpy as np
import pandas as pd
import pytest
from reading import schema_of

from rescore.reading.layout import Layout
from rescore.reading.listing import files_read
from rescore.reading.schema import Schema
from rescore.reading.sources.datasets import read_parts
from rescore.support.errors import InputError

X = np.random.default_rng(0).normal(size=(6, 10, 3)).round(3)
Y = list("ababab")
BANDS = pd.DataFrame(X[..., 0], columns=list("cdefghijkl")).assign(label=Y)
STEPS = pd.DataFrame(X[..., 0]).add_prefix("s").assign(label=Y)


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


@pytest.fixture
def xyz(write, load):
    for number, signal in enumerate(X):
        write(f"train/{Y[number]}/{number}.csv", [("time", *"xyz"), *np.c_[range(10), signal]])
    return load("train")


@pytest.mark.parametrize("names", ["zxy", "ZXY"])
def test_channels_are_matched_by_name(xyz, read_text, write, load, names):
    write("new/1.csv", [names, *X[0][:, [2, 0, 1]]])
    for path in ("new", "new/1.csv"):
        np.testing.assert_equal(load(path, xyz).signals.values, X[:1])


@pytest.mark.parametrize("names", ["xy", "xyw"])
def test_a_missing_or_renamed_channel_is_refused_by_name(xyz, read_text, names):
    with pytest.raises(InputError, match="lacks the channel 'z'"):
        read_text([names, *X[0, :, : len(names)]], like=xyz)


def test_a_further_channel_is_left_out_with_a_warning(xyz, read_text):
    with pytest.warns(UserWarning, match="Left out w,"):
        later = read_text(["wxyz", *np.c_[X[1, :, 0], X[0]]], like=xyz)
    np.testing.assert_equal(later.signals.values, X[:1])


@pytest.mark.parametrize("table", [BANDS, STEPS])
def test_columns_are_matched_by_name(read_text, table):
    trained = read_text(csv(table))
    for other in (table.iloc[:, ::-1], table.sample(frac=1, axis=1, random_state=0)):
        np.testing.assert_equal(read_text(csv(other), like=trained).signals.values, X[..., :1])
    with pytest.raises(InputError, match=f"lacks the column '{table.columns[3]}'"):
        read_text(csv(table.drop(columns=table.columns[3])), like=trained)


def test_numbered_columns_may_end_sooner_or_be_named_otherwise(read_text):
    trained = read_text(csv(STEPS))
    assert read_text(csv(STEPS.drop(columns="s9")), like=trained).signals.steps == 9
    renamed = read_text(csv(STEPS.rename(columns=lambda x: x.replace("s", "v"))), like=trained)
    np.testing.assert_equal(renamed.signals.values, trained.signals.values)
    with pytest.raises(InputError, match="lacks the column 's0'"):
        read_text(csv(STEPS.rename(columns=lambda x: x.replace("s", "nm_40"))), like=trained)


def test_options_hold_for_a_later_file_that_has_their_columns(read_text):
    table = STEPS.rename(columns={"label": "gait"}).assign(kg=70.5, who=list("pqrpqr"))
    trained = read_text(csv(table), label="gait", ignore_columns=["kg"], group="who")
    later = read_text(csv(table.iloc[:, ::-1]), like=trained).signals
    assert (later.labels.tolist(), later.groups.tolist()) == (Y, list("pqrpqr"))
    for rows in (csv(STEPS.drop(columns="label")), X[..., 0]):
        bare = read_text(rows, like=trained).signals
        assert bare.labels is None and (bare.values == X[..., :1]).all()


def test_options_given_now_win(read_text):
    trained = read_text([("u", "label"), *zip(X[0, :, 0], "a" * 10, strict=True)], window=4, step=1)
    assert read_text(X[0, :, :1], like=trained).signals.spans[:, 1].tolist() == list(range(7))
    assert read_text(X[0, :, :1], like=trained, step=3).signals.spans[:, 1].tolist() == [0, 3, 6]


@pytest.mark.parametrize("columns", [slice(0, 5), slice(0, 4), slice(1, 4)])
def test_a_new_stream_may_lack_the_labels_and_the_counter(read_text, columns):
    table = np.c_[range(60), X.reshape(-1, 3), np.repeat([1, 2], 30)]
    trained = read_text(table, window=10, time_column="first", label="last")
    np.testing.assert_equal(read_text(table[:, columns], like=trained).signals.values, X)


def test_values_do_not_stand_in_for_labels(read_text):
    trained = read_text(np.c_[X[0, :, 0], np.repeat([1, 2], 5)], window=5, label="last")
    later = read_text(np.c_[np.arange(10) / 9, X[0, :, 0]], like=trained)
    np.testing.assert_equal(later.signals.values.ravel(), X[0, :, 0])


def test_labels_do_not_stand_in_for_a_missing_channel(read_text):
    table = np.c_[range(60), X.reshape(-1, 3), np.repeat([1, 2], 30)]
    trained = read_text(table, window=10, time_column="first", label="last")
    for kept in ([0, 1, 2, 4], [1, 2, 4]):
        with pytest.raises(InputError, match="channels; the model has 3"):
            read_text(table[:, kept], like=trained)


ONE = X[1, :, 0]
FORMS = {
    "row": [ONE],
    "column": ONE[:, None],
    "named column": [["volts"], *ONE[:, None]],
    "time and value": list(zip(np.arange(10) / 8, ONE, strict=True)),
    "named time and value": [("seconds", "volts"), *enumerate(ONE)],
    "dates": [("when", "volts"), *((f"2024-01-1{day}", x) for day, x in enumerate(ONE))],
    "pandas": pd.DataFrame({"time": np.arange(10) / 8, "volts": ONE}).to_csv(),
    "series": pd.Series(ONE, name="volts").to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("training", ["rows", "named rows", "folder", "python"])
def test_one_recording_is_one_signal_however_it_is_saved(write, load, read_text, form, training):
    for number, signal in enumerate(X):
        write(f"train/{Y[number]}/{number}.csv", [["volts"], *signal[:, :1]])
    trained = read_text(csv(STEPS, header=training != "rows"))
    trained = {"folder": load("train"), "python": schema_of(10, 1, ("a", "b"))}.get(
        training, trained
    )
    later = read_text(FORMS[form], like=trained, labelled=False)
    np.testing.assert_equal(later.signals.values, X[1:2, :, :1])


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_other_units_are_asked_about(xyz, read_text, factor):
    with pytest.raises(InputError, match=r"the channel 'y' runs from .* training range"):
        read_text(["xyz", *X[0] * [1, factor, 1]], like=xyz)
    later = read_text(["xyz", *X[0] * factor], like=xyz, unit_factor=1 / factor)
    np.testing.assert_allclose(later.signals.values, X[:1])


def test_a_marker_and_a_dead_sensor_in_new_data_are_refused(xyz, read_text):
    rows = np.concatenate(X)
    with pytest.raises(InputError, match=r"'y' holds -9999.*`missing`"):
        read_text(["xyz", *rows, (0, -9999, 0)], like=xyz)
    with pytest.raises(InputError, match="'y' has no values"):
        read_text(["xyz", *rows * [1, np.nan, 1]], like=xyz)


def test_libsvm_keeps_its_index_base(read_text):
    trained = read_text("a 0:1 2:3\nb 1:2 2:1\n", "train")
    assert read_text("a 1:1 2:2\n", "new", trained).signals.values.ravel().tolist() == [0, 1, 2]
    with pytest.raises(InputError, match="line 1: an index 0"):
        read_text("a 0:1 1:2\n", "new", read_text("a 1:1 2:3\n", "train"))


def test_a_model_without_a_description_knows_labels_by_value(read_text):
    like = schema_of(2, 1, ["7", "0.5"], "first")
    text = "label,s1,s2\n007,0.5,1.5\n0.50,1.5,0.5\n"
    assert read_text(text, like=like).signals.labels.tolist() == ["7", "0.5"]


def test_a_label_with_a_plus_sign_is_the_class_without_it(read_text):
    trained = read_text("1 1:1 2:3\n-1 1:2 2:1\n", "train")
    assert read_text("+1 1:1 2:2\n", "new", trained).signals.labels.tolist() == ["1"]


def test_the_description_is_json_and_holds_no_path(write, load, tmp_path):
    table = write("secret_y.txt", [[label] for label in Y]).absolute()
    trained = load(write("secret_x.txt", X[..., 0]).absolute(), label_table=str(table))
    assert "secret" not in json.dumps(trained.description, allow_nan=False)
    assert load("secret_x.txt", trained).signals.labels is None


def test_a_damaged_description_is_refused():
    with pytest.raises(InputError, match=r"damaged: layout\.window"):
        Schema.from_description({"layout": {"window": -1}})


def test_a_study_matches_its_test_file_and_finds_its_labels(write):
    write("X_train.csv", csv(BANDS.iloc[:, :10]))
    write("X_test.csv", csv(BANDS.iloc[:, 9::-1]))
    write("y_train.txt", Y)
    files, layout = ["X_train.csv", "X_test.csv"], {"label_table": "y_train.txt"}
    with pytest.raises(InputError, match=r"holds the labels of X_train\.csv"):
        read_parts(files, Layout(**layout))
    write("y_test.txt", list("bbbaaa"))
    _, test = read_parts(files, Layout(**layout))[0].values()
    assert (test.values == X[..., :1]).all() and test.labels.tolist() == list("bbbaaa")
    assert len(files_read(files, layout)) == 4


def test_a_person_in_both_files_of_a_study_is_refused(write):
    files = [str(write(name, csv(STEPS.assign(who="ann")))) for name in ("a.csv", "b.csv")]
    with pytest.raises(InputError, match="ann is in training and in test"):
        read_parts(files, Layout(group="who"))
    assert len(read_parts(files, Layout(group="none", ignore_columns="who"))[0]) == 2


def test_a_channel_may_have_the_name_of_the_training_labels(load, read_text):
    np.savez("train.npz", X=X, y=Y)
    np.testing.assert_equal(read_text(["xyz", *X[0]], like=load("train.npz")).signals.values, X[:1])
