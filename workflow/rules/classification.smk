# The study of each data set: its baselines, its best model, and what its folder holds.

from rescore.analysis.facts import RAW
from rescore.paper.config import GRID_TABLES
from rescore.study.cell import CONTROLS
from rescore.study.plan.cells import control_folder


include: "data.smk"
include: "cells.smk"


rule classify_raw:
    """Run Algorithm 2 on the signals themselves."""
    input:
        pool=of_plan(main_pool),
        split=FIRST_SPLIT,
    output:
        f"{WORK}/raw_baseline.npz",
    log:
        f"{LOGS}/classify_raw.log",
    benchmark:
        f"{BENCHMARKS}/classify_raw.tsv"
    priority: 1  # Long jobs go first, so that none is left to run alone at the end.
    resources:
        **on_signals(lambda work, *_: work._replace(fits=settings.raw_baseline.splits)),
    params:
        settings=of_plan(lambda plan: plan.raw_input),
        split=of_plan(lambda plan: plan.split),
        trials=settings.trials,
        splits=settings.raw_baseline.splits,
        sweep=of_plan(lambda plan: plan.values_to_try(plan.raw_input["readout"])),
        folds=of_plan(lambda plan: plan.folds),
        code=of_plan(lambda plan: model_code("classify_raw", plan.raw_input)),
    script:
        "../scripts/classify_raw.py"


def recipe_of(wildcards):
    return plans[wildcards.dataset].recipes[wildcards.recipe]


rule classify_improved:
    """Run the image recipe on images, and otherwise the signal recipe with each readout."""
    input:
        lambda wildcards: kernels_for(recipe_of(wildcards)),
        pool=of_plan(main_pool),
        split=rules.split_data.output.split,
    output:
        f"{WORK}/{{trial}}/improved-{{recipe}}.npz",
    log:
        f"{LOGS}/{{trial}}/{{recipe}}/classify_improved.log",
    benchmark:
        f"{BENCHMARKS}/{{trial}}/{{recipe}}/classify_improved.tsv"
    priority: 1
    resources:
        **on_signals(lambda work, *_: work._replace(nodes=RECIPE_NODES)),
    params:
        settings=recipe_of,
        is_first=lambda w: w.recipe == next(iter(plans[w.dataset].recipes)),
        seed=settings.seed,
        code=lambda w: model_code("classify_improved", recipe_of(w)),
    script:
        "../scripts/classify_improved.py"


def rows_with_controls(wildcards):
    controls = [control_folder(wildcards.cell, label) for label in CONTROLS]
    return classified(plans[wildcards.dataset], [wildcards.cell, *controls])


rule compare_masks:
    input:
        rows=rows_with_controls,
    output:
        f"{WORK}/mask_gains/{{cell}}.npz",
    log:
        f"{LOGS}/mask_gains/{{cell}}/compare_masks.log",
    localrule: True
    params:
        cell=of_cell(asdict),
        code=code("compare_masks"),
    script:
        "../scripts/compare_masks.py"


def rows_for_best(plan):
    """Only the first trial counts, because the other trials train on its test signals."""
    return classified(plan, [x for x, cell in plan.cells.items() if cell.name != RAW], [0])


rule choose_best:
    """Fit the setting that validated best on the training signals, and only then test it."""
    input:
        rows=of_plan(rows_for_best),
        tuned=of_plan(lambda plan: of_cells(rules.tune_cell.output.tuned, plan, plan.tuned, 0)),
        pools=of_plan(lambda plan: pools_of(plan, plan.sources)),
        pool=of_plan(main_pool),
        split=FIRST_SPLIT,
    output:
        row=f"{WORK}/best.npz",
        model=f"{WORK}/best.model",
        test=f"{WORK}/test_signals.npz",
    log:
        f"{LOGS}/choose_best.log",
    benchmark:
        f"{BENCHMARKS}/choose_best.tsv"
    resources:
        **on_signals(lambda work, plan, _: work.by(plan.cells.values())),
    params:
        cells=of_plan(lambda plan: {folder: asdict(cell) for folder, cell in plan.cells.items()}),
        time_weights=of_plan(lambda plan: plan.config.ridge.time_weights),
        code=code("choose_best"),
    script:
        "../scripts/choose_best.py"


rule publish_best:
    input:
        model=rules.choose_best.output.model,
        test=rules.choose_best.output.test,
        provenance=provenance_of("{dataset}"),
    output:
        model=f"{RESULTS}/best.model",
        test=f"{RESULTS}/test_signals.npz",
    log:
        f"{LOGS}/publish_best.log",
    localrule: True
    script:
        "../scripts/publish_best.py"


def rows_of(plan):
    """Return the files that hold the rows of each of a data set's measured tables."""
    with_bounds = [folder for folder, cell in plan.reservoirs.items() if cell.has_bounds]
    searches = of_cells(rules.tune_cell.output.rows, plan, plan.tuned)
    rows = {
        **dict.fromkeys(["accuracy", "timing", "validation"], classified(plan, plan.cells)),
        "separation": of_cells(rules.verify_bounds.output, plan, plan.reservoirs),
        "bounds": of_cells(rules.verify_bounds.output, plan, with_bounds),
        **dict.fromkeys(["search", "search_attempts"], searches),
        "mask_gains": expand(rules.compare_masks.output, dataset=plan.name, cell=plan.designed),
    }
    if plan.has_inputs:
        improved = rules.classify_improved.output
        rows["raw_baseline"] = expand(rules.classify_raw.output, dataset=plan.name)
        rows["improved"] = expand(improved, dataset=plan.name, recipe=plan.recipes, trial=TRIALS)
    return {table: files for table, files in rows.items() if files}


def folder_of(plan):
    measured, judged = rows_of(plan), judged_in(plan.name)
    verdicts = ["standings", *(GRID_TABLES if plan.grids else ())]
    return Folder(
        rows=list(dict.fromkeys(file for files in measured.values() for file in files)),
        tables=measured | dict.fromkeys(verdicts, judged),
        figures=plan.figures,
        config=plan.config.model_dump(mode="json"),
        origins=expand(rules.load_data.output.origin, dataset=plan.name, source=plan.sources),
        has_usps=plan.entry.is_usps,
        kinds=[cell.kind for cell in plan.cells.values()],
        facts=expand(rules.check_study.output, dataset=plan.name),
        masks={
            f"{cell}-trial_{trial}": of_cells(rules.tune_cell.output.tuned, plan, cell, trial)[0]
            for cell in plan.designed
            for trial in TRIALS
        },
    )


for name, plan in plans.items():
    FOLDERS[name] = folder_of(plan)
    CAPACITIES[name] = of_cells(rules.measure_capacity.output, plan, plan.simulated)
if len(plans) > 1:
    entries = {name: plan.entry for name, plan in plans.items()}
    FOLDERS[OVERVIEW] = Folder(
        rows=[file for name in plans for file in judged_in(name)],
        tables=dict.fromkeys(TABLES[OVERVIEW], judged_in(OVERVIEW)),
        figures=("overview", "critical_difference"),
        config=settings.model_copy(update={"datasets": entries}).model_dump(mode="json"),
        origins=[file for name in plans for file in FOLDERS[name].origins],
        has_usps=any(entry.is_usps for entry in entries.values()),
        kinds=[kind for name in plans for kind in FOLDERS[name].kinds],
    )
