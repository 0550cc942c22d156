import shutil

import yaml
from checkout import ACCURACY, ONE_CELL, TINY, Study

SEPARATION = "results/digits/separation.csv"  # It needs the jobs that check the bounds.
GRID = ("generate_states", "classify_ridge", "classify_subspace", "verify_bounds")
# Any edit makes a new record of provenance, after which these rules write the results anew.
WRITING = {"all", "record_provenance", "collect_table", "write_summary", "publish_best"}


def grid_jobs(jobs):
    return {rule: jobs[rule] for rule in GRID if jobs[rule]}


def test_a_second_run_does_nothing_even_if_numbers_are_spelt_otherwise(study):
    assert not study.configure("ridge: {lambdas: [1.0e-10, 0.0001]}").run()


def test_editing_the_ranks_reruns_neither_states_nor_ridge(study):
    study.configure(TINY).configure("subspace: {ranks: [3]}")
    assert grid_jobs(study.run(ACCURACY, SEPARATION)) == {"classify_subspace": 2}
    assert set(study.table("accuracy")["rank"].dropna()) == {3, 15}
    # The record describes this run, and no result of the run before stays beside it.
    results = study.folder / "results/digits"
    resolved = yaml.safe_load((results / "resolved_config.yaml").read_text())
    assert resolved["subspace"]["ranks"] == [3, 15]
    assert {path.name for path in results.glob("*.csv")} == {"accuracy.csv", "separation.csv"}
    assert not [*results.glob("figures/*"), *results.glob("*.md"), *results.glob("*.model")]


def test_editing_the_lambdas_reruns_neither_states_nor_subspace(study):
    study.configure(TINY).configure("ridge: {lambdas: [1e-2]}")
    assert grid_jobs(study.run(ACCURACY, SEPARATION)) == {"classify_ridge": 2}
    assert set(study.table("accuracy").ridge_lambda.dropna()) == {0.01}


def test_adding_an_alpha_computes_only_its_cells_and_removing_it_removes_its_rows(study):
    before = study.repeatable_tables()
    jobs = study.configure("esn: {alphas: [0.3, 0.5, 0.7]}").run("tables")
    assert grid_jobs(jobs) == dict.fromkeys(GRID, 2)
    for name in ("digits/accuracy.csv", "digits/separation.csv", "digits/bounds.csv"):
        assert set(before[name].split()) < set(study.repeatable_tables()[name].split())
    assert not grid_jobs(study.configure("esn: {alphas: [0.3, 0.7]}").run("tables"))
    assert study.repeatable_tables() == before


def test_editing_an_activation_changes_the_numbers(study, tmp_path):
    before = study.table("accuracy")
    study.environment["RESCORE_CACHE_DIR"] = str(tmp_path / "cache")
    study.edit("rescore/kernels/activations.py", "return sin(x)", "return sin(x * 0.5)")
    assert study.configure(ONE_CELL).run(ACCURACY)["generate_states"] == 1
    assert len(study.table("accuracy").merge(before)) < len(study.table("accuracy"))


def test_editing_code_reruns_only_the_rules_that_use_it(study):
    jobs = study.touch_code("paper/figures/ranks.py").planned()
    assert jobs["plot_figures_1"] and {rule for rule in jobs if "plot" not in rule} <= WRITING
    jobs = study.touch_code("paper/claims/accuracy.py", "readouts/ridge.py").planned()
    assert grid_jobs(jobs) == {"classify_ridge": 8} and jobs["judge_results"]
    jobs = study.touch_code("reservoirs/tdr.py").planned()
    assert jobs["generate_states"] == jobs["classify_subspace"] == 4


def test_the_comparison_belongs_to_usps_runs_only(finished, tmp_path):
    assert not (finished.folder / "results/comparison").exists()
    assert Study.new(tmp_path, "dataset: usps_standard").planned()["compare_original"] == 1


def test_without_the_memory_of_the_last_run_no_old_result_is_trusted(study):
    shutil.rmtree(study.folder / ".snakemake")
    assert study.planned()["generate_states"] == 8
