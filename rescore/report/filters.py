"""The filters with which the templates write numbers and lists. Each returns plain text."""

import math
from collections.abc import Iterable

from jinja2.runtime import LoopContext


def _is_missing(value: float | None) -> bool:
    return value is None or not math.isfinite(value)


def number(value: float | None, form: str = ".2f") -> str:
    """Return a number in a format of Python's ``format``, or "" if the number is missing.

    >>> number(0.5, ".1%"), number(0.012345, ".3g"), number(1851, ".3g"), number(None)
    ('50.0%', '0.0123', '1,850', '')
    """
    if _is_missing(value):
        return ""
    text = format(value, form)
    return f"{float(text):,.0f}" if "e+0" in text else text


def with_interval(
    value: float | None, low: float | None, high: float | None, form: str = "+.2f", unit: str = ""
) -> str:
    """Return a number followed by its interval in brackets, or "" if the number is missing.

    >>> with_interval(0.3, -0.1, 0.7, unit=" points")
    '+0.30 points (-0.10 to +0.70)'
    """
    if _is_missing(value):
        return ""
    if _is_missing(low) or _is_missing(high):
        return f"{number(value, form)}{unit} (no interval)"
    return f"{number(value, form)}{unit} ({number(low, form)} to {number(high, form)})"


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    """Return items as a list in running text, such as "a, b and c"."""
    texts = [str(item) for item in items]
    if len(texts) < 2:
        return "".join(texts)
    return f"{', '.join(texts[:-1])} {conjunction} {texts[-1]}"


def separator(loop: LoopContext, end: str = "") -> str:
    """Return what follows the current item of a ``{% for %}`` loop that lists in running text.

    That is a comma, or " and" before the last item, or ``end`` after it.
    """
    if loop.last:
        return end
    return " and" if loop.revindex == 2 else ","


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return a count with its noun, such as "1 trial" or "7,000 signals"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


FILTERS = {own.__name__: own for own in (number, with_interval, listed, separator, counted)}
