"""A claim's row: what the paper says, in our words, what we measured, and a verdict."""

from collections.abc import Iterable

from rescore.tables import Row


def judged(claim: str, paper: str, measured: str, checks: Iterable[bool]) -> Row:
    """Supported if every check holds, contradicted if none does, and otherwise mixed."""
    outcomes = set(map(bool, checks))
    verdict = "mixed" if len(outcomes) > 1 else "supported" if True in outcomes else "contradicted"
    return {"claim": claim, "paper": paper, "measured": measured, "verdict": verdict}
