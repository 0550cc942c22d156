# Sequence tasks: one job tunes and scores one contender on one trial of one task.

from rescore.report.rendering import template_files
from rescore.study.plan import task_resources
from rescore.study.config.data_files import known_fingerprint, local_paths
from rescore.study.runtime.digest import digest_of
from rescore.study.runtime.provenance import code_record, own_record
from rescore.study.plan.tasks import TaskPlan

with config_errors():
    task_plan = TaskPlan.of(settings)
    if not IS_MODULE:
        for series in filter(None, task_plan.tasks.values()):
            require_present(series)

TASK_RESULTS = f"results/{TASKS}"
TASK_WORK, TASK_LOGS = f"{TASK_RESULTS}/work", f"{TASK_RESULTS}/logs"
TASK_FIGURES = [f"errors_{task}" for task in task_plan.tasks]
if task_plan.reservoirs:
    TASK_FIGURES += ["capacity", "memory"]


wildcard_constraints:
    task=one_of(task_plan.tasks),
    contender=one_of(task_plan.contenders),


def series_of(wildcards):
    """Return the config's entry for a user's own series, or None for a standard task."""
    return task_plan.tasks[wildcards.task]


def of_series(function, otherwise=None):
    """Return an input or a param that only a user's own series has."""
    return lambda wildcards: function(series_of(wildcards)) if series_of(wildcards) else otherwise


rule prepare_task:
    """Generate, download or read a task's sequence, and split it in time."""
    input:
        of_series(lambda series: [*map(local, local_paths(series))] if IS_MODULE else [], []),
    output:
        data=f"{TASK_WORK}/{{task}}/{{trial}}/data.npz",
    log:
        f"{TASK_LOGS}/{{task}}/{{trial}}/prepare_task.log",
    localrule: True  # compute nodes often have no network
    threads: 1
    resources:
        **needs.little(),
    params:
        seed=settings.seed,
        series=of_series(lambda series: series.model_dump()),
        url=of_series(lambda series: series.path.url),  # a secret, which Snakemake does not print
        fingerprint=of_series(lambda series: known_fingerprint(series, not output_settings.dryrun)),
        data_dir=lambda _: settings.data_dir,
        code=code("prepare_task", *package_files("rescore.reading.parsers")),
    script:
        "../scripts/prepare_task.py"


def task_data(task, trial):
    """Return a trial's data file. All trials of a recorded series share that of the first."""
    trial = trial if task_plan.is_generated(task) else 0
    return expand(rules.prepare_task.output.data, task=task, trial=trial)[0]


def contender_of(wildcards):
    return task_plan.contenders[wildcards.contender]


def reservoir_of(wildcards):
    """Return the settings that name the job's kind of reservoir. A baseline has none."""
    return {"reservoir": contender_of(wildcards).kind or "none"}


def contender_code(script):
    """Return a param that changes with the script, and with the code of the job's reservoir."""
    return lambda wildcards: model_code(script, reservoir_of(wildcards), with_readouts=False)


def baseline_limits(wildcards):
    """Only a baseline has this param, so that a change to it reruns no reservoir."""
    if contender_of(wildcards).kind:
        return None
    return {"most_features": settings.baseline_features, "budget": task_plan.budget}


rule score_task:
    """Tune a contender on the validation steps, and score the winner once on the test steps."""
    input:
        lambda wildcards: kernels_for(reservoir_of(wildcards)),
        data=lambda wildcards: task_data(wildcards.task, wildcards.trial),
    output:
        f"{TASK_WORK}/{{task}}/{{trial}}/scores/{{contender}}.npz",
    log:
        f"{TASK_LOGS}/{{task}}/{{trial}}/{{contender}}/score_task.log",
    threads: 1
    resources:
        **task_resources.to_score(task_plan, settings.baseline_features),
    params:
        name=lambda wildcards: contender_of(wildcards).name,
        candidates=lambda wildcards: contender_of(wildcards).candidates,
        baseline=baseline_limits,
        seed=settings.seed,
        code=contender_code("score_task"),
    script:
        "../scripts/score_task.py"


rule measure_task_capacity:
    """Measure the capacities of a reservoir with the settings that a task chose for it."""
    input:
        scores=rules.score_task.output[0],
    output:
        f"{TASK_WORK}/{{task}}/{{trial}}/capacities/{{contender}}.npz",
    log:
        f"{TASK_LOGS}/{{task}}/{{trial}}/{{contender}}/measure_task_capacity.log",
    threads: 1
    resources:
        **task_resources.to_measure_capacity(task_plan),
    params:
        name=lambda wildcards: contender_of(wildcards).name,
        code=contender_code("measure_task_capacity"),
    script:
        "../scripts/measure_task_capacity.py"


