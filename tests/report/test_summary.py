import re
from dataclasses import replace

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from simulated import FACTS, RIDGE, SUBSPACE, grid, judged, simulate, with_separation

from rescore.analysis.facts import CLAIM_COLUMNS, RAW
from rescore.analysis.tables import frame
from rescore.report.summary import results_page, write_up

MARKUP = r"# <b>$\x$|*a*_b_[c](d)`e`&amp;"
DESIGN = {
    **{"training_signals": 300, "test_signals": 300, "classes": 2, "channels": 1, "length": 50},
    **{"split": "at random, class by class", "is_split_fixed": False, "units": "signals"},
    **{"folds": 2, "folds_made": 5, "seed": 0},
}
SQUARED = SUBSPACE | {"norm": "squared"}


def study_summary(tables, facts, figures):
    return write_up(tables, facts, figures).summary


def own_study(accuracies, kind="recorded", readouts=(SUBSPACE,), **options):
    """The tables and facts of one cell for each name but the raw input, with these accuracies."""
    names = [name for name in accuracies if name != RAW]
    cells = [{"reservoir": name, "nodes": 4, "alpha": None} for name in names]
    tables = simulate(lambda reservoir, **_: accuracies[reservoir], cells, readouts, **options)
    facts = replace(FACTS, kinds=dict.fromkeys(names, kind), own_reservoirs=names, design=DESIGN)
    return judged(tables, facts), facts


def opening(*study):
    return " ".join(write_up(*study).findings)


@pytest.fixture(scope="module")
def papers_study():
    cells, facts = grid(["esn", "tdr"]), replace(FACTS, is_paper_set=True, design=DESIGN)
    tables = simulate(lambda alpha, **_: 0.9 - alpha / 9, cells, [RIDGE, SUBSPACE, SQUARED])
    tables = with_separation(tables, lambda alpha, **_: alpha)
    bound = {"trial": 0, "pairs": 9, "violations": 0, "median_ratio": 0.1, "max_ratio": 0.5}
    tables["bounds"] = frame(
        cell | bound | {"bound": name, "capped_share": cell["alpha"]}
        for cell in cells
        for name in ("paper", "corrected", "tight")
    )
    tables["raw_baseline"] = frame([{"trial": 0, "rank": 2, "norm": "plain", "accuracy": 0.9527}])
    return judged(tables, facts), facts


@pytest.fixture(scope="module")
def odd_study():
    """Settings of every type, a single cell, many classes, and markup in every name."""
    cells = [{"reservoir": MARKUP, "nodes": 5, "alpha": 1, MARKUP: v} for v in (MARKUP, None, [1])]
    cells.append({"reservoir": "my_chip", "nodes": 4, "alpha": None})
    readouts = [RIDGE, SUBSPACE, {"classifier": "ridge", "features": "pooled"}]
    tables = simulate(lambda **_: 0.8, cells, readouts, trials=2)
    tables["best"] = tables["validation"][:1].assign(accuracy=0.81234)
    design = DESIGN | {"split": MARKUP}
    facts = replace(
        FACTS, name=MARKUP, about=MARKUP, own_reservoirs=[MARKUP, "my_chip"], design=design
    )
    return judged(with_separation(tables, lambda **_: 1), facts), facts


def test_the_claims_keep_their_released_sentences_and_gain_unique_keys(papers_study):
    claims = pd.concat([papers_study[0]["claims"], papers_study[0]["timing_claims"]])
    assert tuple(claims) == CLAIM_COLUMNS and claims.key.is_unique
    assert list(claims.claim) == [
        "Subspace always beats ridge (squared norm)",
        "Subspace always beats ridge (plain norm)",
        "Subspace is less sensitive to N and alpha (squared norm)",
        "Subspace is less sensitive to N and alpha (plain norm)",
        "Norms separate better than states",
        "Ridge accuracy runs against separation",
        *(
            f"{subject} raw input ({norm} norm{rank})"
            for rank in ("", ", R chosen on training data")
            for norm in ("squared", "plain")
            for subject in ("Reservoirs beat", "ESN beats", "TDR beats")
        ),
        "Raw pixels score 95.27%",
        "Theorem 1 as printed",
        "Theorem 1 corrected",
        "Theorem 2",
        "Subspace is faster (squared norm)",
        "Subspace is slower (squared norm)",
        "Subspace is faster (plain norm)",
        "Subspace is slower (plain norm)",
        "ESN time grows quadratically with N",
        "TDR time grows linearly with N",
        "The TDR takes longer than the ESN",
    ]


