"""Convert dates and times of day to seconds."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache
from itertools import product

import numpy as np

_DATES = ["", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"]
_DATES += ["%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%b %d, %Y"]
_TIMES = ["", "%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%M:%S.%f"]


def stamp_formats(example: str) -> list[str]:
    """Return every format that a column of time stamps may have, judged by one of its cells.

    >>> stamp_formats("2024-01-31T10:00:00Z"), stamp_formats("01/02/2024")
    (['ISO8601'], ['%d/%m/%Y', '%m/%d/%Y'])
    """
    shape = re.sub(r"\d", "1", _with_point(example.strip()[:60]))
    return _formats_of_shape(shape) if re.search("1[-:/. ]", shape) else []


@cache
def _formats_of_shape(shape: str) -> list[str]:
    if re.match(r"1111[-/.]11?[-/.]1", shape):
        return ["ISO8601"]
    if re.fullmatch(r"(1+ days?,? )?1+:11:11(\.1+)?", shape):
        return ["duration"]
    formats = []
    for parts in product(_DATES, _TIMES):
        candidate = " ".join(parts).strip()
        with suppress(ValueError):
            datetime.strptime(shape, candidate)
            formats.append(candidate)
    return formats


def to_seconds(cells: list[str], stamp_format: str) -> np.ndarray:
    """Return seconds since 1970 for dates, or since midnight for times of day.

    A cell that does not have the format, which is one of ``stamp_formats``, gives NaN.
    """
    import pandas as pd

    if "," in "".join(cells):
        cells = list(map(_with_point, cells))
    if stamp_format == "duration":
        return np.asarray(pd.to_timedelta(cells, errors="coerce").total_seconds())
    stamps = pd.to_datetime(cells, format=stamp_format, utc=True, errors="coerce")
    has_date = stamp_format == "ISO8601" or "%d" in stamp_format
    origin = pd.Timestamp("1970" if has_date else "1900", tz="UTC")
    return np.asarray((stamps - origin).total_seconds())


def _with_point(stamp: str) -> str:
    """Replace a decimal comma in the seconds by a point."""
    return re.sub(r"(?<=:\d\d),(?=\d)", ".", stamp)