# These lists come from the config and never from a glob, since a removed entry's files stay.
TASK_DATA = [task_data(task, 0) for task in task_plan.tasks]
TASK_SCORES = expand(
    rules.score_task.output, task=task_plan.tasks, contender=task_plan.contenders, trial=TRIALS
)
TASK_CAPACITIES = expand(
    rules.measure_task_capacity.output,
    task=next(iter(task_plan.tasks)),
    contender=task_plan.reservoirs,
    trial=TRIALS,
)
TASK_KINDS = [contender.kind for contender in task_plan.reservoirs.values()]


def task_config():
    """Return the keys of the config that decide the tasks' results."""
    keys = {"seed", "trials", "data_dir", "activation", "reservoirs", "baseline_features"}
    tasks = [
        series.model_dump(mode="json", exclude_none=True) if series else name
        for name, series in task_plan.tasks.items()
    ]
    return {"dataset": None, "tasks": tasks} | settings.model_dump(mode="json", include=keys)


rule record_task_provenance:
    """Record the config, the code and the data, and remove the results of any earlier record."""
    input:
        data=TASK_DATA,
    output:
        config=f"{TASK_RESULTS}/resolved_config.yaml",
        versions=f"{TASK_RESULTS}/versions.txt",
        checksums=f"{TASK_RESULTS}/checksums.txt",
    log:
        f"{TASK_LOGS}/record_task_provenance.log",
    priority: 1
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        config=lambda _: task_config(),
        code=code_record(HERE) + own_record(TASK_KINDS),
    script:
        "../scripts/record_task_provenance.py"


def task_tables(*names):
    """Return the outputs of these tables by their names, marked for Snakemake's report."""
    return {
        name: report(
            f"{TASK_RESULTS}/{name}.csv",
            caption="../report/task_table.rst",
            category="Tables",
            subcategory=TASKS,
            labels={"table": name},
        )
        for name in names
    }


rule collect_task_tables:
    input:
        rows=TASK_SCORES,
        provenance=rules.record_task_provenance.output.versions,
    output:
        **task_tables("errors", "search", "search_attempts"),
    log:
        f"{TASK_LOGS}/collect_task_tables.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        code=code("collect_task_tables"),
    script:
        "../scripts/collect_task_tables.py"


DESIGNED_TASK_MASKS = {
    f"{TASK_RESULTS}/masks/{task}-{file}-trial_{trial}.csv": expand(
        rules.score_task.output, task=task, contender=file, trial=trial
    )[0]
    for task in task_plan.tasks
    for file, contender in task_plan.contenders.items()
    if contender.has_designed_mask
    for trial in TRIALS
}

if DESIGNED_TASK_MASKS:

    rule write_task_masks:
        input:
            scores=list(DESIGNED_TASK_MASKS.values()),
            provenance=rules.record_task_provenance.output.versions,
        output:
            list(DESIGNED_TASK_MASKS),
        log:
            f"{TASK_LOGS}/write_task_masks.log",
        localrule: True
        threads: 1
        resources:
            **needs.little(),
        params:
            code=code("write_task_masks"),
        script:
            "../scripts/write_task_masks.py"


rule write_task_summary:
    """Judge the contenders, and write the tables with intervals, the figures and the summary."""
    input:
        data=TASK_DATA,
        scores=TASK_SCORES,
        capacities=TASK_CAPACITIES,
        provenance=rules.record_task_provenance.output.versions,
    output:
        **task_tables("standings", "comparisons", "capacity", "memory"),
        summary=f"{TASK_RESULTS}/summary.md",
        findings=f"{TASK_WORK}/findings.npz",
        pngs=[
            report(
                f"{TASK_RESULTS}/figures/{name}.png",
                caption=f"../report/task_{name.partition('_')[0]}.rst",
                category="Figures",
                subcategory=TASKS,
                labels={"figure": name},
            )
            for name in TASK_FIGURES
        ],
        pdfs=[f"{TASK_RESULTS}/figures/{name}.pdf" for name in TASK_FIGURES],
    log:
        f"{TASK_LOGS}/write_task_summary.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        design={
            "seed": settings.seed,
            "trials": settings.trials,
            "budget": task_plan.budget,
            "baseline_features": settings.baseline_features,
            "controls": task_plan.controls,
            "notices": task_plan.notices,
        },
        code=code("write_task_summary"),
        templates=digest_of(template_files()),
    script:
        "../scripts/write_task_summary.py"


rule tasks:
    """Everything under results/tasks/."""
    input:
        rules.collect_task_tables.output,
        rules.write_task_summary.output,
        list(DESIGNED_TASK_MASKS),
