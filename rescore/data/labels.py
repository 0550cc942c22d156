"""One spelling for each class, whichever file or array it came from."""

import re
from collections.abc import Iterable
from decimal import Decimal

import numpy as np

# The bounds keep a label such as 1e999999 from being written out in full.
_NUMBER = re.compile(r"[+-]?(\d{1,60}(\.\d{0,60})?|\.\d{1,60})([eE][+-]?\d{1,2})?")


def canonical(labels: Iterable[object]) -> np.ndarray:
    """Labels as text, with equal numbers spelt alike and no digit of an integer lost.

    >>> canonical(["1.0", 1, "1.0000000e+00", "0.50", "A", " a", "NA"]).tolist()
    ['1', '1', '1', '0.5', 'A', 'a', 'NA']
    """
    texts = [label.decode() if isinstance(label, bytes) else str(label) for label in labels]
    spellings = {text: _spelling(text.strip()) for text in set(texts)}
    return np.array([spellings[text] for text in texts], dtype=str)


def _spelling(text: str) -> str:
    if not _NUMBER.fullmatch(plain := text.replace("\N{MINUS SIGN}", "-")):
        return text
    number = Decimal(plain)
    return str(int(number)) if number == int(number) else repr(float(number))
