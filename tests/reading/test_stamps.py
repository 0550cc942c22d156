import pandas as pd
import pytest

from rescore.reading.stamps import is_stamp, stamp_formats, to_seconds


@pytest.mark.parametrize(
    "text",
    [
        *["Apr-1-1995", "Apr 1, 1995", "APRIL 01 1995", "Apr. 1, 1995", "1995-Apr-01"],
        *["1-Apr-95", "01/Apr/1995", "01APR1995", "1. April 1995", "01.Apr.1995 00:00:00,0"],
        *["Apr-95", "April 1995", "1995Q2", "1995 q2", "Q2 1995", "Q2/1995"],
    ],
)
def test_a_date_may_be_spelt_in_many_ways(text):
    (spelling,) = stamp_formats(text)
    assert to_seconds([text], spelling) == pd.Timestamp("1995-04-01").timestamp()


@pytest.mark.parametrize("text", ["marker 12", "decay-10", "Q1", "junction 2020"])
def test_a_word_that_begins_like_a_month_is_no_date(text):
    assert not is_stamp(text)
