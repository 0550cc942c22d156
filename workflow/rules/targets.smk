# The targets that a user may name. docs/outputs.md lists them.

ASKED = [name for name in FOLDERS if name != COMPARISON]


def tables_in(*names):
    return [f"results/{name}/{table}.csv" for name in names for table in FOLDERS[name].tables]


def figures_in(*names):
    return [file for name in names for file in figure_files(name, FOLDERS[name].figures)]


def masks_in(*names):
    return [f"results/{name}/masks/{mask}.csv" for name in names for mask in FOLDERS[name].masks]


def everything_in(*names):
    summaries = [f"results/{name}/summary.md" for name in names]
    return [*tables_in(*names), *figures_in(*names), *masks_in(*names), *summaries]


def table_and_figure(stem, names):
    return [f"results/{x}/{file}" for x in names for file in (f"{stem}.csv", f"figures/{stem}.png")]


rule tables:
    input:
        tables_in(*ASKED),


rule figures:
    input:
        figures_in(*ASKED),


rule masks:
    input:
        masks_in(*ASKED),


if settings.tasks:

    rule tasks:
        input:
            everything_in(TASKS),
            expand(rules.save_predictions.output, task=task_plan.tasks),


if plans:

    rule study:
        input:
            everything_in(*(name for name in ASKED if name != TASKS)),
            expand(rules.publish_best.output, dataset=plans),

    rule improved:
        input:
            table_and_figure("improved", [name for name in plans if plans[name].has_inputs]),

    rule capacity:
        input:
            table_and_figure("capacity", [name for name in plans if CAPACITIES[name]]),

    rule comparison:
        input:
            everything_in(COMPARISON),

    # The sample images stay out of the docs, since the USPS digits have no known licence.
    DOCUMENTED = next(iter(plans))
    DOCS_FIGURES = [name for name in plans[DOCUMENTED].figures if name != "samples"]

    rule docs:
        """Regenerate docs/results.md and its pictures, from the first data set."""
        input:
            pages=[f"results/{folder}/summary.md" for folder in (DOCUMENTED, COMPARISON)],
            figures=[
                *figure_files(DOCUMENTED, DOCS_FIGURES, ["png"]),
                *figure_files(COMPARISON, ["comparison"], ["png"]),
            ],
        output:
            page="docs/results.md",
            figures=expand("docs/figures/{name}.png", name=[*DOCS_FIGURES, "comparison"]),
        log:
            f"results/{DOCUMENTED}/logs/docs.log",
        localrule: True
        params:
            trials=settings.trials,
        script:
            "../scripts/write_docs.py"
