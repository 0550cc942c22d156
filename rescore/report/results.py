"""Put a study's verdicts on the paper's claims into words, for its result tables."""

from rescore.analysis.facts import CLAIM_COLUMNS, Facts
from rescore.analysis.tables import Tables
from rescore.io.tables import Row
from rescore.report.judgement import judge
from rescore.report.rendering import render_variables

# The texts that a claim's template may leave out.
_OPTIONAL_TEXTS = dict.fromkeys(["unit", "title", "label", "explanation"])
_PAPERS_RESERVOIRS = {"esn", "tdr"}


def result_tables(tables: Tables, facts: Facts) -> dict[str, list[Row]]:
    """Judge a study, and return the tables of ``judge`` with each claim in words.

    ``claims`` and ``timing_claims`` get the columns of their CSV files. The further tables
    ``verdicts`` and ``timing_verdicts`` hold the claims that the summary shows, with all their
    texts.
    """
    results = judge(tables, facts)
    names = set(results["scope"][0]["draw_sources"])
    has_papers_grid = bool((names - set(facts.own_reservoirs)) & _PAPERS_RESERVOIRS)
    claims = [_in_words(claim) for claim in results["claims"]]
    timing = [_in_words(claim) for claim in results["timing_claims"]]
    return results | {
        "claims": [{name: row[name] for name in CLAIM_COLUMNS} for row in claims],
        "timing_claims": [{name: row[name] for name in CLAIM_COLUMNS} for row in timing],
        "verdicts": _shown(claims, has_papers_grid),
        # The paper's claims on time are about its own two reservoirs.
        "timing_verdicts": _shown_on_time(timing) if has_papers_grid else [],
    }


def _in_words(claim: Row) -> Row:
    """Return a verdict on one of the paper's claims, with the sentences from its template."""
    template = f"claims/{claim['kind']}.txt.j2"
    values = {"reservoir": None} | claim["version"] | claim["numbers"]
    return claim | _OPTIONAL_TEXTS | render_variables(template, **values)


def _shown(claims: list[Row], has_papers_grid: bool) -> list[Row]:
    """Return the verdicts on the paper's claims that the summary lists, without redundant ones.

    ``has_papers_grid`` says whether the study ran the paper's own ESN or TDR.
    """
    if not has_papers_grid:
        # The summary's opening compares the user's reservoirs with the raw input, like with like.
        return [claim for claim in claims if claim["kind"] != "beats_raw"]
    if len({claim["version"].get("reservoir") for claim in claims} - {None}) == 1:
        # The claim on the only reservoir would repeat the claim on all reservoirs.
        return [claim for claim in claims if "reservoir" not in claim["version"]]
    return claims


def _shown_on_time(claims: list[Row]) -> list[Row]:
    """Return the verdicts on running time for the summary, with just one on the faster readout.

    The paper says both that subspaces are faster and that they are slower, and the choice of norm
    has no bearing on either.
    """
    faster = [claim for claim in claims if claim["kind"] == "faster"]
    return faster[:1] + [claim for claim in claims if claim["kind"] not in ("faster", "slower")]
