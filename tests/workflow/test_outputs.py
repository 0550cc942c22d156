import subprocess

import pandas as pd
import pytest
import yaml
from study import ACCURACY, SMALL, TINY, Study

COLUMNS = {
    "accuracy": "reservoir nodes alpha trial classifier ridge_lambda rank norm accuracy",
    "timing": "reservoir nodes alpha trial classifier ridge_lambda rank norm seconds",
    "raw_baseline": "trial rank norm accuracy",
    "separation": "reservoir nodes alpha trial classifier separation",
    "bounds": "reservoir nodes alpha trial bound pairs violations "
    "median_ratio max_ratio capped_share",
    "claims": "claim paper measured verdict",
    "timing_claims": "claim paper measured verdict",
    "improved": "recipe trial accuracy",
}


@pytest.mark.parametrize("table", COLUMNS)
def test_tables_have_their_columns(finished, table):
    assert list(finished.table(table)) == COLUMNS[table].split()


def test_the_study_finds_what_it_should(finished):
    accuracy, bounds = finished.table("accuracy"), finished.table("bounds")
    assert len(accuracy) == 8 * (2 + 5 * 2) and accuracy.accuracy.between(0.8, 1).all()
    assert finished.table("improved").accuracy.item() > 0.98
    assert (bounds.pairs == 200).all() and not bounds.violations[bounds.bound != "paper"].any()
    verdicts = finished.table("claims").set_index("claim").verdict
    assert (verdicts["Theorem 1 as printed"], verdicts["Theorem 2"]) == (
        "contradicted",
        "supported",
    )


def test_figures_summary_and_provenance(finished):
    results = finished.folder / "results/digits"
    summary, figures = (results / "summary.md").read_text(), list(results.glob("figures/*.png"))
    assert len(figures) == 8 and "95.27" not in summary
    for figure in figures:
        assert f"(figures/{figure.name})" in summary
        assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert yaml.safe_load((results / "resolved_config.yaml").read_text())["esn"]["nodes"] == [
        10,
        25,
    ]
    assert "numba==" in (results / "versions.txt").read_text()
    assert [path.name for path in results.parent.iterdir()] == ["digits"]


def test_the_report_has_captions(study):
    study.run("--report", "report.html")
    page = (study.folder / "report.html").read_text()
    assert "which the paper never states" in page and "a computed verdict" in page


def test_tables_are_the_same_on_one_core_in_another_directory(finished, tmp_path):
    elsewhere = Study(tmp_path / "else where")
    command = ["snakemake", "tables", "-c1", "-d", elsewhere.folder, "--configfile", SMALL]
    subprocess.run(command, cwd=finished.folder, env=finished.environment, check=True)
    assert elsewhere.repeatable_tables() == finished.repeatable_tables()


def test_trials_and_a_thinned_omega(finished, tmp_path):
    study = Study.new(tmp_path, TINY).configure("trials: 2")
    study.run(ACCURACY, "results/digits/figures/accuracy.png", "results/digits/figures/bounds.png")
    first, second = (
        rows.reset_index(drop=True) for _, rows in study.table("accuracy").groupby("trial")
    )
    pd.testing.assert_frame_equal(first.merge(finished.table("accuracy")), first)
    assert not first.accuracy.equals(second.accuracy)
    study.configure(f"{{trials: 1, omega_step: 3, ridge: {{time_weights: {[1] + [0] * 21}}}}}").run(
        ACCURACY
    )
    best = study.table("accuracy").groupby("classifier").accuracy.max()
    assert (
        best["ridge"] < 0.11 and 0.5 < best["subspace"] < first.accuracy.max()
    )  # pixel 0 is blank


def test_a_bad_config_stops_with_one_message(tmp_path):
    output = Study.new(tmp_path, "subspace: {ranks: [101]}").fail()
    assert output.count("subspace.ranks") == 1 and "Traceback" not in output
    assert not (tmp_path / "results").exists()
