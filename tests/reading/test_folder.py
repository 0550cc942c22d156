from pathlib import Path

import pytest

from rescore.reading.layout import Layout
from rescore.reading.sources.signals import read
from rescore.support.errors import InputError


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "rec_2.csv").write_text("Time (s),x,y\n0,1,2\n1,3,4\n")
    (tmp_path / "rec_10.CSV").write_text("y;x\n6,5;5,5\n")
    (tmp_path / "README.txt").write_text("Two recordings.")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("target.csv", "#id, class\n10,b\n2,a\n"),
        ("overview.csv", "Study\nkind;file\na;rec_2.csv\nb;rec_10.csv\n"),
        ("labels.csv", ",file,age,label\n0,rec_2,30,a\n1,rec_10,40,b\n"),
        ("labels.csv", "id,class\nno.,-\n2.0,a\n10.0,b\n"),
        ("labels.txt", "rec_2 a\nrec_10 b\n"),
    ],
)
def test_the_table_is_found_and_channels_are_matched_by_name(folder, name, table):
    (folder / name).write_text(table)
    contents = read(folder)
    assert [s.tolist() for s in contents.signals.values] == [[[1, 2], [3, 4]], [[5.5, 6.5]]]
    assert contents.signals.labels.tolist() == ["a", "b"]
    assert contents.signals.names == ["rec_2.csv", "rec_10.CSV"]


def test_without_a_table_there_are_no_labels(folder):
    assert read(folder).signals.labels is None


def test_options_name_the_table_and_its_column(folder):
    (folder / "key.tab").write_text("n,age,kind\n2,30,a\n10,40,b\n")
    signals = read(folder, Layout(label_table="key.tab", label="kind")).signals
    assert signals.labels.tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("labels.csv", "2,a\n", "no row for rec_10"),
        ("labels.csv", "2,a\n10,b\n11,b\n", "line 3: the data has no recording '11'"),
        ("labels.csv", "2,a\n10,b\n2,b\n", "line 3: rec_2.csv already has another label"),
        ("labels.csv", "2,a,p\n10,b,q\n", "option `label`"),
        ("labels.csv", "2,a\n10,\n", "labels.csv, line 2: the label is missing"),
        ("rec_3.csv", "1,2\n3,inf\n", "rec_3.csv, line 2: a value is infinite"),
        ("rec_3.csv", "x,z\n1,2\n", "rec_3.csv: lacks the channel 'y'"),
        ("rec_3.csv", "1,2\n3\n", "rec_3.csv, line 2: 1 cells"),
    ],
)
def test_errors_name_the_place_and_cause(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read(folder)


ROWS = "x,y\n1,2\n3,1\n"


def test_a_folder_for_each_class_without_hidden_files(write, load):
    hidden = ["d/walk/._1.csv", "d/.git/1.csv", "d/__MACOSX/1.csv", "d/run/~$1.xlsx"]
    for name in ["d/walk/10.csv", "d/walk/2.csv", "d/007/2.csv", *hidden]:
        write(name, "\0" if name in hidden else ROWS)
    contents = load("d")
    assert contents.signals.names == ["007/2.csv", "walk/2.csv", "walk/10.csv"]
    assert contents.signals.labels.tolist() == ["007", "walk", "walk"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("{label}_{who}_1.CSV", {"pattern": "{label}_{group}_{take}.csv"}),
        ("{who}/{label}/(1).txt", {"pattern": "{group}\\{label}\\(*).txt"}),
        ("{who}-{label}.log", {"pattern": "{who}-{act}.log", "label": "act", "group": "who"}),
    ],
)
def test_paths_give_labels_and_groups(write, load, name, options):
    for label, who in [("a", "ann"), ("b", "bo")]:
        last = write("d/" + name.format(label=label, who=who), ROWS)
    write("d/notes.txt", "windy")
    trained = load("d", **options)
    Path("d/notes.txt").unlink()
    for signals in (trained.signals, load("d", trained).signals):
        assert (signals.labels.tolist(), signals.groups.tolist()) == (["a", "b"], ["ann", "bo"])
    assert len(load(last, trained).signals) == 1
    assert load(write("new/unknown.csv", ROWS).parent, trained).signals.names == ["unknown.csv"]


def test_a_name_that_fits_a_pattern_in_two_ways_is_asked_about(write, load):
    for name in ("sit_down_1", "sit_up_1"):
        write(f"d/{name}.csv", ROWS)
    with pytest.raises(InputError, match="'sit_down' or 'sit'"):
        load("d", pattern="{label}_{take}.csv")
    assert load("d", pattern="{label}_{take:d}.csv").schema.classes == ["sit_down", "sit_up"]


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["a/b/1.csv"], {}, "`pattern`"),
        (["train/1.csv", "test/1.csv"], {}, "train and test are no classes"),
        (["1.csv"], {"pattern": "{label}.wav"}, r"no file, such as 1\.csv, fits"),
        (["a/1.csv"], {"group": "who"}, "`group` names a column 'who'"),
    ],
)
def test_a_folder_that_is_unclear_is_refused(write, load, names, options, message):
    for name in names:
        write(f"d/{name}", ROWS)
    with pytest.raises(InputError, match=message):
        load("d", **options)


def test_a_table_may_give_groups_and_name_files_in_folders(write, load):
    write("d/day1/r.csv", ROWS)
    write("d/day2/r.csv", ROWS)
    write("d/meta.csv", "path,who,kind\nday2\\r.csv,bo,b;c\nday1/r.csv,ann,a;c\n")
    trained = load("d", label="kind", group="who")
    for signals in (trained.signals, load("d", trained).signals):
        assert (signals.labels.tolist(), signals.groups.tolist()) == (["a;c", "b;c"], ["ann", "bo"])


def test_a_column_of_each_recording_may_hold_its_label(write, load):
    write("d/1.csv", "x,gait\n1,walk\n2,walk\n")
    write("d/2.csv", "x,gait\n3,run\n1,run\n")
    assert load("d").signals.labels.tolist() == ["walk", "run"]


def test_a_column_of_labels_beside_other_folder_names_is_asked_about(write, load):
    write("d/ann/1.csv", "x,label\n1,walk\n2,walk\n")
    with pytest.raises(InputError, match="differ from its folder's name"):
        load("d")
    assert load("d", label="label").signals.labels.tolist() == ["walk"]
    assert load("d", pattern="{label}/*").signals.labels.tolist() == ["ann"]
    signals = load("d", pattern="{group}/*").signals
    assert (signals.labels.tolist(), signals.groups.tolist()) == (["walk"], ["ann"])


@pytest.mark.parametrize("text", ["1,5,2\n3,4,0\n", "Run 7\nu,1,5,2\nv,3,4,0\n"])
def test_a_row_for_each_channel(write, load, text):
    path = write("d/a/1.csv", text)
    trained = load("d", axes="channels-time")
    for contents in (trained, load("d", trained), load(path, trained)):
        assert contents.signals.values.tolist() == [[[1, 3], [5, 4], [2, 0]]]


def test_recordings_of_one_row_are_asked_about(write, load):
    write("d/a/1.csv", "1,5,2\n")
    with pytest.raises(InputError, match="`axes`"):
        load("d")