def test_the_papers_study_opens_with_one_row_for_each_claim(papers_study):
    summary = study_summary(*papers_study, [])
    table = [
        line.split("|")[1:-1] for line in summary.split("\n## ")[0].splitlines() if "|" in line
    ]
    header, _, *rows = [[cell.strip() for cell in row] for row in table]
    assert header == ["claim", "the paper reports", "we measure", "verdict"]
    titles = [row[0] for row in rows if row[0]]
    assert len(titles) == len(set(titles)) == 13 and "Subspace is faster" in titles
    first = papers_study[0]["claims"].iloc[0]
    assert f"{first.effect:+.2f} points ({first.low:+.2f} to {first.high:+.2f})" in rows[0][2]
    assert rows[0][3] == f"**{first.verdict}**"
    assert "slower" not in summary and "ESN, N = 10, α = 0.8; ESN, N = 100" in summary
    assert write_up(*papers_study).findings[0].startswith("The claims of Prater's paper")


def test_the_results_page_has_one_title_and_no_sample_images(papers_study):
    page = results_page([study_summary(*papers_study, ["samples", "standings"])], trials=5)
    assert re.findall(r"(?m)^# .*", page) == ["# Results"] and "trials=5" in page
    assert "figures/standings.png" in page and "samples.png" not in page


def test_a_clear_winner_is_named_with_the_numbers_of_the_standings():
    tables, facts = own_study({"10mA": 0.6, "12mA": 0.95, "14mA": 0.8, RAW: 0.7}, pool=2000)
    text, standings = opening(tables, facts), tables["standings"].set_index("reservoir")
    best, second = standings.loc["12mA"], standings.loc["14mA"]
    assert f"3 operating points was “12mA”, which classified {best.accuracy:.2f}%" in text
    gap = f"{-second.gap:.2f} percentage points ({-second.gap_high:.2f} to {-second.gap_low:.2f})"
    assert f"“14mA”, by {gap}" in text
    lead = f"{best.lead:.2f} points ({best.lead_low:.2f} to {best.lead_high:.2f})"
    assert f"beats having no reservoir, by {lead}" in text
    assert "The operating point matters" in text and "large enough to settle" in text


def test_a_reservoir_that_harms_is_said_to():
    assert "“chip” is worse than having no reservoir" in opening(
        *own_study({"chip": 0.6, RAW: 0.9})
    )


def test_a_small_study_says_how_much_more_it_would_take():
    tables, facts = own_study({"a": 0.85, "b": 0.78, RAW: 0.5}, pool=200)
    text, factor = opening(tables, facts), tables["leads_of_the_best"].needed[0]["times_the_data"]
    assert "does not show that it is really better than “b”" in text and factor > 1
    assert f"roughly {factor} times as many signals (about {200 * factor:,.0f})" in text


@pytest.mark.parametrize("trials", [1, 5])
def test_a_random_reservoir_gets_a_verdict_only_from_several_draws(trials):
    tables, facts = own_study(
        {"a": 0.95, "b": 0.6, RAW: 0.6}, "esn", (RIDGE, SUBSPACE), trials=trials
    )
    summary = study_summary(tables, facts, [])
    assert ("“a” beats having no reservoir" in summary) == (trials == 5)
    assert ("clearly better than “b”" in summary) == (trials == 5)
    assert ('"trials: 5"' in summary) == (trials == 1)


def test_an_unequal_choice_of_readouts_is_admitted():
    accuracies = {"chip": 0.9, RAW: 0.7}
    assert "the same choice of readouts" in opening(*own_study(accuracies))
    assert "fewer candidates" in opening(*own_study(accuracies, readouts=(RIDGE, SUBSPACE)))


def test_without_inputs_there_is_no_verdict_on_having_no_reservoir():
    tables, facts = own_study({"chip": 0.9}, readouts=(RIDGE,))
    assert "cannot say whether the reservoir does better" in opening(tables, facts)


