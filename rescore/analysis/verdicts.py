"""Turn confidence intervals into verdicts on the paper's claims, and those into table rows.

A claim has one or more parts, such as one for each reservoir. Each part has an effect that is
positive if it favours the claim, and the claim holds if all of its parts do.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from rescore.io.tables import Row
from rescore.statistics.intervals import Interval

# Given a number n, this returns an interval that is wide enough to hold together with n - 1 others.
IntervalAmong = Callable[[int], Interval]


def claim_row(kind: str, outcome: Row, numbers: Row, **version: str) -> Row:
    """Return the table row that records the verdict on one of the paper's claims.

    Parameters
    ----------
    kind : str
        The short name of the claim. ``report/templates/claims/`` has its words under that name.
    outcome : dict
        The ``verdict``, and the ``effect``, ``low`` and ``high`` if the claim has an interval.
    numbers : dict
        The measurements that the claim's template quotes.
    **version : str
        What tells this claim from others of its kind, such as ``norm="plain"``.

    Examples
    --------
    >>> claim_row("beats_ridge", {"verdict": "supported"}, {}, norm="plain")["key"]
    'beats_ridge.plain'
    """
    names = {"key": ".".join([kind, *version.values()]), "kind": kind, "version": version}
    return names | dict.fromkeys(["effect", "low", "high"]) | outcome | {"numbers": numbers}


def weakest_part(parts: Sequence[IntervalAmong], can_be_mixed: bool = True) -> Row:
    """Return the verdict on a claim that holds only if several quantities are all positive.

    Each of ``parts`` gives the interval of one quantity, and the result has that of the smallest.
    The verdict is "supported", "inconclusive" or "contradicted". With ``can_be_mixed``, it is
    "mixed" if one quantity is clearly negative and another clearly positive.
    """
    effects, lows, _ = np.transpose([part(1) for part in parts])
    # Any one part can refute the claim, so a refutation needs Bonferroni's correction. Support
    # needs every part to hold, and so needs no correction.
    _, corrected_lows, corrected_highs = np.transpose([part(len(parts)) for part in parts])
    weakest = Interval(effects.min(), lows.min(), corrected_highs.min())
    verdict = "supported" if weakest.low > 0 else "inconclusive"
    if weakest.high < 0:
        is_mixed = can_be_mixed and corrected_lows.max() > 0
        verdict = "mixed" if is_mixed else "contradicted"
    return {"verdict": verdict} | columns(weakest)


def place(lead: Interval) -> str:
    """Return "ahead" or "behind" if a difference's interval excludes zero, else "inconclusive".

    >>> place(Interval(2.0, 0.5, 3.5)), place(Interval(2.0, -0.5, 4.5))
    ('ahead', 'inconclusive')
    """
    if lead.low > 0:
        return "ahead"
    return "behind" if lead.high < 0 else "inconclusive"


def columns(interval: Interval, effect: str = "effect", prefix: str = "") -> Row:
    """Return an interval as three columns of a table, with None for an infinite end.

    >>> columns(Interval(1.0, 0.5, math.inf), "lead", "lead_")
    {'lead': 1.0, 'lead_low': 0.5, 'lead_high': None}
    """
    names = (effect, f"{prefix}low", f"{prefix}high")
    # Adding zero turns -0.0 into 0.0.
    values = [round(float(value), 6) + 0.0 if math.isfinite(value) else None for value in interval]
    return dict(zip(names, values, strict=True))
