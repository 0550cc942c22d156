"""How large an input may be. The readers check these limits before they allocate memory."""

from pathlib import Path

from rescore.support.errors import InputError

LIMITS = {
    "bytes": 2**30,
    "values": 2**27,  # This is 1 GiB of float64.
    "signals": 1_000_000,
    "lines": 20_000_000,
    "characters in a line": 2**24,
    "characters in a label": 200,
    "steps in a sparse row": 1_000_000,
}


def check_size(place: Path | str, count: float, unit: str) -> None:
    """Raise an ``InputError`` if ``count`` exceeds the size limit for ``unit``, such as "bytes".

    ``unit`` is a key of ``LIMITS``, and ``place`` names the input in the message.
    """
    if count > LIMITS[unit]:
        raise InputError(f"{place}: too large; the limit is {LIMITS[unit]:,} {unit}.")
