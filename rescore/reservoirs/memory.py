"""Refuse an array that cannot fit, before the system ends the process for it."""

import math

from rescore.errors import InputError

_ALWAYS_FITS = 2**25  # bytes; asking the system would take longer than filling them


def require_memory(name: str, shape: tuple[int, ...], advice: str) -> None:
    """For float64 values."""
    if (needed := 8 * math.prod(map(int, shape))) <= _ALWAYS_FITS:
        return
    import psutil  # here, since most workflow jobs never need it

    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{name} of shape {shape} take {needed / 1e9:,.1f} GB, and {free / 1e9:.1f} GB "
            f"are free. {advice}"
        )