def test_only_a_setting_with_an_effect_is_said_to_matter():
    cells = [
        {"reservoir": "leaky", "nodes": 9, "alpha": 1, "leak": leak, "radius": radius}
        for leak in (0.3, 1.0)
        for radius in (0.5, 0.9)
    ]
    facts = replace(FACTS, own_reservoirs=["leaky"])
    tables = simulate(lambda leak=1, **_: 1 - leak / 3, cells, [SUBSPACE], trials=4)
    text = opening(judged(tables, facts), facts)
    assert re.search("“leak” of “leaky” matters: leak = 0.3 was 2.* than leak = 1", text)
    assert "no firm effect of the setting “radius” of “leaky”" in text


@pytest.mark.parametrize("names", [["chip"], ["chip", "esn"]])
def test_a_users_question_comes_first_and_the_papers_claims_only_where_they_apply(names):
    facts = replace(FACTS, own_reservoirs=["chip"])
    summary = study_summary(judged(simulate(lambda **_: 0.8, grid(names)), facts), facts, [])
    sections = re.findall(r"(?m)^## (.*)", summary)
    assert sections[0] == "Methods" and "paper" not in summary.split("## Methods")[0]
    assert ("The paper's claims" in sections) == ("always beats" in summary) == ("esn" in names)


@pytest.mark.parametrize(
    "design, words",
    [
        ({}, ["split at random, class by class", "2 of 5 folds", "measures the luck of the train"]),
        ({"is_split_fixed": True, "folds": 5}, ["came with the data", "5-fold", "not measured"]),
    ],
)
def test_the_methods_describe_the_design(design, words):
    tables, facts = own_study({"chip": 0.9, RAW: 0.7}, trials=2)
    summary = study_summary(tables, replace(facts, design=DESIGN | design), [])
    methods = summary.split("## Methods")[1].split("##")[0]
    for phrase in [*words, "Nadeau and Bengio (2003)", "do not cover another recording"]:
        assert phrase in methods


def test_the_summary_quotes_the_best_model_and_leaves_no_gaps(odd_study):
    lines = study_summary(*odd_study, []).splitlines()
    assert any(line.startswith("best.model") and "accuracy 0.8123" in line for line in lines)
    assert any("| my_chip " in line for line in lines)
    assert not re.search(r"\b(nan|None)\b| [,.;] ", "\n".join(lines))


def test_the_summary_gives_each_recipe_its_own_mean(odd_study):
    tables, facts = odd_study
    rows = [("signal", 0.9), ("signal_subspace", 0.5), ("signal", 0.8), ("signal_subspace", 0.7)]
    improved = pd.DataFrame(rows, columns=["recipe", "accuracy"])
    summary = study_summary(tables | {"improved": improved}, facts, [])
    assert "which trains output weights, scores 85.00%" in summary
    assert "which trains no output weights, scores 60.00%" in summary


def test_a_users_text_stays_text(odd_study):
    rendered = MarkdownIt().enable("table").render(study_summary(*odd_study, []))
    for page in (rendered, write_up(*odd_study).page):
        tags = set(re.findall(r"<(\w+)", page)) - {"meta", "strong"}
        assert tags == {"h1", "h2", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
        assert page.count("<h1") == 1 and "<strong>a<" not in page
        assert r">#" + r" &lt;b&gt;$\x$|*a*_b_[c](d)`e`&amp;amp;<" in page


@pytest.mark.parametrize(
    "trials, low, high, words",
    [
        (5, 0.5, 3.5, "beats the best of 9 random masks"),
        (5, -0.5, 4.5, "is not shown to beat"),
        (1, 0.5, 3.5, "is not shown to beat"),
    ],
)
def test_a_designed_mask_is_judged_only_on_several_trials(trials, low, high, words):
    tables, facts = own_study({"loop": 0.9, RAW: 0.7})
    gain = {"reservoir": "loop", "settings": "", "against": "best random mask", "masks_tried": 9}
    gain |= {"accuracy": 90, "control_accuracy": 88, "gain": 2, "low": low, "high": high}
    found = {"reservoir": "loop", "trial": 0, "nodes": 4, "alpha": 0.123456, "searched": "alpha"}
    found |= {"tried": 9, "validation": 0.9, "mask_file": "masks/loop.csv"}
    tables |= {"mask_gains": frame([gain | {"trials": trials}]), "search": frame([found])}
    summary = study_summary(tables, facts, [])
    assert words in summary and ("| better " in summary) == words.startswith("beats")
    assert re.search(r"\| α = 0.123 +\| N = 4 +\| 9 +\| 90.00% +\| masks/loop.csv", summary)
