import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from waves import waves

from rescore import InputError, ReservoirClassifier, ReservoirTransformer

X, Y = waves(per_class=4, steps=30)
GAPS = np.random.default_rng(0).random(X.shape) < 0.1
MASKED = np.ma.masked_array(np.where(GAPS, -9999, X), GAPS)
TABLE = pd.DataFrame(MASKED.filled(np.nan)[:, :, 0]).astype("Float64")


def classifier():
    return ReservoirClassifier(reservoir="esn", nodes=8)


@pytest.mark.parametrize(
    "given",
    [MASKED, list(MASKED), TABLE, TABLE.astype(object), [row for _, row in TABLE.iterrows()]],
    ids=["masked", "masked list", "nullable", "objects", "nullable list"],
)
def test_masked_and_missing_values_are_gaps(given):
    plain = MASKED.filled(np.nan)
    expected = classifier().fit(plain, Y).decision_function(plain)
    assert_array_equal(classifier().fit(given, Y).decision_function(given), expected)


@pytest.mark.parametrize("given", [X + 1j, list(X + 1j), [pd.DataFrame(x + 1j) for x in X]])
def test_complex_values_are_refused(given):
    for call in (ReservoirTransformer().fit, classifier().fit(X, Y).predict):
        with pytest.raises(InputError, match="complex values"):
            call(given)


@pytest.mark.parametrize("recording", [X[0], X[0].tolist(), pd.DataFrame(X[0])])
def test_one_recording_in_place_of_many_signals_is_refused(recording):
    model = classifier().fit([x[: 22 + row % 9] for row, x in enumerate(X)], Y)
    with pytest.raises(InputError, match=r"30 signals of length 1.*pass \[X\]"):
        model.predict(recording)


def test_fitting_on_the_rows_of_a_recording_gets_a_warning():
    recording = np.random.default_rng(0).normal(size=(200, 3))
    with pytest.warns(UserWarning, match="one recording"):
        classifier().fit(recording, np.repeat(["sit", "walk"], 100))


def test_a_clock_among_the_channels_is_named():
    tables = [
        pd.DataFrame({"v": x[:, 0], "stamp": 60 * row + np.arange(30)}) for row, x in enumerate(X)
    ]
    with pytest.raises(InputError, match=r"'stamp' goes in equal steps.*keep_counters"):
        classifier().fit(tables, Y)
    assert len(classifier().set_params(keep_counters=True).fit(tables, Y).classes_) == 3


def test_a_column_of_row_numbers_is_named():
    table = np.c_[np.arange(40), np.random.default_rng(0).normal(size=(40, 20))]
    with pytest.raises(InputError, match="The column at index 0"):
        classifier().fit(table, np.repeat([0, 1], 20))


@pytest.mark.filterwarnings("error")
def test_ordinary_signals_get_no_warning():
    classifier().fit(X, Y).predict(X[:1])
    classifier().fit(np.abs(X).cumsum(axis=1), Y)  # Ramps are signals too.
