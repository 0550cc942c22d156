# The jobs of each cell of a data set, in each trial.
#
#   tune_cell (if anything is searched) -> generate_states -> classify_<readout>, verify_bounds

from rescore.model.presets import readout_names
from rescore.study.plan.resources import of_capacity, work_on_signals

CELL, CELL_LOGS, CELL_BENCHMARKS = (f"{x}/{{trial}}/{{cell}}" for x in (WORK, LOGS, BENCHMARKS))


def cell_of(wildcards):
    return plans[wildcards.dataset].cells[wildcards.cell]


def of_cell(function):
    """Return an input or a param that follows from the job's cell."""
    return lambda wildcards: function(cell_of(wildcards))


def of_cells(pattern, plan, cells, trials=TRIALS):
    """Return the files of these cells. A glob would also find those of cells that were removed."""
    return expand(pattern, dataset=plan.name, trial=trials, cell=cells)


def pool_of_cell(wildcards):
    return pools_of(plans[wildcards.dataset], cell_of(wildcards).source)[0]


def on_signals(adjust):
    """Return the resources of a job on a data set, from `adjust(work, plan, wildcards)`."""

    def work(wildcards, files):
        plan = plans[wildcards.dataset]
        plain = work_on_signals(files.pool, files.split, plan.folds["folds"], plan.folds["enough"])
        return adjust(plain, plan, wildcards)

    return resources(work)


ON_CELL = on_signals(lambda work, _, wildcards: work.by([cell_of(wildcards)]))


def driving_code(script):
    """Return the param `code` of a job that drives a cell's reservoir but fits no readout."""
    return of_cell(lambda cell: model_code(script, cell.settings, cell.readouts, False))


rule tune_cell:
    """Search a cell's ranges and choose its mask, by validation on the training signals."""
    input:
        of_cell(lambda cell: kernels_for(cell.settings)),
        pool=pool_of_cell,
        split=rules.split_data.output.split,
        first_split=FIRST_SPLIT,
    output:
        tuned=f"{CELL}/tuned.npz",
        rows=f"{CELL}/search.npz",
    log:
        f"{CELL_LOGS}/tune_cell.log",
    priority: 1
    threads: lambda _: search_threads(sum(len(plan.tuned) for plan in plans.values()))
    resources:
        **on_signals(lambda work, _, w: work.by([cell_of(w)], is_search=True)),
    params:
        cell=of_cell(asdict),
        to_try=lambda w: [plans[w.dataset].values_to_try(x) for x in cell_of(w).readouts],
        folds=of_plan(lambda plan: plan.folds),
        code=of_cell(lambda cell: model_code("tune_cell", cell.settings, cell.readouts)),
    script:
        "../scripts/tune_cell.py"


CELL_INPUTS = {
    "pool": pool_of_cell,
    "split": rules.split_data.output.split,
    "tuned": lambda w: expand(rules.tune_cell.output.tuned, **w) if cell_of(w).tuning else [],
}


rule generate_states:
    """Drive a cell's reservoir and keep the features. The states would not fit on a disk."""
    input:
        of_cell(lambda cell: kernels_for(cell.settings)),
        **CELL_INPUTS,
    output:
        features=f"{CELL}/features.npz",
    log:
        f"{CELL_LOGS}/generate_states.log",
    resources:
        **ON_CELL,
    params:
        cell=of_cell(asdict),
        readouts=of_cell(lambda cell: cell.readouts),
        code=driving_code("generate_states"),
    script:
        "../scripts/generate_states.py"


# One rule for each readout: classify_ridge is the paper's Algorithm 1 (or ridge on other features),
# and classify_subspace is its Algorithm 2.
for readout in readout_names():

    rule:
        name:
            f"classify_{readout}"
        input:
            **CELL_INPUTS,
            first_split=FIRST_SPLIT,
            features=rules.generate_states.output.features,
        output:
            f"{CELL}/{readout}.npz",
        log:
            f"{CELL_LOGS}/classify_{readout}.log",
        benchmark:
            f"{CELL_BENCHMARKS}/classify_{readout}.tsv"
        resources:
            **ON_CELL,
        params:
            cell=of_cell(asdict),
            sweep=of_plan(lambda plan, readout=readout: plan.values_to_try(readout)),
            folds=of_plan(lambda plan: plan.folds),
            code=of_cell(
                lambda cell, readout=readout: model_code("classify", cell.settings, [readout])
            ),
        script:
            "../scripts/classify.py"


rule verify_bounds:
    """Measure the separation of the classes, and check the bounds. Fail if a proved one breaks."""
    input:
        **CELL_INPUTS,
        features=rules.generate_states.output.features,
    output:
        f"{CELL}/bounds.npz",
    log:
        f"{CELL_LOGS}/verify_bounds.log",
    resources:
        **ON_CELL,
    params:
        cell=of_cell(asdict),
        pairs=settings.bounds.pairs,
        code=driving_code("verify_bounds"),
    script:
        "../scripts/verify_bounds.py"


rule measure_capacity:
    """Measure how much of its past input a cell's reservoir remembers."""
    input:
        **CELL_INPUTS,
    output:
        f"{CELL}/capacity.npz",
    log:
        f"{CELL_LOGS}/measure_capacity.log",
    resources:
        **resources(lambda wildcards, _: of_capacity([cell_of(wildcards)])),
    params:
        cell=of_cell(asdict),
        code=driving_code("measure_capacity"),
    script:
        "../scripts/measure_capacity.py"


def classified(plan, cells, trials=TRIALS):
    """Return the files that the classify rules write for these cells."""
    return [
        file
        for readout in readout_names()
        for file in of_cells(
            f"{CELL}/{readout}.npz",
            plan,
            [x for x in cells if readout in plan.cells[x].readouts],
            trials,
        )
    ]
