"""Turn confidence intervals into verdicts on the paper's claims, and those into table rows.

A claim has one or more parts, such as one for each reservoir. Each part has an effect that is
positive if it favours the claim, and the claim holds if all of its parts do.
"""

from collections.abc import Sequence

from rescore.analysis.tables import columns
from rescore.io.tables import Row
from rescore.statistics.intervals import IntervalAmong, smallest


def claim_row(kind: str, outcome: Row, numbers: Row, **version: str) -> Row:
    """Return a verdict as a row. claims.txt.j2 words it by its ``kind``, quoting ``numbers``."""
    names = {"key": ".".join([kind, *version.values()]), "kind": kind, "version": version}
    return names | dict.fromkeys(["effect", "low", "high"]) | outcome | {"numbers": numbers}


def weakest_part(parts: Sequence[IntervalAmong], can_be_mixed: bool = True) -> Row:
    """Return the verdict on a claim, with the interval of its weakest part.

    With ``can_be_mixed``, it is "mixed" if one part clearly fails and another clearly holds.
    """
    weakest = smallest(parts)
    verdict = "supported" if weakest.low > 0 else "inconclusive"
    if weakest.high < 0:
        is_mixed = can_be_mixed and any(part(len(parts)).low > 0 for part in parts)
        verdict = "mixed" if is_mixed else "contradicted"
    return {"verdict": verdict} | columns(weakest)
