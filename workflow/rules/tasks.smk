# The jobs of the sequence tasks, and what their folder holds.

from rescore.study.plan.resources import of_capacity, work_on_task
from rescore.study.tasks.entries import measured_tasks

TASK_WORK, TASK_LOGS = (f"results/{TASKS}/{x}/{{task}}/{{trial}}" for x in ("work", "logs"))


wildcard_constraints:
    task=one_of(task_plan.tasks),
    contender=one_of(task_plan.reservoirs) or "none",


def series_of(wildcards):
    """Return the config's entry for a user's own series, or None for a standard task."""
    return task_plan.tasks[wildcards.task]


rule prepare_task:
    """Generate, download or read a task's sequence, and split it in time."""
    input:
        lambda wildcards: needed_to_read(series_of(wildcards)),
    output:
        data=f"{TASK_WORK}/data.npz",
    log:
        f"{TASK_LOGS}/prepare_task.log",
    localrule: True  # A cluster's compute nodes often have no network.
    params:
        **reading_params(series_of),
        seed=settings.seed,
        series=lambda w: series_of(w) and series_of(w).model_dump(exclude_unset=True),
        code=code("prepare_task", *package_files("rescore.reading.parsers")),
    script:
        "../scripts/prepare_task.py"


def of_data(pattern, task, trial):
    """Return a file that all the trials with the same data share."""
    return expand(pattern, task=task, trial=task_plan.data_trial(task, int(trial)))[0]


def task_data(wildcards):
    return of_data(rules.prepare_task.output.data, wildcards.task, wildcards.trial)


def baseline_work(_, files):
    """Trying every filter costs less than a hundred fits."""
    work = work_on_task(files.data)
    return work._replace(nodes=max(work.nodes, settings.baseline_features), fits=100)


rule score_baselines:
    """Tune and test a task's baselines and its recordings, which have no random weights."""
    input:
        data=task_data,
    output:
        f"{TASK_WORK}/baselines.npz",
    log:
        f"{TASK_LOGS}/score_baselines.log",
    resources:
        **resources(baseline_work),
    params:
        trials=lambda w: [x for x in TRIALS if task_plan.data_trial(w.task, x) == int(w.trial)],
        most_features=settings.baseline_features,
        code=code("score_baselines"),
    script:
        "../scripts/score_baselines.py"


rule measure_recordings:
    input:
        data=task_data,
    output:
        f"{TASK_WORK}/recordings.npz",
    log:
        f"{TASK_LOGS}/measure_recordings.log",
    resources:
        **resources(baseline_work),
    params:
        code=code("measure_recordings"),
    script:
        "../scripts/measure_recordings.py"


def cells_on_task(wildcards):
    return task_plan.reservoirs[wildcards.contender]


def contender_code(script):
    return lambda w: model_code(script, cells_on_task(w)[0].settings, with_readouts=False)


def scoring_work(wildcards, files):
    cells = cells_on_task(wildcards)
    fits = len(cells) * (1 + len(settings.measurement_noise))
    return work_on_task(files.data)._replace(nodes=0, fits=fits).by(cells, is_search=True)


SEARCHED = [file for file, cells in task_plan.reservoirs.items() if any(x.tuning for x in cells)]
SEARCHES = len(SEARCHED) * len(task_plan.tasks)


rule score_task:
    """Tune a reservoir on the validation steps, and score the winner once on the test steps."""
    input:
        lambda wildcards: kernels_for(cells_on_task(wildcards)[0].settings),
        data=task_data,
    output:
        f"{TASK_WORK}/scores/{{contender}}.npz",
    log:
        f"{TASK_LOGS}/{{contender}}/score_task.log",
    threads: lambda w: search_threads(SEARCHES if w.contender in SEARCHED else 0)
    resources:
        **resources(scoring_work),
    params:
        cells=lambda wildcards: [asdict(cell) for cell in cells_on_task(wildcards)],
        measurement_noise=sorted(set(settings.measurement_noise)),
        code=contender_code("score_task"),
    script:
        "../scripts/score_task.py"


rule measure_task_capacity:
    """Measure the capacities of a reservoir with the settings that a task chose for it."""
    input:
        scores=rules.score_task.output[0],
        data=task_data,
    output:
        f"{TASK_WORK}/capacities/{{contender}}.npz",
    log:
        f"{TASK_LOGS}/{{contender}}/measure_task_capacity.log",
    resources:
        **resources(lambda wildcards, _: of_capacity(cells_on_task(wildcards))),
    params:
        code=contender_code("measure_task_capacity"),
    script:
        "../scripts/measure_task_capacity.py"


def scores_of(task, trials=TRIALS):
    baselines = {of_data(rules.score_baselines.output, task, trial): None for trial in trials}
    contenders = task_plan.reservoirs
    return [
        *baselines,
        *expand(rules.score_task.output, task=task, contender=contenders, trial=trials),
    ]


rule save_predictions:
    input:
        scores=lambda wildcards: scores_of(wildcards.task, [0]),
        provenance=provenance_of(TASKS),
    output:
        f"results/{TASKS}/predictions/{{task}}.csv",
    log:
        f"results/{TASKS}/logs/{{task}}/save_predictions.log",
    localrule: True
    script:
        "../scripts/save_predictions.py"


def folder_of_tasks():
    tasks, reservoirs = task_plan.tasks, task_plan.reservoirs
    scores = [file for task in tasks for file in scores_of(task)]
    capacities = expand(rules.measure_recordings.output, task=measured_tasks(tasks), trial=0)
    capacities += expand(
        rules.measure_task_capacity.output,
        task=next(iter(tasks)),
        contender=[file for file, cells in reservoirs.items() if not cells[0].control_of],
        trial=TRIALS,
    )
    keys = "seed trials data_dir activation reservoirs baseline_features measurement_noise"
    return Folder(
        rows=scores + capacities,
        tables=dict.fromkeys(task_plan.judged_tables, judged_in(TASKS))
        | dict.fromkeys(["errors", "search", "search_attempts"], scores),
        figures=task_plan.figures,
        config={"dataset": None, "tasks": without_credentials(settings.tasks)}
        | settings.model_dump(mode="json", include=set(keys.split())),
        origins=expand(rules.prepare_task.output.data, task=tasks, trial=0),
        kinds=[cell.kind for cells in reservoirs.values() for cell in cells],
        design=task_plan.design,
        masks={
            f"{task}-{file}-trial_{trial}": expand(
                rules.score_task.output, task=task, contender=file, trial=trial
            )[0]
            for file, cells in reservoirs.items()
            if any(cell.has_designed_mask for cell in cells)
            for task in tasks
            for trial in TRIALS
        },
    )


FOLDERS[TASKS] = folder_of_tasks()
