import numpy as np

from rescore.data.labels import canonical


def test_equal_numbers_are_one_class():
    assert set(canonical(["1.0", "1", 1.0, "1.0000000e+00", "+1", "01", np.uint8(1), b"1"])) == {
        "1"
    }


def test_a_typeset_minus_is_a_minus():
    assert canonical(["\N{MINUS SIGN}1.0"]).tolist() == ["-1"]


def test_text_and_long_integers_are_kept():
    labels = ["A", "a", "NA", "None", "1_0", "1e999999", "12345678901234567891"]
    assert canonical(labels).tolist() == labels
