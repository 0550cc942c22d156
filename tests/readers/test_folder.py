import pytest

from rescore.data.layout import Layout
from rescore.data.readers import read
from rescore.errors import InputError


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
    assert contents.names == ["rec_2.csv", "rec_10.CSV"]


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
        ("rec_3.csv", "x,z\n1,2\n", "rec_3.csv: has the channels"),
        ("rec_3.csv", "1,2\n3\n", "rec_3.csv, line 2: 1 cells"),
    ],
)
def test_errors_name_the_place_and_cause(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read(folder)
